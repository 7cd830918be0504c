// The words and colours of outcomes. A colour never stands without its words.

const OUTCOMES = new Map([
  ["degradation", "less accurate"],
  ["improvement", "more accurate"],
  ["neutral", "equally accurate"],
  ["unknown", "no verdict"],
  ["tolerated", "within the tolerance"],
  ["same", "same bits"],
]);

const badge = (tone, text) => h("span.badge", { "data-tone": tone }, text);
const outcomeBadge = (outcome) => badge(outcome, OUTCOMES.get(outcome) ?? outcome);

/** The outcomes that `counts` has, as [outcome, words, count]. */
const tallied = (counts) =>
  [...OUTCOMES].filter(([key]) => counts[key] > 0).map(([key, words]) => [key, words, counts[key]]);

/** A bar whose full width stands for `whole`. */
function stackedBar(counts, whole, labelled) {
  const parts = tallied(counts);
  const total = parts.reduce((sum, [, , number]) => sum + number, 0);
  const label = parts.map(([, words, number]) => `${count(number)} ${words}`);
  return h(
    "div.bar",
    { role: "img", "aria-label": label.join(", "), style: { width: `${(100 * total) / whole}%` } },
    parts.map(([outcome, , number], i) =>
      h(
        "span",
        { "data-tone": outcome, title: label[i], style: { flexGrow: number } },
        labelled && number >= whole / 25 && count(number),
      ),
    ),
  );
}

const legend = (counts) =>
  h(
    "ul.legend",
    tallied(counts).map(([outcome, words, number]) =>
      h("li", { "data-tone": outcome }, h("b", count(number)), " ", words),
    ),
  );

/** Marks where `text` parts from `other`. */
function digitsAgainst(text, other) {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  if (/[\ud800-\udbff]/.test(text[same - 1] ?? "")) same--;
  return h(
    "code.digits",
    text.slice(0, same),
    same < text.length && h("mark", { title: "From here on the digits differ" }, text.slice(same)),
  );
}

const valueOf = (output, side) => output[`${side}_decimal`] ?? output[side] ?? "(none)";

/** A reference, cut to 21 digits and written the way `like` is, so that their digits line up. */
function referenceLike(reference, like) {
  const parts = /^(-?)(\d+)\.?(\d*)(?:e([-+]?\d+))?$/.exec(reference);
  const all = parts ? parts[2] + parts[3] : "";
  const first = all.search(/[1-9]/);
  if (first < 0) return parts ? `${parts[1]}0` : reference;
  const exponent = parts[2].length - 1 - first + Number(parts[4] ?? 0);
  const significant = all.slice(first).replace(/0+$/, "");
  const digits = significant.slice(0, 21) + (significant.length > 21 ? "…" : "");
  const pointed = (whole, rest) => parts[1] + whole + (rest && `.${rest}`);
  if (like.includes("e") || exponent > 20 || exponent < -7) {
    const power = (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(2, "0");
    return `${pointed(digits[0], digits.slice(1))}e${power}`;
  }
  if (exponent < 0) return pointed("0", "0".repeat(-exponent - 1) + digits);
  return pointed(
    digits.slice(0, exponent + 1).padEnd(exponent + 1, "0"),
    digits.slice(exponent + 1),
  );
}

/** One output's two values, over the reference if it has one. */
function valuesTable(output, baseName, changedName) {
  const base = valueOf(output, "strict");
  const reference = output.reference && referenceLike(output.reference, base);
  const error = (side) => reference && `error ${measure(output[`${side}_error`])}`;
  const bits = output.reference_bits ? `, ${output.reference_bits} bits` : "";
  const row = (name, text, remark) =>
    h("tr", h("th", name), h("td", digitsAgainst(text, reference || base)), h("td.faint", remark));
  return scrolling(
    h(
      "table.values",
      row(baseName, base, error("strict")),
      row(changedName, valueOf(output, "candidate"), error("candidate")),
      reference && row("reference", reference, output.reference_kind + bits),
    ),
  );
}

const outputVerdict = (output) => [
  output.mismatch && [badge("degradation", `${output.mismatch} mismatch`), " "],
  outcomeBadge(output.outcome),
];
