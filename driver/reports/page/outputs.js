// The outputs of an explanation: their errors, their arrays, and the list of them.

const outputRecords = (baseline, tolerated) =>
  about("output").filter(
    (record) => record.baseline === baseline && Boolean(record.context.tolerated) === tolerated,
  );

function cutNotice(listed, total) {
  return (
    listed < total &&
    h(
      "p.notice",
      `The records list the first ${count(listed)} of the ${count(total)} outputs that differ. ` +
        "The totals in the answer and the summaries of arrays cover all of them.",
    )
  );
}

function arraysTable(program, baseName) {
  const error = (side, norm) => (array) => array[`${side}_error`]?.[norm];
  const worst = ({ worst: [output] = [] }) => output && code(output.id);
  const arrays = program.numerics.arrays ?? [];
  return (
    arrays.length > 0 && [
      h("h3", "Arrays ", cite(program)),
      hint(
        "These errors are absolute, and cover all elements. Where some elements gain and others lose, " +
          "the RMS error decides the outcome.",
      ),
      table(
        [
          textColumn(
            "Array",
            (array) => array.id,
            (array) => code(array.id),
          ),
          outcomeColumn((array) => array.outcome),
          {
            ...numberColumn("Differ", (array) => array.deviating),
            cell: (array) => `${count(array.deviating)} of ${count(array.elements)}`,
          },
          numberColumn(`RMS error, ${baseName}`, error("strict", "rms")),
          numberColumn("RMS error, candidate", error("candidate", "rms")),
          numberColumn(`Largest error, ${baseName}`, error("strict", "max")),
          numberColumn("Largest error, candidate", error("candidate", "max")),
          { title: "Furthest element", cell: worst },
        ],
        arrays,
      ),
    ]
  );
}

function verdictNotes(program, outputs) {
  const reasons = groupBy(
    outputs.filter((record) => record.numerics.reason),
    (record) => record.numerics.reason,
  );
  const branch = program.numerics.shadow?.diverged;
  return [
    [...reasons]
      .slice(0, 10)
      .map(([reason, records]) =>
        h(
          "p",
          `No verdict on ${counted(records.length, "listed output")}: ${reason}. `,
          cite(records[0]),
        ),
      ),
    branch &&
      h(
        "p",
        "The reference first takes another branch than the program in ",
        code(branch.function),
        ` at ${below(program.context.directory, branch.file)}:${branch.line}. `,
        cite(program),
      ),
  ];
}

function outputColumns(baseName) {
  const field = (key) => (record) => record.numerics[key];
  const digits = (side) => (record) => correctDigits(record.numerics, side);
  const [base, changed] = [digits("strict"), digits("candidate")];
  const lost = (record) =>
    base(record) === null || changed(record) === null
      ? null
      : inDigits(base(record)) - inDigits(changed(record));
  const digitsColumn = (name, of) => ({
    ...numberColumn(`Correct digits, ${name}`, of, inDigits),
    descends: false,
  });
  const valueColumn = (title, side, other) => ({
    title,
    cell: ({ numerics }) => valueAgainst(numerics, side, other),
  });
  return [
    textColumn("Output", field("id"), (record) => code(record.numerics.id)),
    outcomeColumn(
      (record) => record.outcome,
      (record) => outputVerdict(record.numerics),
    ),
    numberColumn("Digits lost", lost, inDigits),
    digitsColumn(baseName, base),
    digitsColumn("candidate", changed),
    numberColumn("ULPs apart", field("ulps")),
    valueColumn(baseName, "strict", "candidate"),
    valueColumn("Candidate", "candidate", "strict"),
    evidenceColumn((record) => record),
  ];
}

/** The figure and the table, each of which marks what is chosen in the other. */
function deviatingOutputs(records, baseName) {
  const list = new Table(outputColumns(baseName), records, (record) =>
    drawn ? drawn.choose(record) : list.mark(record),
  );
  const nameOf = (record) => record.numerics.id;
  const drawn = digitsFigure(records, baseName, nameOf, (record) => list.mark(record));
  const worst = records.find((record) => nameOf(record) === report.answer.worst[0]?.id);
  if (worst && report.answer.worst[0].severity) drawn?.choose(worst);
  return [drawn?.element, list.element];
}

const SET_ASIDE_REASONS = new Map([
  ["varies", "It varies from run to run, and the builds are no further apart."],
  ["spread", "It varies, but counts: the builds are far further apart."],
  ["clock", "It follows the clock, and the builds agree on it."],
  ["build", "It repeats what the build says about itself."],
]);

function setAsideTable(outputs) {
  const holders = new Map(
    about("repeats").flatMap((record) =>
      [...(record.numerics.unstable ?? []), ...(record.numerics.set_aside ?? [])].map((output) => [
        output.id,
        record,
      ]),
    ),
  );
  return table(
    [
      textColumn(
        "Output",
        (output) => output.id,
        (output) => code(output.id),
      ),
      { title: "Reason", cell: (output) => SET_ASIDE_REASONS.get(output.reason) ?? "" },
      { title: "One run", cell: (output) => code(output.first ?? "(none)") },
      { title: "Another", cell: (output) => code(output.second ?? "(none)") },
      evidenceColumn((output) => holders.get(output.id)),
    ],
    outputs,
  );
}

function outputsSection(program, baseName) {
  const deviating = outputRecords(program.baseline, false);
  const tolerated = outputRecords(program.baseline, true);
  const setAside = report.answer.set_aside;
  return (
    deviating.length + tolerated.length + setAside.length > 0 &&
    section(
      "outputs",
      "Outputs",
      deviating.length > 0 && [
        cutNotice(deviating.length, program.numerics.deviating),
        deviatingOutputs(deviating, baseName),
        verdictNotes(program, deviating),
        arraysTable(program, baseName),
      ],
      tolerated.length > 0 && [
        h("h3", "Within the tolerance"),
        tolerated.length < program.numerics.tolerated &&
          hint(`The records list the first ${count(tolerated.length)}.`),
        table(outputColumns(baseName), tolerated),
      ],
      setAside.length > 0 && [
        h("h3", "Set aside"),
        hint("Experiments showed that these outputs change without any change in the arithmetic."),
        setAsideTable(setAside),
      ],
    )
  );
}
