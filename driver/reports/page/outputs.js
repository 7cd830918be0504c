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
        "Errors are absolute, over all elements. Where some elements gain and others lose, " +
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
            title: "Differ",
            number: (array) => array.deviating,
            cell: (array) => `${count(array.deviating)} of ${count(array.elements)}`,
          },
          numberColumn(`RMS, ${baseName}`, error("strict", "rms")),
          numberColumn("RMS, candidate", error("candidate", "rms")),
          numberColumn(`Max, ${baseName}`, error("strict", "max")),
          numberColumn("Max, candidate", error("candidate", "max")),
          { title: "Worst element", cell: worst },
        ],
        arrays,
      ),
    ]
  );
}

function accuracySection(program, baseName) {
  const outputs = outputRecords(program.baseline, false);
  const figure = errorFigure(outputs, baseName, (record) => record.numerics.id);
  const reasons = groupBy(
    outputs.filter((record) => record.numerics.reason),
    (record) => record.numerics.reason,
  );
  const branch = program.numerics.shadow?.diverged;
  return section(
    "accuracy",
    "Accuracy",
    figure
      ? [cutNotice(outputs.length, program.numerics.deviating), figure]
      : h("p", "No output has an error to draw."),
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
    arraysTable(program, baseName),
  );
}

function outputsTable(records, baseName) {
  const field = (key) => (record) => record.numerics[key];
  const value =
    (side, other) =>
    ({ numerics }) =>
      digitsAgainst(valueOf(numerics, side), valueOf(numerics, other));
  const judged = records.some((record) => record.numerics.reference);
  return table(
    [
      textColumn("Output", field("id"), (record) => code(record.numerics.id)),
      outcomeColumn(
        (record) => record.outcome,
        (record) => outputVerdict(record.numerics),
      ),
      { title: baseName, cell: value("strict", "strict") },
      { title: "Candidate", cell: value("candidate", "strict") },
      numberColumn("ULPs", field("ulps")),
      judged && numberColumn(`Error, ${baseName}`, field("strict_error")),
      judged && numberColumn("Error, candidate", field("candidate_error")),
      evidenceColumn((record) => record),
    ],
    records,
  );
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
        outputsTable(deviating, baseName),
      ],
      tolerated.length > 0 && [
        h("h3", "Within the tolerance"),
        tolerated.length < program.numerics.tolerated &&
          hint(`The records list the first ${count(tolerated.length)}.`),
        outputsTable(tolerated, baseName),
      ],
      setAside.length > 0 && [
        h("h3", "Set aside"),
        hint("Experiments showed that these outputs change without any change in the arithmetic."),
        setAsideTable(setAside),
      ],
    )
  );
}
