// Elements and numbers. Labels only ever enter the page as text nodes.

// An attribute such as `onclick` is a listener.
function fill(node, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, ...content) => fill(document.createElement(tag), ...content);
const svg = (tag, ...content) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);
const button = (text, onclick, attributes) => html("button", { type: "button", onclick, ...attributes }, text);
const option = (value, text) => html("option", { value }, text);
const note = (...content) => html("p", { class: "note" }, content);
const byId = (id) => document.getElementById(id);
const joined = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));

const whole = (value) => value?.toLocaleString("en-US") ?? "–";
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const fixed = (value) => value?.toFixed(2) ?? "–";
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Two significant digits or more: a fold change per unit may be a millionth.
function precise(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  return size >= 0.1 || size === 0 ? value.toFixed(2) : size >= 0.001 ? value.toPrecision(2) : value.toExponential(1);
}

// The minus is a hyphen, which a spreadsheet can read.
const signed = (value) => (value > 0 ? "+" : "") + precise(value);

function tick(value) {
  const [size, rounded] = [Math.abs(value), Number(value.toPrecision(3))];
  return size >= 1e5 || (size > 0 && size < 0.001) ? rounded.toExponential().replace("+", "") : String(rounded);
}

// Round values from 0 to `most`.
function ticksUpTo(most, count) {
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor * count >= most);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);
}

const lowest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const highest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
const best = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a), items[0]);

// A small table of figures. A column is a title and what it shows of a row; the first names the row.
function figureTable(rows, [[name, label], ...columns]) {
  const heading = html("tr", {}, html("th", { scope: "col" }, name), columns.map(([title]) => html("th", { scope: "col", class: "n" }, title)));
  const line = (row) => html("tr", { class: isClear(row) ? "strong" : "" },
    html("th", { scope: "row" }, label(row)), columns.map(([, show]) => html("td", { class: "n" }, show(row))));
  return html("div", { class: "effects", tabindex: 0 }, html("table", {}, html("thead", {}, heading), html("tbody", {}, rows.map(line))));
}

// A panel for each cell type. Of many, the later ones are drawn on request.
function panelGrid(items, draw, kind, explanation) {
  const first = items.length > 18 ? 12 : items.length;
  const grid = html("div", { class: `panels ${kind}` }, items.slice(0, first).map(draw));
  const more = html("span", { class: "more" }, button(`Show ${counted(items.length - first, "more cell type")}`, () => {
    grid.append(...items.slice(first).map(draw));
    grid.children[first].querySelector("svg").focus();
    more.remove();
  }, { class: "link" }), ". ");
  return [grid, note(first < items.length && more, explanation)];
}

function once(make) {
  let value;
  return () => (value ??= make());
}

