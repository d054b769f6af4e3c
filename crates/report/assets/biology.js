// The sections on abundance, pathways, proteins and signalling, from the data of `biology.rs`.

const FIRST_ROWS = 15;
const typeNames = cellTypes.map(({ name }) => name);
const percent = (level) => `${precise(level)}%`;

function drawShare({ name, shares, change, fdr, mayFollow }) {
  const points = panels[0].members.filter(({ unit }) => shares[unit] !== null).map((member) => ({ ...member, level: 100 * shares[member.unit] }));
  const half = Math.max(highest(points.map(({ level }) => level)), 0.2) / 2;
  const step = ticksUpTo(half, 10)[1];
  return html("figure", { class: isClear({ fdr }) ? "drives" : "" },
    html("figcaption", {}, name),
    plotDonors(`The share of ${name}`, points, [0, Math.min(2 * step * Math.ceil(half / step), 100)], percent),
    html("p", { class: "figures" }, change === null ? "not tested" : showChange(change), fdr !== null && html("span", {}, ` FDR\u00a0${precise(fdr)}`)),
    mayFollow !== null && html("p", { class: "tag" }, `may only follow ${mayFollow}`));
}

// A map, and beside it what its current cell holds.
function openableMap() {
  const [map, opened] = [html("div", {}), html("div", { class: "opened", role: "status" })];
  const show = (...content) => opened.replaceChildren(html("div", {}, content));
  const open = (...content) => (show(content), opened.scrollIntoView({ block: "nearest" }));
  return { map, show, open, both: html("div", { class: "columns wide-left openable" }, map, opened) };
}

// Things by cell type, the strongest first: anywhere, or in the type that the reader chooses. Each
// of `items` has `cells`, whose `order` says which are strongest.
function drawByType(items, { noun, limit, show, rowsOf, describe }) {
  const view = openableMap();
  const chooser = html("select", { onchange: () => draw(FIRST_ROWS) }, option("", "any cell type"), typeNames.map((name, at) => option(at, name)));
  function draw(count) {
    const orders = ({ cells }) => cells.map((cell, at) => (cell && ["", String(at)].includes(chooser.value) ? cell.order : Infinity));
    const listed = items.map((item) => ({ item, order: lowest(orders(item)) })).filter(({ order }) => order < Infinity).sort((a, b) => a.order - b.order);
    if (!listed.length) return [view.map.replaceChildren(note(`No ${noun} here was tested in this cell type.`)), view.show()];
    const [first, rest] = [orders(listed[0].item).indexOf(listed[0].order), listed.length - count];
    const rows = listed.slice(0, count).flatMap(({ item }, place) => rowsOf(item).map((row, line) => {
      const link = (cell, at) => cell && { ...cell, isFirst: !place && !line && at === first, open: () => view.open(describe(item, at)) };
      return { ...row, cells: row.cells.map(link) };
    }));
    const more = () => (draw(Infinity), view.map.querySelector("tbody").rows[rows.length].querySelector("button").focus());
    view.map.replaceChildren(...heatMap(typeNames, rows, limit, show), note(rest > 0 && button(`Show ${counted(rest, `more ${noun}`)}`, more, { class: "link more" })));
    view.show(describe(listed[0].item, first));
  }
  draw(FIRST_ROWS);
  return [typeNames.length > 1 && html("div", { class: "filters" }, html("label", {}, "Strongest in ", chooser)), view.both];
}

function describeSet(set, at) {
  const [{ score, fdr, size, leading }, type] = [set.cells[at], typeNames[at]];
  const rows = leading.map((symbol) => inType(geneNamed.get(symbol), type)).filter((row) => row.cell_type === type);
  const figures = [[words.effect, (row) => showChange(row.log2_fold_change)], ...(data.exploratory ? [] : [["FDR", (row) => precise(row.fdr)]])];
  return [
    html("h3", {}, set.name),
    html("p", {}, `In ${type}: ${withFdr(`score ${signed(score)}`, fdr)}${fdr === null || isClear({ fdr }) ? "" : ", so no clear change"}.`),
    rows.length > 0 && figureTable(rows, [["Leading gene", geneLink], ...figures]),
    note(tableLink(`Its ${counted(size, "gene")} there, in the table`, { q: queryFor(set), type })),
    set.alike.length > 0 && note(`It stands for sets with mostly the same genes: ${set.alike.join("; ")}.`),
  ];
}

function drawCollection({ name, tested, changed, distinct }, number) {
  const sets = geneData.sets.filter((set) => set.collection === number);
  const rowsOf = (set) => [{
    label: [set.label, set.alike.length > 0 && html("span", { class: "faint" }, ` +${set.alike.length}\u00a0alike`)],
    cells: set.cells.map((cell, at) => cell && { value: cell.score, fdr: cell.fdr, title: withFdr(`${set.label} in ${typeNames[at]}: ${signed(cell.score)}`, cell.fdr) }),
  }];
  const limit = Math.max(Math.ceil(highest(sets.flatMap(({ cells }) => cells.map((cell) => Math.abs(cell?.score ?? 0))))), 6);
  const outcome = data.exploratory
    ? `${counted(tested, "set")} had a score, and none a test.${number ? "" : " Chance alone gives the best of so many a score of 3 or more."}`
    : `${changed ? whole(changed) : "None"} of ${counted(tested, "set")} changed at an FDR of ${FDR_LEVEL}${distinct < changed ? `, or ${whole(distinct)} with near-identical ones as one` : ""}.`;
  const held = sets.length > 0 && sets.length < (data.exploratory || number ? tested - changed + distinct : distinct) && ` The page has the strongest ${sets.length}; the pathways CSV has all.`;
  return html("div", { class: "collection" }, html("h3", {}, number ? name : "Gene Ontology and Reactome"), html("p", {}, outcome, held),
    sets.length > 0 && drawByType(sets, { noun: "set", limit, show: (score) => `score ${score > 0 ? "+" : ""}${score}`, rowsOf, describe: describeSet }));
}

function drawProteins(proteins) {
  const cell = (subject, value, fdr, at) => (value === null ? null : { value, fdr, title: withFdr(`${subject} in ${typeNames[at]}: ${signed(value)}`, fdr) });
  const hasRna = ({ cells }) => cells.some((one) => one && one.rna !== null);
  const rowsOf = (protein) => [
    { label: protein.name, cells: protein.cells.map((one, at) => one && cell(protein.name, one.change, one.fdr, at)) },
    hasRna(protein) && { label: `${protein.gene} RNA`, kind: "rna", cells: protein.cells.map((one, at) => one && cell(`${protein.gene} RNA`, one.rna, one.rnaFdr, at)) },
  ].filter(Boolean);
  function describe(protein, first) {
    const rows = protein.cells.flatMap((one, at) => (one ? [{ ...one, at }] : [])).sort((a, b) => (b.at === first) - (a.at === first) || a.order - b.order);
    const figures = (title, change, fdr) => [[title, (row) => showChange(row[change])], ...(data.exploratory ? [] : [["FDR", (row) => precise(row[fdr])]])];
    const gene = geneNamed.get(protein.gene);
    return [
      html("h3", {}, protein.name),
      figureTable(rows, [["Cell type", ({ at }) => typeNames[at]], ...figures("Protein", "change", "fdr"), ...(hasRna(protein) ? figures("RNA", "rna", "rnaFdr") : [])]),
      note(gene ? ["Its gene is ", geneLink(inType(gene, typeNames[first])), "."] : protein.gene ? `Its gene, ${protein.gene}, was not measured.` : "Its name matches no single gene."),
    ];
  }
  const changes = proteins.flatMap(({ cells }) => cells.flatMap((one) => one?.change ?? []));
  return drawByType(proteins, { noun: "protein", limit: limitOf(changes), rowsOf, describe });
}

function drawSignalling({ types, pairs, cells }) {
  const view = openableMap();
  const linked = (name, type) => joined(name.split("_").map((part) => (geneNamed.has(part) ? geneLink(inType(geneNamed.get(part), type)) : part)), "+");
  const summary = ({ tested, up, down }, from, to) => `${types[from]} to ${types[to]}: ${up} up and ${down} down, of ${counted(tested, "expressed pair")}`;
  function describe(cell, from, to) {
    const label = ({ pair }) => [linked(pairs[pair][0], types[from]), " → ", linked(pairs[pair][1], types[to])];
    const columns = [["Pair", label], ["Ligand", (row) => signed(row.ligand)], ["Receptor", (row) => signed(row.receptor)], ["Both", (row) => showChange(row.change)], ["FDR", (row) => precise(row.fdr)]];
    const rest = cell.rows.length < cell.tested && `The surest ${cell.rows.length}; “rank signalling” writes all. `;
    return [html("h3", {}, summary(cell, from, to)), figureTable(cell.rows, columns), note(rest, `Each change is a ${words.effect}.`)];
  }
  const all = cells.flatMap((row, from) => row.flatMap((cell, to) => (cell ? [[cell, from, to]] : [])));
  const first = best(all, ([cell]) => cell.rows[0].fdr - cell.up - cell.down);
  const drawCell = (cell, from, to) => cell &&
    { value: cell.up - cell.down, text: String(cell.up + cell.down || ""), title: summary(cell, from, to), isFirst: cell === first[0], open: () => view.open(describe(cell, from, to)) };
  const rows = cells.map((row, from) => ({ label: ["from ", types[from]], cells: row.map((cell, to) => drawCell(cell, from, to)) }));
  const limit = Math.max(highest(all.map(([{ up, down }]) => Math.abs(up - down))), 3);
  view.map.append(...heatMap(types.map((name) => `to ${name}`), rows, limit, (count) => `${Math.abs(count)} pairs`));
  view.show(describe(...first));
  return [all.every(([{ up, down }]) => up + down === 0) && html("p", {}, "No pair changed, so the map only shows where pairs are expressed."), view.both];
}

// What the analyses of one run say of an opened gene.
function ownFacts(row) {
  const at = typeNames.indexOf(row.cell_type);
  const antibodies = biology.proteins.filter(({ gene, cells }) => gene === row.name && cells[at]);
  return [
    ["Rank by workflow", row.ranks.map((rank, at) => `${geneData.workflows[at]} ${whole(rank)}`).join(" · ")],
    ["Leads the pathways", joined(geneData.sets.filter((set) => set.top.includes(row.name)).map(setLink), "; ")],
    ["Protein", antibodies.map(({ name, cells }) => `${withFdr(`${name} ${signed(cells[at].change)}`, cells[at].fdr)} (${row.cell_type})`).join("; ")],
  ];
}

const explainShares = `The points have no adjustment; the figure below them is the model’s ${words.effect}. ${explainPoints()}`;
if (biology.shares.length) fill(byId("abundance"), {}, panelGrid(biology.shares, drawShare, words.design, explainShares));
fill(byId("pathways"), {}, biology.collections.map((one, number) => one.tested > 0 && drawCollection(one, number)));
if (!geneData.sets.length) document.querySelector("#pathways .lead")?.remove();
if (biology.proteins.length) fill(byId("proteins"), {}, drawProteins(biology.proteins));
if (biology.signalling) fill(byId("signalling"), {}, drawSignalling(biology.signalling));
