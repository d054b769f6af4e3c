// The gene table. Only one page of rows is ever in the document.

const PAGE = 25;

function readGene(row, at) {
  const [name, score, change, cellType, agreement, control, cases, unannotated, worst, driver, sets, ranks] = row;
  const [fdr, terms, changedIn, flags] = row.slice(12);
  const label = (number) => data.table.labels[number] ?? null;
  const hundredths = (value) => (value == null ? null : value / 100);
  const gene = {
    name,
    rank: at + 1,
    hasEvidence: row.length > 1,
    score: hundredths(score ?? 0),
    change: hundredths(change),
    cellType: label(cellType),
    agreement,
    control: hundredths(control),
    case: hundredths(cases),
    unannotated: data.annotated ? unannotated : null,
    worst,
    driver: label(driver),
    sets: (sets ?? []).map(label),
    ranks,
    fdr,
    terms: (terms ?? []).map(hundredths),
    changedIn: (changedIn ?? []).map(label),
    flags: (flags ?? []).map((flag) => label(flag).replaceAll("_", " ")),
  };
  gene.text = [name, gene.cellType, ...gene.sets].join("\n").toLowerCase();
  return gene;
}

const genes = data.table.rows.map(readGene);
const state = { found: genes, column: null, descending: false, page: 0, open: new Set(genes.slice(0, 1)) };
const byId = (id) => document.getElementById(id);
const table = byId("gene-table");

function opener(gene) {
  const button = html("button", { type: "button", class: "opener", "aria-expanded": false }, gene.name);
  const tags = [gene.driver !== null && "one donor", isLifted(gene) && "by annotation", ...gene.flags].filter(Boolean);
  return [button, ...tags.flatMap((tag) => [" ", html("span", { class: "tag" }, tag)])];
}

function cellTypeWithDonors(gene) {
  const { panels, units } = data.expression;
  const present = panels.find((panel) => panel.name === gene.cellType)?.units;
  if (!present) return "–";
  const cases = present.filter((unit) => units[unit][2]).length;
  return [gene.cellType, " ", html("span", { class: "note" }, `${cases} v ${present.length - cases}`)];
}

const columns = [
  { title: "Rank", key: "rank", show: (gene) => whole(gene.rank) },
  { title: "Gene", key: "name", isText: true, show: opener },
  { title: "Score", key: "score", descending: true, show: (gene) => fixed(gene.score) },
  { title: "log2 fold change", key: "change", descending: true, show: (gene) => signed(gene.change) },
  { title: "FDR", key: "fdr", show: (gene) => probability(gene.fdr) },
  { title: "Cell type", key: "cellType", isText: true, show: cellTypeWithDonors },
  {
    title: data.exploratory ? "Units agreeing" : "Donors agreeing",
    key: "agreement",
    descending: true,
    show: (gene) => (gene.agreement == null ? "–" : `${gene.agreement}%`),
  },
  { title: "Rank without annotation", key: "unannotated", show: (gene) => whole(gene.unannotated) },
  { title: "Worst rank without a donor", key: "worst", show: (gene) => whole(gene.worst) },
].filter(({ key }) => genes.some((gene) => gene[key] != null));

function setOpen(row, gene, isOpen) {
  state.open[isOpen ? "add" : "delete"](gene);
  row.querySelector(".opener").setAttribute("aria-expanded", isOpen);
  row.classList.toggle("open", isOpen);
  if (row.nextElementSibling?.matches(".detail")) row.nextElementSibling.remove();
  if (isOpen) row.after(html("tr", { class: "detail" }, html("td", { colspan: columns.length }, ...describe(gene))));
  byId("open-all").textContent = allOpen() ? "Close all" : "Open all";
}

const onPage = () => state.found.slice(state.page * PAGE, (state.page + 1) * PAGE);
const allOpen = () => onPage().every((gene) => state.open.has(gene));
const kindOf = (column) => (column.isText ? "first" : "n");

function draw() {
  table.tBodies[0].replaceChildren();
  for (const gene of onPage()) {
    const cells = columns.map((column) => html("td", { class: kindOf(column) }, ...[column.show(gene)].flat()));
    const row = table.tBodies[0].appendChild(html("tr", { class: "gene" }, ...cells));
    row.addEventListener("click", () => setOpen(row, gene, !state.open.has(gene)));
    setOpen(row, gene, state.open.has(gene));
  }
  const [first, count] = [state.page * PAGE, state.found.length];
  byId("status").textContent = count
    ? `${whole(first + 1)} to ${whole(first + onPage().length)} of ${whole(count)} genes`
    : "Nothing matches. A gene is listed if it was measured, under its current HGNC symbol.";
  // Not `disabled`, which would take the focus from a keyboard user on the last page.
  byId("previous").setAttribute("aria-disabled", first === 0);
  byId("next").setAttribute("aria-disabled", first + PAGE >= count);
}

function compare(a, b) {
  const [x, y] = [a[state.column.key], b[state.column.key]];
  if (x == null || y == null) return (x == null) - (y == null);
  // Scores are rounded, and ranks order them exactly.
  const order = state.column.key === "score" ? b.rank - a.rank : (x > y) - (x < y);
  return state.descending ? -order : order;
}

function search() {
  const terms = byId("search").value.toLowerCase().split(",").map((term) => term.trim()).filter(Boolean);
  const matches = (gene) => !terms.length || terms.some((term) => gene.text.includes(term));
  const isNamed = (gene) => terms.includes(gene.name.toLowerCase());
  // A gene that is asked for by its symbol comes before those that only contain it.
  state.found = genes.filter(matches).sort((a, b) => isNamed(b) - isNamed(a) || compare(a, b));
  state.page = 0;
  draw();
}

function sortBy(column) {
  state.descending = column === state.column ? !state.descending : Boolean(column.descending);
  state.column?.header.removeAttribute("aria-sort");
  state.column = column;
  column.header.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
  search();
}

function turn(pages) {
  const page = state.page + pages;
  if (page < 0 || page * PAGE >= state.found.length) return;
  state.page = page;
  draw();
}

function goTo(name) {
  const gene = genes.find((one) => one.name === name);
  byId("search").value = "";
  search();
  state.open.add(gene);
  const at = state.found.indexOf(gene);
  turn(Math.floor(at / PAGE));
  const button = table.querySelectorAll(".opener")[at % PAGE];
  button.focus({ preventScroll: true });
  button.scrollIntoView();
}

for (const column of columns) {
  const button = html("button", { type: "button" }, column.title);
  button.addEventListener("click", () => sortBy(column));
  column.header = html("th", { scope: "col", class: kindOf(column) }, button);
}
table.tHead.append(html("tr", {}, ...columns.map((column) => column.header)));
byId("search").addEventListener("input", search);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
byId("open-all").addEventListener("click", () => {
  const action = allOpen() ? "delete" : "add";
  onPage().forEach((gene) => state.open[action](gene));
  draw();
});
for (const link of document.querySelectorAll("[data-gene]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(link.dataset.gene);
  });
}
sortBy(columns[0]);
