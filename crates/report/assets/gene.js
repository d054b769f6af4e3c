// What an opened gene shows. Labels only ever enter the page as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const UNIT = data.exploratory ? "unit" : "donor";
const PLOT = { width: 124, height: 130, left: 20, top: 8, bottom: 20, arms: [48, 98], spread: 26 };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (value) => value?.toLocaleString("en-US") ?? "–";
const fixed = (value) => value?.toFixed(2) ?? "–";
const signed = (value) => (value > 0 ? "+" : "") + fixed(value).replace("-", "−");
const probability = (value) => (value == null ? "–" : value < 0.001 ? value.toExponential(1) : value.toPrecision(2));

const topGenes = data.expression.genes.length;
const isLifted = (gene) => gene.rank <= topGenes && gene.unannotated > topGenes;

function panelPoints(panel, levels, [low, high]) {
  const inner = PLOT.height - PLOT.top - PLOT.bottom;
  const y = (level) => PLOT.top + inner * (high - level) / (high - low);
  const points = panel.units.map((unit, at) => {
    const [name, donor, isCase] = data.expression.units[unit];
    // Steps of the golden ratio spread donors evenly, each at the same offset in every panel.
    const offset = (((donor * 0.618) % 1) - 0.5) * PLOT.spread;
    const level = levels[at] / 100;
    const x = PLOT.arms[Number(isCase)] + offset;
    return { name, donor, isCase, level, x, y: y(level), cells: panel.cells[at] };
  });
  return { points, y };
}

function drawPanel(gene, panel, levels, [low, high]) {
  const { points, y } = panelPoints(panel, levels, [low, high]);
  const arms = [false, true].map((isCase) => points.filter((point) => point.isCase === isCase));
  const means = arms.map((arm) => arm.reduce((sum, point) => sum + point.level, 0) / arm.length);
  const names = ["control", "case"];
  const summary = names.map((name, arm) => `${name} mean ${arms[arm].length ? fixed(means[arm]) : "none"}`);
  const plot = svg("svg", {
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
    role: "img",
    "aria-label": `${gene.name} in ${panel.name}: ${summary.join(", ")}`,
    class: points.length > 60 ? "crowded" : "",
  });
  const line = (kind, x1, y1, x2, y2) => plot.append(svg("line", { class: kind, x1, y1, x2, y2 }));

  for (const tick of [low, (low + high) / 2, high]) {
    line("grid", PLOT.left + 4, y(tick), PLOT.width, y(tick));
    plot.append(svg("text", { x: PLOT.left, y: y(tick) + 3, "text-anchor": "end" }, String(tick)));
  }
  const controls = new Map(arms[0].map((point) => [point.donor, point]));
  for (const point of arms[1]) {
    const pair = controls.get(point.donor);
    if (pair) line("pair", pair.x, pair.y, point.x, point.y);
  }
  for (const point of points) {
    const tip = `${point.name}: ${fixed(point.level)} (${whole(point.cells)} ${data.summed ? "rows" : "cells"})`;
    const place = { cx: point.x, cy: point.y, r: points.length > 60 ? 1.3 : 3 };
    plot.append(svg("circle", { class: names[Number(point.isCase)], ...place }, svg("title", {}, tip)));
  }
  PLOT.arms.forEach((x, arm) => {
    if (arms[arm].length) line("mean", x - 17, y(means[arm]), x + 17, y(means[arm]));
    plot.append(svg("text", { x, y: PLOT.height - 4, "text-anchor": "middle" }, names[arm]));
  });
  const caption = panel.compared ? panel.name : `${panel.name} (not compared)`;
  const kind = panel.name === gene.cellType ? "drives" : "";
  return html("figure", { class: kind }, html("figcaption", {}, caption), plot);
}

function drawExpression(gene) {
  const { genes, panels } = data.expression;
  const shown = genes[gene.rank - 1];
  if (!shown) {
    return [html("p", { class: "note" }, `The page holds each ${UNIT}’s expression for the top ${genes.length} genes only.`)];
  }
  const all = shown.flatMap(([, levels]) => levels);
  const low = Math.floor(Math.min(...all) / 100);
  const span = Math.max(Math.max(...all) / 100 - low, 1);
  const high = low + (span > 1 ? 2 * Math.ceil(span / 2) : 1);
  const figures = shown.map(([at, levels]) => drawPanel(gene, panels[at], levels, [low, high]));
  let note = `log2(1 + counts per 10,000). A point is a ${UNIT}, a bar the mean`;
  const donors = new Set(data.expression.units.map(([, donor]) => donor));
  note += donors.size < data.expression.units.length ? ", and a line joins a pair." : ".";
  if (shown.length < panels.length) {
    note += ` Of ${panels.length - 1} cell types, those with the largest changes are shown.`;
  }
  return [html("div", { class: "panels" }, ...figures), html("p", { class: "note" }, note)];
}

function describe(gene) {
  if (!gene.hasEvidence) {
    return [html("p", {}, `${gene.name} was measured, but scores zero. Such genes come last, in random order.`)];
  }
  const ranks = gene.ranks.map((rank, at) => `${data.table.workflows[at]} ${whole(rank)}`);
  const facts = [
    ["Counts per 10,000", gene.cellType !== null &&
      `${fixed(gene.control)} in controls and ${fixed(gene.case)} in cases (${gene.cellType})`],
    ["Changed at FDR 0.05 in", gene.changedIn.join("; ")],
    ["Terms of the score", data.annotated &&
      ["evidence", "context", "prior"].map((name, at) => `${name} ${fixed(gene.terms[at])}`).join(" + ")],
    ["Rank by workflow", ranks.join(" · ")],
    ["Lifted by annotation", isLifted(gene) && `by the data alone it ranks ${whole(gene.unannotated)}`],
    ["Gene sets behind the context", gene.sets.join("; ")],
    ["Driven by one donor", gene.driver !== null && `falls to rank ${whole(gene.worst)} without ${gene.driver}`],
  ];
  const rows = facts.filter(([, text]) => text);
  const list = rows.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]);
  return [html("dl", { class: "facts" }, ...list), ...drawExpression(gene)];
}
