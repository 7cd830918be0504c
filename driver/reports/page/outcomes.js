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

const MISMATCHES = new Map([
  ["nan", "NaN on one side"],
  ["infinity", "infinity mismatch"],
  ["signed-zero", "sign of zero"],
  ["missing", "only on one side"],
]);

const outputVerdict = (output) => [
  output.mismatch && [
    badge("degradation", MISMATCHES.get(output.mismatch) ?? output.mismatch),
    " ",
  ],
  output.severity === "significant" && [badge("significant", "significant"), " "],
  output.severity === "noise" ? badge("noise", "noise") : outcomeBadge(output.outcome),
];
