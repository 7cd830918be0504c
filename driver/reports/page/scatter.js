// The correct digits of strict against those of the candidate, a dot for each result.

const PLOT = { left: 52, top: 12, side: 360, inset: 16, margin: 50, cell: 2 };

/** Both axes share this scale, so that equally accurate results lie on the diagonal. */
function digitScale(points) {
  let [least, most] = [Infinity, -Infinity];
  for (const { base, changed } of points)
    [least, most] = [Math.min(least, base, changed), Math.max(most, base, changed)];
  const step = [0.1, 0.2, 0.5, 1, 2].find((each) => most - least <= 8 * each) ?? 5;
  const last = Math.ceil(most / step);
  const first = Math.min(last - 1, Math.floor(least / step));
  const [low, high] = [first * step, last * step];
  const place = (digits) =>
    PLOT.inset + ((PLOT.side - 2 * PLOT.inset) * (digits - low)) / (high - low);
  const ticks = Array.from(
    { length: last - first + 1 },
    (_, i) => +((first + i) * step).toFixed(1),
  );
  return { ticks, place };
}

const plotText = (x, y, anchor, ...parts) => svg("text", { x, y, "text-anchor": anchor }, parts);

function plotFrame({ ticks, place }, titles) {
  const { side } = PLOT;
  return [
    svg("path", { class: "half", "data-tone": "improvement", d: `M0 ${side}V0H${side}z` }),
    svg("path", { class: "half", "data-tone": "degradation", d: `M0 ${side}H${side}V0z` }),
    ticks.map((digits) => [
      svg("path", {
        class: "grid",
        d: `M${place(digits)} 0V${side}M0 ${side - place(digits)}H${side}`,
      }),
      plotText(place(digits), side + 18, "middle", { class: "tick" }, digits),
      plotText(-7, side - place(digits) + 4, "end", digits),
    ]),
    svg("path", { class: "diagonal", d: `M0 ${side}L${side} 0` }),
    plotText(side / 2, side + 40, "middle", { class: "title" }, titles[0]),
    plotText(-side / 2, -39, "middle", { class: "title", transform: "rotate(-90)" }, titles[1]),
    plotText(4, 11, "start", { "data-tone": "improvement" }, "candidate more accurate"),
    plotText(side - 4, side - 3, "end", { "data-tone": "degradation" }, "candidate less accurate"),
  ];
}

/** Points of one outcome that fall in one cell share a dot, which bounds the size of the figure. */
function dotsOf(points, scale) {
  const dots = new Map();
  for (const point of points) {
    const [x, y] = [scale.place(point.base), PLOT.side - scale.place(point.changed)];
    const key = `${Math.round(x / PLOT.cell)} ${Math.round(y / PLOT.cell)} ${point.record.outcome}`;
    if (dots.has(key)) dots.get(key).others++;
    else dots.set(key, { x, y, record: point.record, others: 0 });
    point.dot = dots.get(key);
  }
  return [...dots.values()];
}

/** `points` are {record, base, changed}, and each gets its `dot`. */
function scatterPlot(points, titles, pointed) {
  const scale = digitScale(points);
  const dots = dotsOf(points, scale);
  const single = dots.length > 3000 ? 2.5 : dots.length > 100 ? 4.5 : 8;
  const sizeOf = (dot) => single * (1 + Math.floor(2 * Math.log10(dot.others + 1)) / 3);
  const ring = svg("circle", { class: "ring" });
  const largestFirst = dots.toSorted((a, b) => b.others - a.others);
  const alike = groupBy(largestFirst, (dot) => `${dot.record.outcome} ${sizeOf(dot)}`);
  const paths = [...alike.values()].map((group) =>
    svg("path", {
      class: "dots",
      "data-tone": group[0].record.outcome,
      "stroke-width": sizeOf(group[0]),
      d: group.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join(""),
    }),
  );
  const area = svg(
    "g",
    { transform: `translate(${PLOT.left} ${PLOT.top})` },
    plotFrame(scale, titles),
    paths,
    ring,
  );
  const pointAt = ({ clientX, clientY }) => {
    const at = new DOMPoint(clientX, clientY).matrixTransform(area.getScreenCTM().inverse());
    const distance = (dot) => Math.hypot(dot.x - at.x, dot.y - at.y);
    const nearest = dots.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (distance(nearest) < 12) pointed(nearest.record);
  };
  const element = svg(
    "svg",
    {
      class: "plot",
      role: "img",
      "aria-label": `${titles[1]} against ${titles[0]}`,
      viewBox: `0 0 ${PLOT.left + PLOT.side + 8} ${PLOT.top + PLOT.side + PLOT.margin}`,
      pointermove: pointAt,
      pointerdown: pointAt,
    },
    area,
  );
  const mark = (dot) => fill(ring, [{ cx: dot?.x, cy: dot?.y, r: dot ? sizeOf(dot) / 2 + 4 : 0 }]);
  return { element, mark };
}

/**
 * The figure for records that each hold one output, or null if none has digits. `nameOf(record)`
 * tells them apart, and `chose(record)` hears of each choice. Its `choose(record)` marks a dot.
 */
function digitsFigure(records, baseName, nameOf, chose) {
  const judged = records
    .map((record) => ({
      record,
      base: correctDigits(record.numerics, "strict"),
      changed: correctDigits(record.numerics, "candidate"),
    }))
    .filter(({ base, changed }) => base !== null && changed !== null);
  // A residual has no correct digit on either side, and would squeeze the others into a corner.
  const points = judged.filter(({ base, changed }) => base > 0 || changed > 0);
  if (points.length === 0) return null;
  const titles = [baseName, "candidate"].map((side) => `correct digits of ${side}`);
  const plot = scatterPlot(points, titles, choose);
  const dots = new Map(points.map(({ record, dot }) => [record, dot]));
  const chosen = h("div.chosen");

  function choose(record) {
    const dot = dots.get(record);
    const company = !dot ? " has no dot" : dot.others > 0 && ` and ${count(dot.others)} more here`;
    plot.mark(dot);
    refill(
      chosen,
      h(
        "p",
        [code(nameOf(record)), " ", outcomeBadge(record.outcome), " ", cite(record)],
        h("span.faint", company),
      ),
      valuesTable(record.numerics, baseName, "candidate"),
    );
    chose?.(record);
  }

  choose(points.reduce((a, b) => (b.base - b.changed > a.base - a.changed ? b : a)).record);
  const [missing, hollow] = [records.length - judged.length, judged.length - points.length];
  const caption = hint(
    `${counted(points.length, "result")}, measured against the reference. `,
    "The further a dot is below the diagonal, the more digits the candidate lost. ",
    points.some(({ dot }) => dot.others > 1) && "Larger dots hold more results. ",
    missing > 0 && `Not drawn, for lack of a finite error: ${count(missing)}. `,
    hollow > 0 && `Not drawn, as neither side has a correct digit: ${count(hollow)}. `,
    points.length > 1 &&
      h("span.screen", `Point at a dot${chose ? ", or choose a row," : ""} to see its values.`),
  );
  return { element: h("figure.errors", plot.element, h("figcaption", caption, chosen)), choose };
}
