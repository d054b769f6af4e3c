// From what was typed or pasted to exactly the genes that it names.

// No symbol holds any of these; a few do hold "-", ".", "_" and "@".
const SEPARATORS = /[^\p{L}\p{N}\-._@*]+/u;
const LEAST_FOR_NAMES = 3;

// Finds the genes that have a name, in any letter case. The index is made on first use.
function finder(namesOf) {
  const entries = (gene) => [...new Set(namesOf(gene).map((name) => name.toUpperCase()))].map((key) => ({ key, gene }));
  const index = once(() => Map.groupBy(genes.flatMap(entries), ({ key }) => key));
  return (name) => index().get(name.toUpperCase())?.map(({ gene }) => gene);
}

const current = finder((gene) => [gene.name]);
const former = finder((gene) => gene.former.concat(gene.ensembl ?? []));
const inMouse = finder((gene) => gene.mouse_symbol);
const doubtful = finder((gene) => gene.doubtful);
const startingWith = (start) => genes.filter((gene) => [gene.name, ...gene.mouse_symbol].some((name) => name.toUpperCase().startsWith(start.toUpperCase())));

// In capitals, a mouse symbol can be that of another human gene, so its own spelling comes first.
function withSymbol(name) {
  const orthologues = inMouse(name);
  return orthologues?.some((gene) => gene.mouse_symbol.includes(name)) ? orthologues : current(name) ?? orthologues;
}

function splitList(text) {
  // Word processors turn hyphens into dashes, and lists come with bullets and full stops.
  const names = text.replace(/\p{Pd}|−/gu, "-").split(SEPARATORS).map((name) => name.replace(/^[-.*]+|[-.]+$/g, ""));
  return [...new Set(names.filter(Boolean))];
}

function readList(names) {
  const [found, renamed, missing] = [[], [], []];
  for (const name of names) {
    const key = name.toUpperCase().replace(/^(ENSG\d+)\.\d+$/, "$1");
    const exact = name.endsWith("*") ? startingWith(name.slice(0, -1)) : withSymbol(name);
    const earlier = former(key) ?? [];
    if (exact?.length) {
      found.push(exact);
    } else if (earlier.length === 1) {
      found.push(earlier);
      renamed.push(`${name} is ${earlier[0].name}`);
    } else {
      // An alias, or a symbol that several genes have had, is for the reader to settle.
      const guesses = [...earlier, ...(doubtful(key) ?? [])];
      missing.push([name, guesses.length > 0 && [" (perhaps ", joined(guesses.map(geneLink), " or "), ")"]]);
    }
  }
  const notes = [
    renamed.length > 0 && html("p", { id: "renamed" }, `Under current symbols: ${renamed.join("; ")}.`),
    missing.length > 0 && html("p", { id: "missing" }, html("b", {}, `${whole(missing.length)} not found`), ", as not measured here or not a symbol: ", joined(missing, ", "), "."),
  ];
  return { genes: found.flat(), notes, hasGuess: missing.some(([, guess]) => guess) };
}

// A regulator's targets bear the name of its gene, which alone must find the gene.
const queryFor = ({ name }) => (withSymbol(name) ? `set: ${name}` : name);

function findSet(text) {
  const key = text.toLowerCase();
  const spellings = ({ name }) => [name, ...(name.match(/^(.*) \(([^()]*)\)$/)?.slice(1) ?? [])];
  return geneData.sets.find((set) => set.name === text) ?? geneData.sets.find((set) => spellings(set).some((one) => one.toLowerCase() === key));
}

function suggestSets(text, isSymbol) {
  const fits = (name) => (isSymbol ? name === text.toLowerCase() : name.includes(text.toLowerCase()));
  const fitting = geneData.sets.filter((set) => fits(set.name.toLowerCase()));
  return fitting.length > 0 && html("p", {}, "Gene sets: ", joined(fitting.map(setLink), "; "), ".");
}

// The genes, or null for all, and what the reader should know of how the text was read.
function search(typed) {
  const text = typed.trim();
  if (!text) return { genes: null, notes: [] };
  const names = splitList(text);
  const isSymbol = Boolean(withSymbol(text));
  const set = geneData.sets.find((one) => queryFor(one) === typed) ?? (!isSymbol && findSet(text));
  if (set) return { genes: fromSteps(set.steps).map((at) => geneAt[at]), notes: [note(`The expressed genes of the set “${set.name}”.`)] };
  const type = !isSymbol && cellTypes.find(({ name }) => name.toLowerCase() === text.toLowerCase());
  if (type) {
    const own = genes.filter((gene) => gene.cell_type === type.name);
    const all = tableLink("Rank all that it expresses", { type: type.name });
    return { genes: own, notes: [note(`The genes whose evidence lies mostly in the cell type “${type.name}”. `, all)] };
  }

  const list = readList(names);
  const isPhrase = text.length >= LEAST_FOR_NAMES && !/[\n\t;]/.test(text);
  const sets = isPhrase && suggestSets(text, isSymbol);
  const byName = isPhrase ? genes.filter((gene) => gene.fullName.toLowerCase().includes(text.toLowerCase())) : [];
  // "T cell receptor" is a phrase, although a gene was once called by its first word.
  const isName = byName.length > 0 && !names.some(withSymbol) && (names.length > 1 || !list.genes.length);
  const byStart = names.length === 1 && !list.genes.length ? startingWith(names[0]) : [];
  if (!isName && !byStart.length) return { genes: list.genes, notes: [list.notes, sets] };
  const how = [byStart.length > 0 && "whose symbol starts with it", isName && "whose full name holds it"].filter(Boolean).join(", or ");
  const notes = [note(`No measured gene has the symbol “${text}”. These are the genes ${how}.`), list.hasGuess && list.notes, sets];
  return { genes: [...byStart, ...(isName ? byName : [])], notes };
}

