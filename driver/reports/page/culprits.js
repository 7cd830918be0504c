// Culprits: their verdicts, their effects and their source.

const CONTEXT_LINES = 5;
const OPEN_CULPRITS = 3;

/** The summary's entries, largest effect first. */
const culprits = () => report.answer.culprits;
const recordOf = (culprit) => recordsById.get(culprit.record);
const culpritName = (culprit) => culprit.function ?? culprit.file;
const culpritSize = (culprit) =>
  report.answer.goal !== "pass" && report.words.sizes[culprits().indexOf(culprit)];

function culpritPlace({ file, lines = [], side }) {
  const shown = lines.slice(0, 4).join(", ") + (lines.length > 4 ? ", …" : "");
  const where = side === "both" ? "both sides" : side && `the ${report.words.sides[side]} side`;
  return file + (shown && `:${shown}`) + (where ? `, on ${where}` : "");
}

function culpritLabel({ mechanism, mechanisms = [], divergence }) {
  if (divergence?.confirmed === false) return `${mechanism} (unconfirmed)`;
  if (mechanism !== "mixed" && mechanism !== "ambiguous") return mechanism;
  return [mechanism === "ambiguous" && "some of ", inWords(mechanisms)];
}

/** As [tone, words]. Within the noise, better or worse is a toss of a coin. */
function culpritVerdict({ severity, outcome, side, divergence }) {
  if (divergence?.sanitizer) return ["significant", "undefined behaviour"];
  if (report.answer.goal === "pass") return ["significant", "changes the exit status"];
  if (severity === "noise") return ["noise", "noise"];
  const isOtherSides = side === "baseline" && ["degradation", "improvement"].includes(outcome);
  return [outcome, `${isOtherSides ? "the candidate is " : ""}${OUTCOMES.get(outcome)}`];
}

const culpritBadge = (culprit) => badge(...culpritVerdict(culprit));

/** The records give 1 both for a change as large as the value and for one that has no size. */
function culpritEffect(culprit) {
  const { numerics, evidence } = recordOf(culprit);
  const largest = numerics.largest_relative;
  const hasSize = largest > 0 && (largest !== 1 || numerics.relative === 1);
  return [
    culprit.divergence ? "It" : "On its own it",
    ` changes ${count(numerics.deviating)} of ${counted(numerics.compared, "output")}`,
    culprit.size
      ? culpritSize(culprit) && `, and ${culpritSize(culprit)}`
      : hasSize && `, by a relative ${measure(largest)} at most`,
    evidence.pair === "screen" && " (in the screening build)",
  ];
}

const rewriteNote = ({ pass, side, remark, before, after, mechanisms = [] }) =>
  h(
    "div.rewrite",
    h("b", side === "baseline" ? `the baseline's ${pass}` : pass),
    " ",
    remark ?? (after ? [code(before), " → ", code(after)] : inWords(mechanisms)),
  );

function rewriteNotes(rewrites = []) {
  const worded = new Set(rewrites.filter(({ after }) => after).map(({ pass }) => pass));
  const texts = rewrites
    .filter(({ after, remark, pass }) => after || remark || !worded.has(pass))
    .map(rewriteNote);
  const notes = [...new Map(texts.map((note) => [note.textContent, note])).values()];
  const rest = notes.slice(3);
  return [
    notes.slice(0, 3),
    rest.length > 0 && moreButton(counted(rest.length, "more rewrite"), () => rest),
  ];
}

/** Long stretches far from any marked line are folded. */
function sourceListing(source, marked, rewritesAt) {
  const lineOf = ({ line, text }) => [
    h(
      marked.has(line) ? "div.line.marked" : "div.line",
      h("span", line),
      h(marked.has(line) ? "mark" : "span", text),
    ),
    rewriteNotes(rewritesAt.get(line)),
  ];
  const anchors = [source[0].line, ...marked];
  const isNear = ({ line }) => anchors.some((anchor) => Math.abs(anchor - line) <= CONTEXT_LINES);
  const stretches = [];
  for (const entry of source) {
    const near = isNear(entry);
    if (stretches.at(-1)?.near !== near) stretches.push({ near, entries: [] });
    stretches.at(-1).entries.push(entry);
  }
  const folded = (entries) =>
    moreButton(`Show lines ${entries[0].line}–${entries.at(-1).line}`, () => entries.map(lineOf));
  return scrolling(
    h(
      "div.source",
      stretches.map(({ near, entries }) =>
        near || entries.length <= CONTEXT_LINES ? entries.map(lineOf) : folded(entries),
      ),
    ),
  );
}

const terminalText = (text) => h("pre", text.replace(/^ {2}/gm, "").trimEnd());

function culpritBody(culprit) {
  const record = recordOf(culprit);
  const { context, evidence } = record;
  const source = context.source ?? [];
  const shown = new Set(source.map(({ line }) => line));
  const rewritesAt = groupBy(evidence.corroborating?.rewrites ?? [], ({ file, line }) =>
    file === context.path && shown.has(line) ? line : "elsewhere",
  );
  const divergence = report.words.divergences[record.id];
  const pass = report.words.passes[record.id];
  const passes = evidence.corroborating?.passes ?? [];
  const sites = (context.instantiated_from ?? []).map((site) => [
    code(site.function),
    ` at ${site.file}:${site.line}`,
  ]);
  return [
    source.length > 0 && sourceListing(source, new Set(context.lines), rewritesAt),
    rewriteNotes(rewritesAt.get("elsewhere")),
    facts([
      divergence && ["Operation", terminalText(divergence)],
      pass && [
        "Pass",
        scrolling(terminalText(pass)),
        culprit.pass_pairs?.map((pair) => [cite(recordsById.get(pair.record)), " "]),
      ],
      context.confirmed_by && [
        "Confirmed",
        "The sides agree when both are given the same results at the marked lines. ",
        cite(recordsById.get(context.confirmed_by)),
      ],
      ["Effect", culpritEffect(culprit), " ", cite(record)],
      culprit.callers?.length > 0 && ["It matters in", inWords(culprit.callers.map(code))],
      context.holds_inlined && [
        "Place",
        "This function, or code that is inlined into it: no pair tells them apart.",
      ],
      context.lines.length > 0 &&
        context.lines_searched === false && [
          "Lines",
          "Not searched: the marked ones were rewritten, and some of them may not matter.",
        ],
      context.lines_elsewhere?.length > 0 && [
        "Other lines",
        inWords(context.lines_elsewhere.map(({ file, line }) => `${file}:${line}`)),
      ],
      !culprit.pass && passes.length > 0 && ["Passes", inWords(passes)],
      sites.length > 0 && ["Called from", inWords(sites, 5)],
    ]),
  ];
}

function culpritsSection() {
  const heading = (culprit) => [
    h("b", code(culpritName(culprit))),
    " ",
    h("span.faint", culpritPlace(culprit)),
    " ",
    h("span.end", culpritLabel(culprit), " ", culpritBadge(culprit)),
  ];
  return (
    culprits().length > 0 &&
    section(
      "culprits",
      "Culprits",
      hint(
        "Largest effect first. ",
        culprits().some(({ lines }) => lines.length)
          ? "Marked lines are those that cause the difference. "
          : "No line is marked, as the search did not get down to lines. ",
        culprits().some(({ rewrites }) => rewrites?.length) &&
          "Rewrites show what the compiler did; they corroborate, and prove nothing.",
      ),
      culprits().map((culprit, i) =>
        foldable(heading(culprit), () => culpritBody(culprit), i < OPEN_CULPRITS),
      ),
    )
  );
}
