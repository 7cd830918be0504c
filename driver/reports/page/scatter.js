// Strict's error against the candidate's, on logarithmic axes with a place of their own for zero.

const PLOT = { left: 62, top: 12, side: 360, zero: 30, margin: 50, cell: 2 };

/** Both axes share this scale, so that equal errors lie on the diagonal. */
function errorScale(points) {
  let [least, most, hasZero] = [Infinity, -Infinity, false];
  for (const point of points)
    for (const error of [point.base, point.changed]) {
      if (error === 0) hasZero = true;
      else [least, most] = [Math.min(least, error), Math.max(most, error)];
    }
  if (least > most) least = most = 1;
  const step = Math.max(1, Math.ceil((Math.log10(most) - Math.log10(least)) / 5));
  const low = step * Math.floor((Math.log10(least) - 0.1) / step);
  const high = step * Math.ceil((Math.log10(most) + 0.1) / step);
  const start = hasZero ? PLOT.zero * 1.5 : 0;
  const ofPower = (power) => start + ((PLOT.side - start) * (power - low)) / (high - low);
  const ticks = hasZero ? [[PLOT.zero / 2, () => "0"]] : [];
  for (let power = low; power <= high; power += step) {
    const raised = () => svg("tspan", { class: "power", dy: -5 }, String(power).replace("-", "−"));
    ticks.push([ofPower(power), () => ["10", raised()]]);
  }
  return { ticks, place: (error) => (error === 0 ? PLOT.zero / 2 : ofPower(Math.log10(error))) };
}

const plotText = (x, y, anchor, ...parts) => svg("text", { x, y, "text-anchor": anchor }, parts);

const cornerLabels = () => [
  plotText(10, 20, "start", { "data-tone": "degradation" }, "candidate less accurate"),
  plotText(
    PLOT.side - 10,
    PLOT.side - 26,
    "end",
    { "data-tone": "improvement" },
    "candidate more accurate",
  ),
];

function plotFrame(scale, titles) {
  const { side } = PLOT;
  return [
    svg("path", { class: "half", "data-tone": "degradation", d: `M0 ${side}V0H${side}z` }),
    svg("path", { class: "half", "data-tone": "improvement", d: `M0 ${side}H${side}V0z` }),
    scale.ticks.map(([at, text]) => [
      svg("path", { class: "grid", d: `M${at} 0V${side}M0 ${side - at}H${side}` }),
      plotText(at, side + 20, "middle", text()),
      plotText(-7, side - at + 4, "end", text()),
    ]),
    svg("path", { class: "diagonal", d: `M0 ${side}L${side} 0` }),
    plotText(side / 2, side + 42, "middle", { class: "title" }, titles[0]),
    plotText(-side / 2, -49, "middle", { class: "title", transform: "rotate(-90)" }, titles[1]),
  ];
}

/** Points of one outcome that fall in one cell share a dot, which bounds the size of the figure. */
function dotsOf(points, scale) {
  const dots = new Map();
  for (const point of points) {
    const [x, y] = [scale.place(point.base), PLOT.side - scale.place(point.changed)];
    const key = `${Math.round(x / PLOT.cell)} ${Math.round(y / PLOT.cell)} ${point.outcome}`;
    if (dots.has(key)) dots.get(key).others++;
    else dots.set(key, { x, y, point, others: 0 });
  }
  return [...dots.values()];
}

/** `points` are {base, changed, outcome}. `choose(point, others)` hears of the one pointed at. */
function scatterPlot(points, titles, choose) {
  const scale = errorScale(points);
  const dots = dotsOf(points, scale);
  const size = dots.length > 3000 ? 2.5 : dots.length > 100 ? 4.5 : 10;
  const ring = svg("circle", { class: "ring", r: 0 });
  const paths = [...groupBy(dots, (dot) => dot.point.outcome)].map(([outcome, group]) =>
    svg("path", {
      class: "dots",
      "data-tone": outcome,
      "stroke-width": size,
      d: group.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join(""),
    }),
  );
  const area = svg(
    "g",
    { transform: `translate(${PLOT.left} ${PLOT.top})` },
    plotFrame(scale, titles),
    paths,
    cornerLabels(),
    ring,
  );

  const select = (dot) => {
    fill(ring, [{ cx: dot.x, cy: dot.y, r: size / 2 + 3 }]);
    choose(dot.point, dot.others);
  };
  const best = (score) => dots.reduce((a, b) => (score(b) > score(a) ? b : a));
  const pointAt = ({ clientX, clientY }) => {
    const at = new DOMPoint(clientX, clientY).matrixTransform(area.getScreenCTM().inverse());
    const distance = (dot) => Math.hypot(dot.x - at.x, dot.y - at.y);
    const nearest = best((dot) => -distance(dot));
    if (distance(nearest) < 12) select(nearest);
  };
  select(best((dot) => -dot.y));
  return svg(
    "svg",
    {
      class: "plot",
      role: "img",
      "aria-label": `${titles[1]} against ${titles[0]}`,
      viewBox: `0 0 ${PLOT.left + PLOT.side + 22} ${PLOT.top + PLOT.side + PLOT.margin}`,
      pointermove: pointAt,
      pointerdown: pointAt,
    },
    area,
  );
}

/** The figure for records that each hold one output. `nameOf(record)` tells them apart. */
function errorFigure(records, baseName, nameOf) {
  const judged = records.filter(
    ({ numerics }) =>
      Number.isFinite(numerics.strict_error) && Number.isFinite(numerics.candidate_error),
  );
  if (judged.length === 0) return null;
  const pointsBy = (unitOf) =>
    judged
      .map((record) => ({
        record,
        outcome: record.outcome,
        base: record.numerics.strict_error / unitOf(record),
        changed: record.numerics.candidate_error / unitOf(record),
      }))
      .filter((point) => Number.isFinite(point.base + point.changed));
  const kinds = {
    relative: pointsBy((record) => Math.abs(Number(record.numerics.reference))),
    absolute: pointsBy(() => 1),
  };
  const [plot, chosen, caption] = [h("div"), h("div.chosen"), hint()];
  const choose = ({ record }, others) =>
    refill(
      chosen,
      h(
        "p",
        code(nameOf(record)),
        " ",
        outcomeBadge(record.outcome),
        " ",
        cite(record),
        others > 0 && h("span.faint", ` and ${count(others)} more at this dot`),
      ),
      valuesTable(record.numerics, baseName, "candidate"),
    );
  const draw = (kind) => {
    const titles = [baseName, "candidate"].map((side) => `${kind} error of ${side}`);
    const missing = records.length - kinds[kind].length;
    refill(plot, scatterPlot(kinds[kind], titles, choose));
    refill(
      caption,
      `${counted(kinds[kind].length, "result")}, measured against the reference. `,
      missing > 0 && `Not drawn, for lack of a finite ${kind} error: ${count(missing)}. `,
      kinds[kind].length > 1 && "Point at a dot to see its values.",
    );
  };
  // A residual's reference is zero or nearly so, and its relative error would dwarf all others.
  const sensible = kinds.relative.filter(({ base, changed }) => Math.min(base, changed) < 1000);
  const first = sensible.length === judged.length ? "relative" : "absolute";
  const choices = Object.keys(kinds)
    .filter((kind) => kinds[kind].length)
    .map((kind) =>
      h(
        "label",
        h("input", {
          type: "radio",
          name: "error",
          checked: kind === first,
          change: () => draw(kind),
        }),
        ` ${kind} error`,
      ),
    );
  draw(first);
  return h("figure.errors", plot, h("figcaption", h("div.controls", choices), caption, chosen));
}
