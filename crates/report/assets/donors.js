// A value in each donor: by group, by group and level, from baseline to follow-up, or along a phenotype.

const PLOT = { width: words.design === "groups" ? 124 : 170, height: 136, left: 20, top: 8, bottom: words.design === "groups" ? 20 : 30 };

function describeUnit(unit) {
  const detail = {
    groups: words.groups[Number(unit.isCase)],
    trial: `${words.groups[Number(unit.isCase)]}, ${unit.isBaseline ? "baseline" : "follow-up"}`,
    interaction: `${words.groups[Number(unit.isCase)]}, ${words.labels[Number(!unit.isReference)]}`,
    phenotype: words.labels[unit.phenotype] ?? `${words.column} ${Number(unit.phenotype?.toPrecision(6))}`,
  }[words.design];
  return `${detail}; ${counted(unit.cells, data.summed ? "row" : "cell")}`;
}

// Steps of the golden ratio spread donors evenly, each at the same offset in every panel.
const offset = (point) => ((point.donor * 0.618) % 1) - 0.5;
// What the samples that a line joins have in common.
const pairOf = (unit) => `${unit.donor} ${words.design === "trial" && unit.isCase} ${unit.isReference}`;

// Where a point goes, the columns that get a mean, and the labels as text, x, line and anchor.
function horizontalAxis() {
  if (words.design === "groups") {
    const column = (point) => (point.isCase ? 98 : 48);
    return { column, spread: 26, labels: [["control", 48, 0], ["case", 98, 0]] };
  }
  if (words.design === "trial") {
    const column = (point) => (point.isCase ? 116 : 42) + (point.isBaseline ? 0 : 36);
    const visits = [42, 116].flatMap((x) => [["before", x, 0], ["after", x + 36, 0]]);
    return { column, spread: 12, labels: [...visits, ["control", 60, 1], ["case", 134, 1]] };
  }
  if (words.design === "interaction") {
    const column = (point) => (point.isReference ? 43 : 119) + (point.isCase ? 35 : 0);
    const labels = [43, 119].flatMap((x, at) => [["control", x, 0], ["case", x + 35, 0], [shortened(words.labels[at], 11), x + 16, 1]]);
    return { column, spread: 16, labels };
  }
  const values = units.map((unit) => unit.phenotype);
  const [least, most] = [lowest(values), highest(values)];
  const place = (value) => 36 + (122 * (value - least)) / (most - least);
  const name = (value) => shortened(words.labels[value] ?? tick(value), most - least === 2 ? 8 : 11);
  const middle = most - least === 2 && words.labels.length ? [[name(least + 1), place(least + 1), 0]] : [];
  const labels = [[name(least), 24, 0, "start"], ...middle, [name(most), PLOT.width, 0, "end"], [shortened(words.column, 24), 97, 1]];
  return { column: (point) => place(point.phenotype), spread: words.labels.length ? 14 : 0, labels };
}

const axis = horizontalAxis();
const groupBy = (items, key) => [...Map.groupBy(items, key).values()];

// As lines from a column and a level to another: each column's mean, or the least-squares trend.
function summaries(points) {
  const level = (own) => mean(own.map((point) => point.level));
  if (words.design !== "phenotype") {
    const half = axis.spread / 2 + 4;
    return groupBy(points, axis.column).map((own) => [-half, half].map((by) => [axis.column(own[0]) + by, level(own)]));
  }
  const columns = points.map(axis.column);
  const centre = mean(columns);
  const slope = mean(points.map((point, at) => (columns[at] - centre) * point.level)) / mean(columns.map((x) => (x - centre) ** 2));
  const ends = [lowest(columns), highest(columns)];
  return ends[0] < ends[1] ? [ends.map((x) => [x, level(points) + slope * (x - centre)])] : [];
}

// Names the donor nearest to a finger or the pointer; the arrow keys go through them all.
function nameDonors(plot, circles, texts) {
  const readout = html("p", { class: "readout", role: "status" });
  let current = -1;
  function pick(at) {
    circles[current]?.classList.remove("picked");
    circles[(current = at)].classList.add("picked");
    readout.textContent = texts[at];
  }
  function pickNearest(event) {
    const distances = circles.map((circle) => {
      const box = circle.getBoundingClientRect();
      return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    });
    pick(distances.indexOf(lowest(distances)));
  }
  function pickNext(event) {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    pick((Math.max(current, 0) + step + circles.length) % circles.length);
  }
  fill(plot, { tabindex: 0, onpointerdown: pickNearest, onpointermove: pickNearest, onkeydown: pickNext, onfocus: () => current < 0 && pick(0) });
  return readout;
}

// The plot of `points` and its readout. `show` writes a point's level.
function plotDonors(subject, points, [low, high], show) {
  const x = (point) => axis.column(point) + offset(point) * axis.spread;
  const y = (level) => PLOT.top + ((PLOT.height - PLOT.top - PLOT.bottom) * (high - level)) / (high - low);
  const isCrowded = points.length > 60;
  const plot = svg("svg", {
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
    role: "img",
    "aria-label": `${subject}. The arrow keys name each ${UNIT}.`,
    class: isCrowded ? "crowded" : "",
  });
  const line = (kind, [x1, y1], [x2, y2]) => plot.append(svg("line", { class: kind, x1, y1: y(y1), x2, y2: y(y2) }));
  const text = (content, x, y, anchor = "middle") => plot.append(svg("text", { x, y, "text-anchor": anchor }, content));

  for (const level of [low, (low + high) / 2, high]) {
    line("grid", [PLOT.left + 4, level], [PLOT.width, level]);
    text(tick(level), PLOT.left, y(level) + 3, "end");
  }
  points.sort((a, b) => x(a) - x(b));
  for (const own of groupBy(points, pairOf)) {
    own.slice(1).forEach((point, at) => line("pair", [x(own[at]), own[at].level], [x(point), point.level]));
  }
  const texts = points.map((point) => `${point.name}: ${show(point.level)} (${describeUnit(point)})`);
  const circles = points.map((point, at) => {
    const place = { cx: x(point), cy: y(point.level), r: isCrowded ? 1.3 : 3 };
    return svg("circle", { class: point.isCase ? "case" : "control", ...place }, svg("title", {}, texts[at]));
  });
  plot.append(...circles);
  summaries(points).forEach((ends) => line("mean", ...ends));
  for (const [label, at, row, anchor] of axis.labels) text(label, at, PLOT.height - PLOT.bottom + 15 + 12 * row, anchor);
  return [plot, nameDonors(plot, circles, texts)];
}

function explainPoints() {
  const hasRepeats = new Set(units.map(pairOf)).size < units.length;
  const plain = `A point is a ${UNIT} and a bar the mean${hasRepeats ? "; a line joins a pair" : ""}.`;
  const marks = {
    groups: plain,
    interaction: `${plain} The question is whether the step from control to case differs by ${words.column}.`,
    trial: `A line joins a ${UNIT}’s baseline to their follow-up, and a bar is the mean.`,
    phenotype: `A point is a sample and the dark line their trend${hasRepeats ? `; pale lines join those of one ${UNIT}` : ""}.`,
  }[words.design];
  return `${marks} Touch a point, or use the arrow keys, for its name.`;
}

// A gene's expression, in the order of its `effects`.
function drawEvidence(gene, effects) {
  const order = [gene.cell_type, ...effects.map((effect) => effect.cell_type)];
  const place = ({ panel }) => (order.includes(panel.name) ? order.indexOf(panel.name) : order.length);
  const shown = panels.map((panel) => ({ panel, points: panel.pointsOf(gene) })).filter(({ points }) => points.length);
  shown.sort((a, b) => place(a) - place(b));
  if (!shown.length) {
    const why = donorData.isCut && gene.score > 0 ? "The page has no room for this gene’s" : "This gene has too few counts to plot its";
    return note(`${why} expression in each ${UNIT}.`);
  }
  const levels = shown.flatMap(({ points }) => points.map((point) => point.level));
  const low = Math.floor(lowest(levels));
  const span = Math.max(highest(levels) - low, 1);
  const range = [low, low + (span > 1 ? 2 * Math.ceil(span / 2) : 1)];
  const draw = ({ panel, points }) => html("figure", { class: panel.name === order[0] ? "drives" : "" },
    html("figcaption", {}, panel.name, !panel.compared && " (not compared)"), plotDonors(`${gene.name} in ${panel.name}`, points, range, fixed));
  const cut = donorData.isCut ? " To keep the page small, some cell types may be missing here." : "";
  return panelGrid(shown, draw, words.design, `log2(1 + counts per 10,000), with no adjustment. ${explainPoints()}${cut}`);
}

const depthPlot = document.querySelector("#depth > div");
const depthTexts = panels[0].members.map((one) => `${one.name} (${describeUnit(one)}; depth ${whole(Math.round(one.library / one.cells))})`);
depthPlot.after(nameDonors(depthPlot, [...depthPlot.querySelectorAll("circle")], depthTexts));

