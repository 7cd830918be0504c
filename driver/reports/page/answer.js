// The top of an explanation: whether it matters, the cause and the cure, and then their grounds.

const OPEN_OUTPUTS = 2;

/** Each sentence of the summary starts with a label and a colon. */
function labelled(sentence) {
  const colon = sentence.indexOf(": ");
  return [sentence[0].toUpperCase() + sentence.slice(1, colon), sentence.slice(colon + 2)];
}

/** A flag must not break at its hyphens. */
const withFlags = (text) =>
  text
    .split(/(?<= )(--[a-z-]+ [^\s,;]+|-[a-z][^\s,;]*)/)
    .map((part, i) => (i % 2 ? h("code.flag", part) : part));

function headline(program) {
  const { headline, severity, fix, side_fixes: sideFixes } = report.answer;
  const [[weight, matters], cause, cure] = ["matters", "cause", "cure"].map((key) =>
    labelled(headline[key]),
  );
  const link = (target, text) => [" ", h("a.screen", { href: target }, text)];
  return [
    h("h1", h("span.weight", { "data-tone": severity }, weight), ": ", matters, " ", cite(program)),
    h(
      "div.lead",
      facts([
        [...cause, culprits().length > 0 && link("#culprits", "See the source")],
        [cure[0], withFlags(cure[1]), (fix || sideFixes.length > 0) && link("#fix", "See the fix")],
      ]),
    ),
  ];
}

function failureFacts() {
  const { failure, changed_tests: tests = [] } = report.answer;
  const rest = failure?.line_count - failure?.lines.length;
  return [
    failure?.lines.length > 0 && [
      "The failure",
      h("pre", failure.lines.join("\n")),
      rest > 0 && hint(`Only the failing run prints these, and ${counted(rest, "more line")}.`),
    ],
    ...[...groupBy(tests, (test) => test.fails_in)].map(([side, own]) => [
      side === "baseline" ? "Now passing" : "Now failing",
      inWords(own.map(({ name }) => code(name))),
    ]),
  ];
}

function countsFact({ numerics }) {
  const { compared, deviating, counts, tolerated = 0 } = numerics;
  const tally = { ...counts, tolerated, same: compared - deviating - tolerated };
  return [
    "Outputs",
    h(
      "p.counts",
      `${count(deviating)} of ${counted(compared, "output")} `,
      `${deviating === 1 ? "differs" : "differ"} from ${report.words.against}`,
    ),
    stackedBar(tally, Math.max(compared, deviating + tolerated)),
    legend(tally),
  ];
}

function worstFact() {
  const { worst, failure } = report.answer;
  // A failing run's text and status are shown above, and it lacks what it did not get to.
  const followsFromFailure = ({ kind, mismatch }) =>
    failure && (kind === "status" || kind === "text" || mismatch === "missing");
  const shown = worst.filter((output) => !followsFromFailure(output));
  const entry = (output) =>
    h(
      "div.worst",
      [code(output.id), " ", outputVerdict(output), " "],
      output.ulps > 0 && h("span.faint", `${measure(output.ulps)} ULP apart `),
      output.reason && h("span.faint", `(${output.reason}) `),
      cite(about("output").find((record) => record.numerics.id === output.id)),
      valuesTable(output, report.words.base, "candidate"),
    );
  const rest = shown.slice(OPEN_OUTPUTS);
  return (
    shown.length > 0 && [
      // Without a severity, the summary has only the first output to differ.
      shown[0].severity ? "The worst" : "For example",
      shown.slice(0, OPEN_OUTPUTS).map(entry),
      rest.length > 0 && moreButton(`Show ${rest.length} more`, () => rest.map(entry)),
    ]
  );
}

function toleranceFact() {
  const { relative, absolute } = report.answer.suggested_tolerance ?? {};
  const written = (size) => (size < 1e-4 ? size.toExponential() : size);
  const options = [
    relative && `--rel-tolerance ${written(relative)}`,
    absolute && `--abs-tolerance ${written(absolute)}`,
  ].filter(Boolean);
  return options.length > 0 && ["To accept the noise", copyable(options.join(" "))];
}

const AMPLIFIER_KINDS = new Map([
  ["branch", "rounding can turn a comparison"],
  ["conversion", "rounding can give another integer"],
  ["nan", "rounding can give a NaN or an infinity"],
]);

function amplifiersFact() {
  const entry = ({ kind, output, inside, record, digits_lost: lost, ...place }) => {
    const [source] = recordsById.get(record).context.source ?? [];
    return h(
      "div.amplifier",
      [h("b", code(place.function)), h("span.faint", ` ${place.file}:${place.line}`), ": "],
      AMPLIFIER_KINDS.has(kind)
        ? [AMPLIFIER_KINDS.get(kind), ", which changes ", code(output)]
        : [`${kind} costs `, code(output), ` ${inDigits(lost)} digits`],
      inside && h("span.faint", " (inside ", code(inside), ")"),
      [" ", cite(recordsById.get(record))],
      source && h("pre", source.text.trim()),
    );
  };
  const { amplifiers = [] } = report.answer;
  return amplifiers.length > 0 && ["Where digits are lost", amplifiers.map(entry)];
}

function firstNanFact() {
  const [record] = about("first-nan");
  if (!record) return false;
  const { value, output, side, shown_by: shownBy, source, ...place } = record.context;
  return [
    value === "nan" ? "First NaN" : "First infinity",
    [
      [h("b", code(place.function)), h("span.faint", ` ${place.file}:${place.line}`)],
      `, on the ${side} side; it ${shownBy === "order" ? "was not followed to" : "reaches"} `,
      [code(output), " ", cite(record)],
      source[0] && h("pre", source[0].text.trim()),
    ],
  ];
}

function causeOf(program) {
  const lines = [...ROLES].flatMap(([role, words]) =>
    Object.keys(report.answer.roles)
      .filter((name) => report.answer.roles[name] === role)
      .map((name) =>
        h(
          "div",
          h("b", name),
          role !== "cause" && ` (${words})`,
          h("span.faint", `: ${report.mechanisms[name]} `),
          about("mechanism")
            .filter((record) => record.context.tested === name)
            .map(cite),
        ),
      ),
  );
  for (const name of report.answer.causes ?? [])
    lines.push(h("div", h("b", name), h("span.faint", `: ${report.words.causes[name]}`)));
  const doubt =
    program.mechanism === "ambiguous"
      ? "several mechanisms act, but no single one makes a difference"
      : "no controlled pair supports a mechanism";
  return lines.length ? lines : [h("b", program.mechanism), `: ${doubt} `, cite(program)];
}

function placeFact(program) {
  const files = program.context.files ?? [];
  if (culprits().length === 0)
    return files.length > 0 && ["In", inWords(files.map(code), 5), " ", cite(program)];
  const rest = culprits().length - OPEN_CULPRITS;
  const entry = (culprit) =>
    h("div", h("b", code(culpritName(culprit))), h("span.faint", ` ${culpritPlace(culprit)} `), [
      culpritBadge(culprit),
      " ",
      culpritSize(culprit),
      " ",
      cite(recordOf(culprit)),
    ]);
  return [
    "Culprits",
    culprits().slice(0, OPEN_CULPRITS).map(entry),
    rest > 0 && h("a", { href: "#culprits" }, `and ${count(rest)} more`),
    ...report.process_wide
      .filter((name) => report.answer.roles[name])
      .map((name) => h("div", `the whole process, for ${name}`)),
  ];
}

function answerOfExplain(program) {
  const notes = report.notes.map((note) => h("p.notice", note, " ", cite(program)));
  if (!report.answer.deviates)
    return [
      h("h1", "No deviation ", cite(program)),
      h("p", `${counted(report.answer.compared, "output")} compared with ${report.words.against}.`),
      notes,
    ];
  const wasSearched = report.answer.misses_goal;
  return [
    headline(program),
    facts([
      ...failureFacts(),
      countsFact(program),
      worstFact(),
      toleranceFact(),
      wasSearched && placeFact(program),
      wasSearched && ["How", causeOf(program)],
      firstNanFact(),
      amplifiersFact(),
    ]),
    notes,
  ];
}
