// One cell type's effects against their p-values. A canvas, since there may be 40,000 points.

const MARGINS = { left: 46, right: 12, top: 14, bottom: 42 };
const MOST_LABELS = 14;

function drawAxes(pen, { width, height, x, y, widest, tallest }, colour) {
  const rule = (x1, y1, x2, y2) => pen.fillRect(x1, y1, x2 - x1 || 1, y2 - y1 || 1);
  const across = ticksUpTo(widest, width < 500 ? 2 : 4).flatMap((value) => (value ? [-value, value] : [0]));
  const up = ticksUpTo(tallest, 5);
  pen.fillStyle = colour("rule");
  across.forEach((value) => rule(x(value), MARGINS.top, x(value), y(0)));
  up.forEach((value) => rule(MARGINS.left, y(value), width - MARGINS.right, y(value)));
  pen.fillStyle = colour("muted");
  pen.textAlign = "right";
  up.forEach((value) => pen.fillText(tick(value), MARGINS.left - 6, y(value) + 4));
  pen.textAlign = "center";
  across.forEach((value) => pen.fillText(tick(value), x(value), y(0) + 17));
  pen.fillText(words.effect, x(0), height - 6);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(data.exploratory ? "log2(1 + counts per 10,000)" : "−log10 p", -y(tallest / 2), 12);
  pen.restore();
}

// Each beside its point, or left out where it would cover another label or its point.
function drawLabels(pen, points, width) {
  const boxes = points.map(({ x, y }) => ({ left: x, right: x, y, reach: 8 }));
  pen.textAlign = "left";
  pen.lineWidth = 3;
  pen.strokeStyle = "#fff";
  for (const { name, x, y } of points) {
    const size = pen.measureText(name).width;
    const isFree = (left) => left > MARGINS.left && left + size < width &&
      boxes.every((box) => Math.abs(box.y - y) > box.reach || left > box.right + 3 || left + size < box.left - 3);
    const left = [x + 7, x - 7 - size].find(isFree);
    if (left === undefined) continue;
    boxes.push({ left, right: left + size, y, reach: 13 });
    pen.strokeText(name, left, y + 4);
    pen.fillText(name, left, y + 4);
  }
}

function startVolcano(canvas, chooser) {
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const mostClear = once(() => {
    const count = (type) => genes.filter((gene) => gene.cell_type === type.name && isClear(gene)).length;
    return best(cellTypes, (type) => -count(type));
  });
  const chosen = () => typeNamed.get(state.volcano) ?? mostClear();
  let points = [];

  function draw() {
    const [effects, width, height] = [chosen().rows(), canvas.clientWidth, canvas.clientHeight];
    const widest = 1.08 * (highest(effects.map((effect) => Math.abs(effect.log2_fold_change)).concat(0)) || 1);
    const tallest = 1.04 * highest(effects.map((effect) => effect.height).concat(2));
    const x = (change) => MARGINS.left + ((width - MARGINS.left - MARGINS.right) * (1 + change / widest)) / 2;
    const y = (value) => MARGINS.top + (height - MARGINS.top - MARGINS.bottom) * (1 - value / tallest);
    points = effects.map((effect) => ({ ...effect, x: x(effect.log2_fold_change), y: y(effect.height) }));

    const scale = Math.max(devicePixelRatio, 2);
    [canvas.width, canvas.height] = [width * scale, height * scale];
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    pen.font = `12px ${style.fontFamily}`;
    drawAxes(pen, { width, height, x, y, widest, tallest }, colour);
    const circle = (point, radius, paint) => {
      pen.beginPath();
      pen.arc(point.x, point.y, radius, 0, 2 * Math.PI);
      pen[paint]();
    };
    pen.fillStyle = "#8996a380";
    points.filter((point) => !isClear(point)).forEach((point) => pen.fillRect(point.x - 1.2, point.y - 1.2, 2.4, 2.4));
    const [down, up] = ["down", "up"].map((way) => points.filter((point) => isClear(point) && point.direction === way));
    for (const [own, side] of [[down, "control"], [up, "case"]]) {
      pen.fillStyle = colour(side);
      own.forEach((point) => circle(point, 2.6, "fill"));
    }
    const names = selectedNames();
    const selected = points.filter((point) => names.has(point.name));
    pen.fillStyle = pen.strokeStyle = colour("ink");
    selected.forEach((point) => circle(point, 5, "stroke"));
    const strength = (point) => (data.exploratory ? Math.abs(point.log2_fold_change) * point.height : point.height);
    const leading = (data.exploratory ? [...points] : [...down, ...up]).sort((a, b) => strength(b) - strength(a)).slice(0, MOST_LABELS);
    drawLabels(pen, [...new Set([...selected.slice(0, 4 * MOST_LABELS), ...leading])], width);

    chooser.value = chosen().name;
    const counts = data.exploratory ? "" : `. At an FDR of ${FDR_LEVEL}: ${whole(down.length)} ${words.down}; ${whole(up.length)} ${words.up}`;
    const list = () => showInTable({ type: chosen().name, ...(data.exploratory ? {} : { fdr: String(FDR_LEVEL), sort: "fdr" }) });
    canvas.nextElementSibling.replaceChildren(html("p", {},
      `${counted(points.length, "gene")}${effectData.isCut ? ", without the weakest" : ""}${counts}. `,
      leading.length > 0 && ["Strongest: ", joined(leading.map(geneLink), ", "), ". ", button("List them all in the table", list, { class: "link" })]));
  }

  function nearest({ offsetX, offsetY }) {
    const distance = (point) => Math.hypot(point.x - offsetX, point.y - offsetY);
    const point = best(points, distance);
    return point && distance(point) < 16 ? point : null;
  }
  canvas.addEventListener("pointermove", (event) => {
    canvas.title = nearest(event)?.name ?? "";
    canvas.style.cursor = canvas.title ? "pointer" : "";
  });
  canvas.addEventListener("click", (event) => nearest(event) && openGene(nearest(event)));
  chooser.append(...cellTypes.map(({ name }) => option(name, name)));
  chooser.addEventListener("change", () => update({ volcano: chooser.value }));
  watch(() => [state.volcano, [...state.selected], canvas.clientWidth], draw);
  addEventListener("resize", redraw);
}

if (byId("volcano")) startVolcano(document.querySelector("#volcano canvas"), byId("volcano-type"));

