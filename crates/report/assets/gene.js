// What an opened gene shows, in the table or in a dialog. Each kind of page adds its own
// `drawEvidence` and `ownFacts`.

const FLAGS = {
  one_donor: ["one donor"],
  by_annotation: ["by annotation"],
  opposed: ["opposed", "it rises in one cohort and falls in another, each at p < 0.05"],
  sex_linked: ["sex-linked", "it lies on X or Y, so check the donors’ sexes"],
  mitochondrial: ["mitochondrial", "it often follows the quality of the cells"],
  ambient: ["ambient RNA", "it may come from other cells that burst"],
  confounded: ["confounded", "it follows another difference between the groups"],
  unmeasured: ["partly unmeasured", "some donors’ study did not measure it"],
  off_in_one_arm: ["off in one group", "it has no count at all in one group"],
  composition: ["composition", "it marks a cell type whose share changed, and did not change within any"],
};
const spaced = (name) => name.replaceAll("_", " ");
const flagName = (flag) => FLAGS[flag]?.[0] ?? spaced(flag);
const geneLink = (row) => html("a", { href: "#genes", "data-gene": row.key }, row.name);
const tableLink = (text, view, attributes) => html("a", { href: `#${new URLSearchParams(view)}`, ...attributes }, text);
const setLink = (set) => tableLink(set.name, { q: queryFor(set) }, { "data-set": set.name });
const showChange = (change) => html("span", { class: change < 0 ? "down" : change > 0 ? "up" : "" }, signed(change));

function outsideLinks(gene) {
  const link = (text, href) => [" · ", html("a", { href, target: "_blank", rel: "noopener noreferrer" }, text)];
  return [
    link("HGNC", `https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:${gene.hgnc}`),
    gene.ensembl && link("Open Targets", `https://platform.opentargets.org/target/${gene.ensembl}`),
  ];
}

// The evidence columns that the table or the facts below speak of. Any other is listed as it is.
const PLACED = /^(gene|direction|flags|driving_donor|expression_.*|gene_sets|mouse_symbol|effect_unit|rank_.*|log2_.*|standard_error|cohorts|opposed)$/s;

function otherFacts(gene) {
  const others = geneData.headings.filter(({ name }) => !PLACED.test(name) && !COLUMNS.some(({ key }) => key === name) && gene[name] !== null);
  const show = { number: precise, integer: whole };
  return others.map(({ name, kind, help }) => [spaced(name), [(show[kind] ?? String)(gene[name]), " ", html("span", { class: "faint" }, `· ${help}`)]]);
}

function listFacts(gene) {
  const half = words.design === "phenotype" ? ` half of ${words.column}` : "";
  const levels = [gene.expression_control, gene.expression_case].map((level, at) => `${words.groups[at]}${half} ${precise(level)}`);
  const caution = (flag) => {
    if (flag === "one_donor") return `It falls to rank ${whole(gene.worst_rank_without_one_donor)} without the donor ${gene.driving_donor}`;
    if (flag === "by_annotation") return `By the data alone it ranks ${whole(gene.rank_without_annotation)}`;
    return [flagName(flag), FLAGS[flag]?.[1]].filter(Boolean).join(": ");
  };
  const factors = data.annotated ? ` = evidence ${fixed(gene.score_evidence)} × weight ${fixed(gene.score_prior)}` : ", from the data alone";
  const facts = [
    ["In the mouse", gene.mouse_symbol.join(", ")],
    ["Class", gene.classes.map(spaced).join(", ")],
    ["Formerly", gene.former.join(", ")],
    ["Score", gene.score === 0 ? "0: such genes come last, in random order" : fixed(gene.score) + factors],
    // Two levels cannot stand for four groups.
    ["Counts per 10,000", gene.expression_case !== null && ["groups", "phenotype"].includes(words.design) && `${levels.join(", ")} (${gene.cell_type})`],
    ...ownFacts(gene),
    ["Look twice", gene.flags.map((flag) => `${caution(flag)}.`).join(" ")],
  ];
  const rows = [...facts, ...otherFacts(gene)].filter(([, content]) => content.length);
  return html("dl", { class: "facts" }, rows.map(([name, content]) => [html("dt", {}, name), html("dd", {}, content)]));
}

function listEffects(effects) {
  const atLevels = ["at_reference", "at_other"].map((key, at) => [key, `Effect at ${words.labels[at]}`, signed]);
  const figures = [["log2_fold_change", words.effect, showChange], ["standard_error", "Standard error", precise], ["fdr", "FDR", precise], ...atLevels];
  const known = figures.filter(([key]) => effects.some((row) => row[key] != null));
  const columns = [["Cell type", (row) => row.cell_type], ...known.map(([key, title, show]) => [title, (row) => show(row[key])])];
  const absent = cellTypes.length - effects.length;
  const why = effectData.isCut ? "Not expressed, or too weak for the page to hold," : "Not expressed";
  return html("div", {},
    effects.length > 0 && figureTable(effects, columns),
    absent > 0 && note(`${why} in ${effects.length ? counted(absent, "other cell type") : "any cell type that was compared"}.`));
}

// The row's own cell type comes first.
function describe(row) {
  const gene = geneNamed.get(row.name);
  const strength = (one) => (one.key === row.key ? Infinity : data.exploratory ? Math.abs(one.log2_fold_change) : one.height);
  const effects = cellTypes.map((type) => type.rowOf(gene)).filter(Boolean).sort((a, b) => strength(b) - strength(a));
  return [
    html("p", { class: "full-name" }, html("b", {}, row.fullName), outsideLinks(row)),
    html("div", { class: "columns" }, listFacts(row), listEffects(effects)),
    drawEvidence(row, effects),
  ];
}

// `drawOpenAndSelected` ticks it.
function tickBox(row) {
  const label = `Select ${row.name}${row.cell_type === null ? "" : ` in ${row.cell_type}`}`;
  return html("input", { type: "checkbox", "aria-label": label, "data-select": row.key, onchange: (event) => mark("selected", [row], event.target.checked) });
}

// A gene that is clicked outside the table opens above the page, and leaves the table as it was.
const dialog = byId("gene-dialog");
const openGene = ({ key }) => update({ gene: key });

watch(() => state.gene, () => {
  const gene = rowWithKey(state.gene);
  if (!gene) {
    dialog.close();
    return dialog.replaceChildren();
  }
  const place = `${gene.cell_type === null ? "" : `in ${gene.cell_type} · `}rank ${whole(gene.rank)} overall`;
  const title = html("h2", { id: "dialog-title" }, gene.name, " ", html("span", { class: "note" }, place));
  const close = button("Close", () => update({ gene: "" }), { autofocus: "" });
  const bar = html("div", { class: "controls" }, title, html("label", {}, tickBox(gene), " Select"), close);
  dialog.replaceChildren(html("div", {}, bar, describe(gene)));
  if (!dialog.open) dialog.showModal();
});
dialog.addEventListener("close", () => !dialog.open && state.gene && update({ gene: "" }));
dialog.addEventListener("click", (event) => event.target === dialog && update({ gene: "" }));

