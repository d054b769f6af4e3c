// The gene table. Only one page of rows is ever in the document.

const PAGE = 25;
const table = byId("gene-table");
// Left out when the table's text is copied.
const aside = (kind, text) => text && html("span", { class: `${kind} aside` }, text);

const showGene = (row) => [
  html("button", { type: "button", class: "opener", title: row.fullName, "aria-expanded": false }, row.name),
  row.mouse_symbol.length > 0 && aside("note", row.mouse_symbol.join(", ")),
  row.flags.map((flag) => aside("tag", flagName(flag))),
  !state.type && aside("note phone", row.cell_type),
];
const showCellType = (name) => (name === null ? "–" : [name, aside("note", sizeOf(name))]);
const showShare = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);
const showRank = (rank) => String(rank ?? "–");

// `key` is an evidence column, and `needs` the least window that has room for it. One with `byType`
// shows only when a cell type is chosen, or only when none is.
const COLUMNS = [
  { title: "Rank", key: "rank", byType: false, show: showRank },
  { title: "Rank here", key: "rank_in_cell_type", byType: true, show: showRank },
  { title: "Gene", key: "name", isText: true, show: (_, row) => showGene(row) },
  { title: "Overall rank", key: "overall_rank", byType: true, needs: "tablet", show: showRank },
  { title: "Score", key: "score", byType: false, descending: true, needs: "tablet", show: fixed },
  { title: "Evidence", key: "score_evidence", byType: false, ofAnnotation: true, descending: true, needs: "laptop", show: fixed },
  { title: "Weight", key: "score_prior", ofAnnotation: true, descending: true, needs: "tablet", show: fixed },
  { title: words.effect, key: "log2_fold_change", descending: true, show: signed },
  { title: "FDR", key: "fdr", show: precise },
  { title: "Cell type", key: "cell_type", isText: true, needs: "tablet", show: showCellType },
  { title: "Class", key: "classes", isText: true, needs: "laptop", show: (classes) => classes.map(spaced).join(", ") },
  { title: `${data.exploratory ? "Units" : "Donors"} agreeing`, key: "donor_agreement", descending: true, needs: "laptop", show: showShare },
  { title: "Cohorts agreeing", key: "cohorts_agreeing", descending: true, needs: "tablet", show: (count, row) => (count === null ? "–" : `${count} of ${row.cohorts}`) },
  { title: "I²", key: "heterogeneity", needs: "laptop", show: showShare },
  { title: "Rank without annotation", key: "rank_without_annotation", byType: false, ofAnnotation: true, needs: "tablet", show: showRank },
  { title: "Worst rank without a donor", key: "worst_rank_without_one_donor", byType: false, needs: "laptop", show: showRank },
];
const known = COLUMNS.filter(({ key, byType, ofAnnotation }) => (data.annotated || !ofAnnotation) && (byType || genes.some((gene) => gene[key] != null)));
const columns = () => known.filter(({ byType }) => byType !== !state.type);

const kindOf = (column) => `${column.isText ? "text" : "n"} ${column.key} ${column.needs ?? ""}`;
const sortColumn = () => columns().find(({ key }) => key === state.sort) ?? columns()[0];
const isDescending = () => Boolean(sortColumn().descending) !== Boolean(state.reverse);

function sorted(unsorted) {
  const [{ key }, sign] = [sortColumn(), isDescending() ? -1 : 1];
  const value = (row) => (key === "classes" ? row.classes[0] ?? null : row[key]);
  return unsorted.sort((a, b) => {
    const [x, y] = [value(a), value(b)];
    return (x === null) - (y === null) || sign * ((x > y) - (x < y)) || a.rank - b.rank;
  });
}

let rows = [];
const lastPage = () => Math.max(Math.ceil(rows.length / PAGE), 1);
const pageNumber = () => Math.min(Math.max(parseInt(state.page) || 1, 1), lastPage());
const onPage = () => rows.slice((pageNumber() - 1) * PAGE, pageNumber() * PAGE);
const allAre = (list) => onPage().length > 0 && onPage().every((row) => state[list].has(row.key));
const toggleAll = (list) => mark(list, onPage(), !allAre(list));

function drawRow(row) {
  const cell = (column) => html("td", { class: `${kindOf(column)} ${column.key === "log2_fold_change" ? row.direction : ""}` }, column.show(row[column.key], row));
  function onclick(event) {
    const isDragging = !getSelection().isCollapsed && !event.target.matches(".opener");
    if (!event.target.closest(".select") && !isDragging) mark("open", [row], !state.open.has(row.key));
  }
  return html("tr", { class: `gene${isClear(row) ? " clear" : ""}`, onclick }, html("td", { class: "select" }, html("label", {}, tickBox(row))), columns().map(cell));
}

function drawRows() {
  table.tBodies[0].replaceChildren(...onPage().map(drawRow));
  for (const column of known) {
    column.header.hidden = !columns().includes(column);
    column.header.removeAttribute("aria-sort");
  }
  sortColumn().header.setAttribute("aria-sort", isDescending() ? "descending" : "ascending");
  const first = (pageNumber() - 1) * PAGE;
  const hidden = (found?.size ?? 0) - rows.length;
  const whose = state.type ? ` in ${state.type}, with their ranks and values there${effectData.isCut ? ", less the weakest" : ""}` : state.picked && " that you selected";
  const count = rows.length ? `${whole(first + 1)} to ${whole(first + onPage().length)} of ${counted(rows.length, "gene")}${whose}` : "Nothing matches";
  byId("status").textContent = hidden > 0 ? `${count}; the filters hide ${whole(hidden)} of those that you asked for` : count;
  // Not `disabled`, which would take the focus from a keyboard user on the last page.
  byId("previous").setAttribute("aria-disabled", pageNumber() === 1);
  byId("next").setAttribute("aria-disabled", pageNumber() === lastPage());
}

// A cell that spans hidden columns would bring them back, empty.
function spanDetails() {
  const visible = [...table.tHead.rows[0].cells].filter((cell) => getComputedStyle(cell).display !== "none");
  table.querySelectorAll(".detail > td").forEach((cell) => (cell.colSpan = visible.length));
}

function drawOpenAndSelected() {
  const shown = onPage();
  table.querySelectorAll(".gene").forEach((line, at) => {
    const isOpen = state.open.has(shown[at].key);
    if (isOpen === line.classList.contains("open")) return;
    line.classList.toggle("open", isOpen);
    line.querySelector(".opener").setAttribute("aria-expanded", isOpen);
    if (isOpen) line.after(html("tr", { class: "detail" }, html("td", {}, describe(shown[at]))));
    else line.nextElementSibling.remove();
  });
  spanDetails();
  const names = selectedNames();
  for (const box of document.querySelectorAll("[data-select]")) {
    box.checked = state.selected.has(box.dataset.select);
    box.indeterminate = !box.checked && names.has(box.dataset.select.split(":")[0]);
    box.title = box.indeterminate ? "Selected in another cell type" : "";
  }
  selectPage.checked = allAre("selected");
  byId("open-all").textContent = allAre("open") ? "Close all" : "Open all";
}

function turn(by) {
  update({ page: String(Math.min(Math.max(pageNumber() + by, 1), lastPage())) });
  if (byId("status").getBoundingClientRect().top < 0) byId("status").scrollIntoView();
}

const selectPage = html("input", { type: "checkbox", id: "select-page", "aria-label": "Select the genes on this page", onchange: () => toggleAll("selected") });
for (const column of known) {
  const sort = () => filter({ sort: column.key, reverse: column === sortColumn() && !state.reverse ? "1" : "" });
  column.header = html("th", { scope: "col", class: kindOf(column) }, button(column.title, sort));
}
table.tHead.append(html("tr", {}, html("th", { class: "select" }, html("label", {}, selectPage)), known.map((column) => column.header)));
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
byId("open-all").addEventListener("click", () => toggleAll("open"));
addEventListener("resize", spanDetails);
matchMedia("print").addEventListener("change", spanDetails);

const view = () => [...Object.keys(FILTERS), "sort", "reverse"].map((key) => state[key]);
watch(view, () => (rows = sorted(filteredRows())));
watch(() => [view(), state.page], drawRows);
watchers.push(drawOpenAndSelected);

