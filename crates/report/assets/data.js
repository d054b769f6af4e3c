// Unpacks the genes and their effects. A row is a gene in a cell type: its main one, or another.

const data = JSON.parse(byId("data").textContent);
const words = data.words;
const UNIT = data.exploratory ? "unit" : "donor";
const FDR_LEVEL = 0.05;
const isClear = ({ fdr }) => fdr !== null && fdr <= FDR_LEVEL;

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

const [geneData, effectData, biology] = await unpack(data.tables).json();

// Fields stay as they were written, quotes and all, so that a download repeats them exactly.
const linesOf = (csv) => csv.match(/[^"\n]*(?:"[^"]*"[^"\n]*)*\n/g);
const fieldsOf = (line) =>
  line.includes('"') ? Array.from(line.matchAll(/("[^"]*(?:""[^"]*)*"|[^,\n]*)[,\n]/gy), ([, field]) => field) : line.slice(0, -1).split(",");

// A leading apostrophe only guards a label against spreadsheets.
function valueIn(field, kind) {
  if (field === "") return null;
  if (kind === "number" || kind === "integer") return Number(field);
  return (field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field).replace(/^'/, "");
}

const valuesIn = (fields, headings) => headings.map(({ name, kind }, at) => [name, valueIn(fields[at], kind)]);
const [header, ...evidenceRows] = linesOf(geneData.csv).map(fieldsOf);
const typeWritten = new Map(effectData.types.map(({ field, name }) => [field, name]));
const listIn = (text) => text?.split("; ") ?? [];

// A gene has the columns of the evidence table, under their names there, and those of `table.rs`.
function readGene(fields, at) {
  const gene = Object.fromEntries([
    ...valuesIn(fields, geneData.headings),
    ...Object.entries(geneData.columns).map(([name, column]) => [name, column[at]]),
  ]);
  const flags = [gene.driving_donor && "one_donor", gene.opposed && "opposed", ...listIn(gene.flags)].filter(Boolean);
  if (data.annotated && gene.rank <= data.top && gene.rank_without_annotation > data.top) flags.push("by_annotation");
  const cell_type = typeWritten.get(fields[header.indexOf("cell_type")]) ?? null;
  return Object.assign(gene, { name: gene.gene, key: gene.gene, overall_rank: gene.rank, mouse_symbol: listIn(gene.mouse_symbol), cell_type, flags, fields });
}

const genes = evidenceRows.map(readGene);
const geneNamed = new Map(genes.map((gene) => [gene.name, gene]));
const geneAt = genes.toSorted((a, b) => a.position - b.position);

function fromSteps(steps) {
  let position = 0;
  return steps.map((step) => (position += step));
}

// What a large page leaves out of the effects. A gene's own would mislead in another cell type.
const UNKNOWN_ELSEWHERE = { donor_agreement: null, expression_control: null, expression_case: null };

// A row's `key` names it in the address: the symbol, and the number of any type but its main one.
function readCellType(type, number) {
  const [positions, lines] = [fromSteps(type.steps), once(() => linesOf(type.csv).slice(1))];
  const placeOf = once(() => new Map(positions.map((position, at) => [position, at])));
  function rowAt(at) {
    const [gene, written] = [geneAt[positions[at]], fieldsOf(lines()[at])];
    const own = Object.fromEntries(valuesIn(written, type.headings));
    if (gene.cell_type === type.name) return { ...gene, ...own, cell_type: type.name };
    const direction = own.log2_fold_change < 0 || Object.is(own.log2_fold_change, -0) ? "down" : "up";
    const flags = [...gene.flags.filter((flag) => flag !== "opposed"), ...(own.opposed ? ["opposed"] : [])];
    return { ...gene, ...UNKNOWN_ELSEWHERE, ...own, cell_type: type.name, key: `${gene.name}:${number}`, direction, flags, written };
  }
  const rowOf = ({ position }) => (placeOf().has(position) ? rowAt(placeOf().get(position)) : undefined);
  return { name: type.name, field: type.field, headings: type.headings, rowOf, rows: once(() => positions.map((_, at) => rowAt(at))) };
}

const cellTypes = effectData.types.map(readCellType);
const typeNamed = new Map(cellTypes.map((type) => [type.name, type]));
const inType = (gene, cellType) => typeNamed.get(cellType)?.rowOf(gene) ?? gene;

function rowWithKey(key) {
  const [name, number] = key.split(":");
  const gene = geneNamed.get(name);
  return gene && number ? cellTypes[Number(number)]?.rowOf(gene) : gene;
}

const rowsWithKeys = (keys) => [...keys].map(rowWithKey).filter(Boolean);
