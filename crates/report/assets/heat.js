// Heat maps whose cells open, and that of the top genes.

const shade = (share) => `color-mix(in srgb, var(--${share < 0 ? "control" : "case"}) ${Math.round(100 * Math.min(Math.abs(share), 1))}%, var(--paper))`;

// Colours saturate at a large effect, and never under a doubling, so that faint changes look faint.
function limitOf(changes) {
  const sizes = changes.map((change) => Math.abs(change) * words.span).sort((a, b) => a - b);
  return Math.max(Math.ceil(sizes[Math.floor(0.95 * sizes.length)] ?? 0), 1) / words.span;
}

// The map is one stop for the Tab key, and the arrows move within it.
function moveInMap(event) {
  const step = { ArrowRight: [0, 1], ArrowLeft: [0, -1], ArrowDown: [1, 0], ArrowUp: [-1, 0] }[event.key];
  let cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  do cell = event.currentTarget.rows[cell.parentElement.sectionRowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  while (cell?.matches(".absent"));
  cell?.querySelector("button")?.focus();
}

// A row has a `label` and `cells`, each with a `value`, a `title` and what a click does, or else null.
function heatMap(columns, rows, limit, show = signed) {
  const body = html("tbody", { onkeydown: moveInMap });
  function makeCurrent(own) {
    body.querySelector("button[tabindex='0']")?.setAttribute("tabindex", -1);
    if (own) own.tabIndex = 0;
  }
  function drawCell(cell) {
    if (!cell) return html("td", { class: "absent" });
    const own = button(cell.text ?? (isClear(cell) && "●"), () => (makeCurrent(own), cell.open()), { title: cell.title, "aria-label": cell.title, tabindex: cell.isFirst ? 0 : -1 });
    return html("td", { style: `background:${shade(cell.value / limit)}`, class: cell.drives ? "drives" : "" }, own);
  }
  body.append(...rows.map(({ label, cells, kind = "" }) => html("tr", { class: kind }, html("th", { scope: "row" }, label), cells.map(drawCell))));
  if (!body.querySelector("button[tabindex='0']")) makeCurrent(body.querySelector("button"));
  const head = html("thead", {}, html("tr", {}, html("td", {}), columns.map((label) => html("th", { scope: "col" }, html("span", {}, label)))));
  const ramp = html("p", { class: "ramp" }, html("span", {}, `${words.down}  ${show(-limit)}`), html("i", {}), html("span", {}, `${show(limit)}  ${words.up}`));
  return [html("div", { class: "scroll tall" }, html("table", { class: "heat" }, head, body)), html("div", { class: "wrapping" }, ramp)];
}

const withFdr = (text, fdr) => (fdr === null ? text : `${text}, FDR ${precise(fdr)}`);

function drawTopGenes(section) {
  const top = genes.slice(0, Math.min(data.top, 40));
  const cell = (row) => row && {
    value: row.log2_fold_change,
    fdr: row.fdr,
    drives: !row.written,
    title: withFdr(`${row.name} in ${row.cell_type}: ${signed(row.log2_fold_change)}`, row.fdr),
    open: () => openGene(row),
  };
  const rows = cellTypes.map((type) => ({ label: type.name, cells: top.map((gene) => cell(type.rowOf(gene))) }));
  section.append(...heatMap(top.map(geneLink), rows, limitOf(rows.flatMap(({ cells }) => cells.filter(Boolean).map(({ value }) => value)))));
}

if (byId("heat-map")) drawTopGenes(byId("heat-map"));
