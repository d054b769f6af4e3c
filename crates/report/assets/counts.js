// Unpacks the donors and their counts.

const donorData = await unpack(data.index).json();
const countBytes = new Uint8Array(await unpack(data.counts).arrayBuffer());
const units = donorData.units.map(([name, donor, isCase, isBaseline, isReference, phenotype], unit) => ({ unit, name, donor, isCase, isBaseline, isReference, phenotype }));

// Seven bits to a byte, the lowest first.
function readNumbers(start, count) {
  const numbers = new Float32Array(count);
  for (let at = 0, next = start; at < count; at++) {
    let [number, worth] = [0, 1];
    for (; countBytes[next] >= 128; worth *= 128) number += (countBytes[next++] - 128) * worth;
    numbers[at] = number + countBytes[next++] * worth;
  }
  return numbers;
}

function readPanel(panel) {
  const positions = fromSteps(panel.steps);
  const members = panel.members.map(([unit, cells, library]) => ({ ...units[unit], cells, library }));
  const counts = once(() => readNumbers(panel.start, positions.length * members.length));
  // The donors that measured the gene, each with its log2(1 + counts per 10,000).
  function pointsOf(gene) {
    const at = positions.indexOf(gene.position);
    return members.flatMap((member, row) => {
      const count = at < 0 ? -1 : counts()[row * positions.length + at] - 1;
      return count < 0 ? [] : [{ ...member, level: Math.log2(1 + (1e4 * count) / member.library) }];
    });
  }
  const donors = (own) => new Set(own.map((member) => member.donor)).size;
  const versus = (own) => [true, false].map((isCase) => donors(own.filter((member) => member.isCase === isCase))).join(" v ");
  const byLevel = [true, false].map((isReference) => versus(members.filter((member) => member.isReference === isReference)));
  const size = { phenotype: counted(donors(members), UNIT), interaction: byLevel.join(", ") }[words.design] ?? versus(members);
  return { name: panel.name, compared: panel.compared, members, size, pointsOf };
}

const panels = donorData.panels.map(readPanel);
const sizeOf = (cellType) => panels.find(({ name }) => name === cellType).size;

