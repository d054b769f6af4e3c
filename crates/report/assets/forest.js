// What a combination adds to an opened gene: each cohort's interval, and the mean's.

const FOREST = { width: 330, left: 96, right: 280, line: 17, bottom: 32 };

const sizeOf = () => "";
const ownFacts = () => [];

function estimatesOf(row) {
  const estimate = (name, ending) => ({ name, change: row[`log2_fold_change${ending}`], reach: data.z * row[`standard_error${ending}`] });
  return [...data.cohorts.map((name) => estimate(name, `_${name}`)), { ...estimate("combined", ""), isMean: true }];
}

function drawForest(row, widest, isMain) {
  const estimates = estimatesOf(row);
  const [centre, floor] = [(FOREST.left + FOREST.right) / 2, FOREST.line * estimates.length + 4];
  const x = (change) => centre + ((FOREST.right - centre) * change) / widest;
  const text = (content, x, y, anchor, kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, content);
  const drawTick = (value) => [
    svg("line", { class: value ? "grid" : "pair", x1: x(value), x2: x(value), y1: 0, y2: floor }),
    text(tick(value), x(value), floor + 12, "middle", "tick"),
  ];
  const interval = ({ change, reach }) => `${signed(change)} (${signed(change - reach)} to ${signed(change + reach)})`;
  const said = (one) => `${one.name}: ${one.change === null ? "not expressed" : interval(one)}`;
  function drawEstimate(one, at) {
    const [y, middle, from, to] = [FOREST.line * (at + 0.6), x(one.change), x(one.change - one.reach), x(one.change + one.reach)];
    const marks = one.isMean
      ? svg("path", { d: `M${from} ${y}L${middle} ${y - 5}L${to} ${y}L${middle} ${y + 5}Z` })
      : [svg("line", { x1: from, x2: to, y1: y, y2: y }), svg("circle", { cx: middle, cy: y, r: 3 })];
    return svg("g", { class: one.isMean ? "pooled" : one.change < 0 ? "falls" : "rises" }, svg("title", {}, said(one)),
      text(shortened(one.name, 14), 2, y + 4, "start"), one.change !== null && marks, text(signed(one.change), FOREST.width, y + 4, "end"));
  }
  const ticks = ticksUpTo(widest, 3).flatMap((value) => (value ? [-value, value] : [0]));
  const plot = svg("svg", { viewBox: `0 0 ${FOREST.width} ${floor + FOREST.bottom}`, role: "img", tabindex: -1, "aria-label": estimates.map(said).join("; ") },
    ticks.map(drawTick), estimates.map(drawEstimate), text(words.effect, centre, floor + 26, "middle"));
  return html("figure", { class: isMain ? "drives" : "" }, html("figcaption", {}, row.cell_type), plot);
}

function drawEvidence(gene, effects) {
  const widest = 1.03 * highest(effects.flatMap(estimatesOf).map(({ change, reach }) => Math.abs(change) + reach));
  const explanation = "Each cohort’s 95% interval, and a diamond for the random-effects mean ± 1.96 standard errors. All panels have the same axis.";
  return effects.length > 0 && panelGrid(effects, (row) => drawForest(row, widest, row.key === gene.key), "forest", explanation);
}
