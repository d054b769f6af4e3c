// The filters, which all apply together.

const selects = document.querySelectorAll("#filters select");

// `key` names a list that genes have. A value with a leading "-" asks for the genes without it.
function withOrWithout(key, name) {
  const values = [...new Set(genes.flatMap((gene) => gene[key]).concat(key === "flags" && data.cohorts ? "opposed" : []))].sort();
  const group = (label, sign, word) => html("optgroup", { label }, values.map((value) => option(sign + value, word + name(value))));
  return values.length ? [group("Only", "", ""), group("Leave out", "-", "not ")] : [];
}

const choices = {
  type: cellTypes.map(({ name }) => option(name, name)),
  direction: [option("up", words.up), option("down", words.down)],
  fdr: ["0.001", "0.01", "0.05", "0.1", "0.25"].map((level) => option(level, `${level} or less`)),
  class: withOrWithout("classes", spaced),
  flags: [option("none", "nothing to caution"), withOrWithout("flags", flagName)],
};

function has(list, wanted) {
  // Annotation lifting a gene is no fault in its data.
  if (wanted === "none") return list.every((flag) => flag === "by_annotation");
  return !wanted || (wanted.startsWith("-") ? !list.includes(wanted.slice(1)) : list.includes(wanted));
}

// The names that the search box asks for, or null for all.
let found;

watch(() => state.q, () => {
  const result = search(state.q);
  found = result.genes && new Set(result.genes.map((gene) => gene.name));
  byId("found").replaceChildren(html("div", {}, result.notes));
  if (byId("search").value !== state.q) byId("search").value = state.q;
  byId("search").rows = Math.min(state.q.split("\n").length, 4);
});

function filteredRows() {
  const ofType = () => typeNamed.get(state.type)?.rows() ?? [];
  const all = state.type ? ofType() : state.picked ? rowsWithKeys(state.picked.split(" ")) : genes;
  return all.filter((row) =>
    (!found || found.has(row.name)) && has(row.classes, state.class) && has(row.flags, state.flags) &&
    (!state.direction || row.direction === state.direction) &&
    (!state.fdr || (row.fdr !== null && row.fdr <= Number(state.fdr))));
}

const filter = (changes) => update({ ...changes, page: "1" });
for (const select of selects) {
  const anew = select.name === "type" && { picked: "", sort: "rank", reverse: "" };
  fill(select, { onchange: () => filter({ ...anew, [select.name]: select.value }) }, option("", "any"), choices[select.name]);
}
byId("search").addEventListener("input", () => filter({ q: byId("search").value, picked: "" }));
byId("clear").addEventListener("click", () => filter(FILTERS));

// A link may ask for what no gene here has. It must neither filter unseen nor pass every gene.
watchers.push(() => {
  if (data.exploratory) state.fdr = "";
  for (const select of selects) {
    const wanted = state[select.name];
    if (![...select.options].some(({ value }) => value === wanted)) select.append(option(wanted, flagName(wanted)));
    select.value = wanted;
    select.classList.toggle("active", wanted !== "");
  }
});

