// Takes rows away, with the columns of the evidence CSV and the values of their own cell types.

const scope = byId("scope");

// A selected row that the filters now hide is taken too, after the others.
function takenRows() {
  if (scope.value === "filtered") return rows;
  const shown = rows.filter((row) => state.selected.has(row.key));
  const keys = new Set(shown.map((row) => row.key));
  return [...shown, ...rowsWithKeys([...state.selected].filter((key) => !keys.has(key))).sort((a, b) => a.rank - b.rank)];
}

function csvFields(row) {
  if (!row.written) return row.fields;
  const { field, headings } = typeNamed.get(row.cell_type);
  const own = new Map([...headings.map(({ name }, at) => [name, row.written[at]]), ["cell_type", field], ["direction", row.direction]]);
  return geneData.headings.map(({ name }, at) => own.get(name) ?? (name in UNKNOWN_ELSEWHERE ? "" : row.fields[at]));
}

function asCsv(taken) {
  const lines = [header, ...taken.map(csvFields)].map((fields) => fields.join(","));
  const isByType = state.type || taken.some((row) => row.written);
  const ranks = isByType && ["rank_in_cell_type", ...taken.map((row) => inType(row, row.cell_type).rank_in_cell_type ?? "")];
  return lines.map((line, at) => (ranks ? `${line},${ranks[at]}\n` : `${line}\n`)).join("");
}

const symbolsOf = (taken) => [...new Set(taken.map((row) => row.name))];

async function copy(write) {
  const taken = takenRows();
  try {
    await navigator.clipboard.writeText(write(taken));
    byId("taken").textContent = `Copied ${counted(symbolsOf(taken).length, "gene")}.`;
  } catch {
    byId("taken").textContent = "The browser does not let this page copy; use Download CSV.";
  }
}

function selectTop() {
  if (byId("top-count").reportValidity()) mark("selected", rows.slice(0, byId("top-count").valueAsNumber), true);
}

byId("copy-table").addEventListener("click", () => copy(asCsv));
byId("copy-symbols").addEventListener("click", () => copy((taken) => symbolsOf(taken).map((name) => `${name}\n`).join("")));
byId("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([asCsv(takenRows())], { type: "text/csv" }));
  html("a", { href, download: "shortlist.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
byId("select-top").addEventListener("click", selectTop);
byId("top-count").addEventListener("keydown", (event) => event.key === "Enter" && selectTop());
byId("show-selected").addEventListener("click", () => state.selected.size && showInTable({ picked: [...state.selected].join(" ") }));
byId("deselect").addEventListener("click", () => update({ selected: new Set(), picked: "" }));

watch(() => state.selected.size, () => (scope.value = state.selected.size ? "selected" : "filtered"));
watchers.push(() => {
  const [[filtered, selected], names, size] = [scope.options, selectedNames().size, state.selected.size];
  filtered.text = `${counted(rows.length, state.picked ? "row" : "gene")} in the table`;
  selected.text = counted(names, "selected gene") + (size > names ? `, ${whole(size)} rows` : "");
  selected.disabled = !size;
  // A button that is hidden or disabled would lose the keyboard's focus.
  for (const id of ["show-selected", "deselect"]) byId(id).setAttribute("aria-disabled", !size);
  byId("taken").textContent = "";
});
