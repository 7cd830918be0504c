// The page of `bmoa explain`.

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
  const doubt =
    program.mechanism === "ambiguous"
      ? "several mechanisms act, but no single one makes a difference"
      : "no controlled pair supports a mechanism";
  return lines.length ? lines : [h("b", program.mechanism), `: ${doubt} `, cite(program)];
}

function placeOf(program) {
  const culprits = culpritRecords();
  const files = program.context.files ?? [];
  if (culprits.length === 0)
    return files.length > 0 && ["Where", inWords(files.map(code), 5), " ", cite(program)];
  const rest = culprits.length - OPEN_CULPRITS;
  return [
    "Where",
    culprits
      .slice(0, OPEN_CULPRITS)
      .map((record) =>
        h(
          "div",
          h("b", code(culpritName(record))),
          h("span.faint", ` ${culpritPlace(record)} `),
          outcomeBadge(record.outcome),
          " ",
          cite(record),
        ),
      ),
    rest > 0 && h("a", { href: "#culprits" }, `and ${count(rest)} more`),
    ...report.process_wide
      .filter((name) => report.answer.roles[name])
      .map((name) => h("div", `the whole process, for ${name}`)),
  ];
}

/** A NaN or an infinity matters more than any rounding, so it goes first. */
function leadingOutput(program, baseName) {
  const first = about("output").find((record) => !record.context.tolerated);
  const mismatch = report.answer.first_mismatch;
  const output = mismatch ?? first?.numerics;
  return (
    output && [
      mismatch ? "First mismatch" : "First to differ",
      h(
        "div",
        code(output.id),
        " ",
        outputVerdict(output),
        output.ulps > 0 && h("span.faint", ` ${measure(output.ulps)} ULP apart`),
        output.reason && h("span.faint", ` (${output.reason})`),
        " ",
        cite(mismatch ? program : first),
      ),
      valuesTable(output, baseName, "candidate"),
    ]
  );
}

const restored = (program) =>
  program.baseline === "across-compiler" ? "both sides agree" : "strict's outputs return";

function answerOfExplain(program, baseName) {
  const { compared, deviating, counts, tolerated = 0 } = program.numerics;
  const other = program.context.baseline;
  const against = other ? ["the baseline, ", code(other)] : "the strict build";
  const [fix] = about("fix");
  const notes = report.notes.map((note) => h("p.notice", note, " ", cite(program)));
  if (!report.answer.deviates)
    return [
      h("h1", "No deviation ", cite(program)),
      h("p", `${counted(compared, "output")} compared with `, against, "."),
      notes,
    ];
  const tally = { ...counts, tolerated, same: compared - deviating - tolerated };
  return [
    h(
      "h1",
      `${count(deviating)} of ${counted(compared, "output")} `,
      deviating === 1 ? "differs" : "differ",
      " from ",
      against,
      " ",
      cite(program),
    ),
    stackedBar(tally, Math.max(compared, deviating + tolerated)),
    legend(tally),
    notes,
    facts([
      ["Cause", causeOf(program)],
      placeOf(program),
      leadingOutput(program, baseName),
      fix && [
        "Fix",
        "Verified by a rebuild: ",
        restored(program),
        " with ",
        h("a", { href: "#fix" }, "these flags"),
        " ",
        cite(fix),
      ],
    ]),
  ];
}

function remedyOf({ context }) {
  const compiles = context.compile_flags ?? [];
  const files = context.only_files ?? [];
  return facts([
    ...compiles.map(({ compiler, flags }) => [
      "Compile",
      compiles.length > 1 && code(compiler),
      copyable(flags),
    ]),
    context.link_flags && ["Link", copyable(context.link_flags)],
    files.length > 0 && ["Only for", inWords(files.map(code))],
    context.policy && ["Policy", copyable(context.policy)],
    ...(context.edits ?? []).map((edit) => [
      edit.attribute ? "Attribute" : "Pragma",
      edit.attribute ? "Define " : "Start the body of ",
      code(edit.function),
      " with",
      copyable(edit.attribute ?? edit.pragmas.map((pragma) => `#pragma ${pragma}\n`).join("")),
    ]),
  ]);
}

function fixSection(program) {
  const [fix] = about("fix");
  const kept = fix?.context.speed?.kept;
  return (
    fix &&
    section(
      "fix",
      "Fix",
      h(
        "p",
        "Verified by a rebuild: ",
        restored(program),
        " with these flags added last",
        kept > 0 && `, at ${Math.round(100 * kept)}% of the candidate's speed`,
        ". ",
        cite(fix),
      ),
      remedyOf(fix),
      about("alternative").map((record) => [
        h("h3", "Or without the plugin, verified too ", cite(record)),
        remedyOf(record),
      ]),
    )
  );
}

const costInWords = (cost) =>
  cost && [
    "Cost",
    inWords(["compile", "link", "run"].map((noun) => counted(cost[`${noun}s`], noun))),
    ", besides what was cached",
  ];
const versionsOf = (compilers) => (compilers ?? []).map(({ version }) => h("div", version));

function setupOfExplain({ context }) {
  const tolerances = Object.entries(context.tolerance ?? {}).filter(([, limit]) => limit > 0);
  return section(
    "setup",
    "Setup",
    facts([
      ["Directory", code(context.directory)],
      context.run && ["Run", code(context.run)],
      context.launcher && ["Launcher", code(context.launcher)],
      ["Compiler", versionsOf(context.compilers)],
      [
        "Baseline",
        context.baseline
          ? versionsOf(context.baseline_compilers)
          : "strict: the same build with every mechanism off",
      ],
      [
        "Tolerance",
        tolerances.length
          ? inWords(tolerances.map(([kind, limit]) => `${limit} ${kind}`))
          : "none: one changed bit is a deviation",
      ],
      [
        "Repeats",
        about("repeats").map((record) => h("div", repeatsInWords(record), " ", cite(record))),
      ],
      costInWords(context.cost),
      ["BMOA", context.version],
    ]),
  );
}

function explainPage() {
  const [program] = about("program");
  const baseName = program.baseline === "across-compiler" ? "baseline" : "strict";
  return {
    command: program.context.arguments ?? ["explain"],
    answer: answerOfExplain(program, baseName),
    sections: [
      culpritsSection(),
      mechanismsSection(),
      outputsSection(program, baseName),
      fixSection(program),
      setupOfExplain(program),
    ],
  };
}

function repeatsInWords(record) {
  const { experiment } = record.context;
  if (experiment === "clock") return `a run of ${buildName(record)} with a jumping clock`;
  if (experiment === "marks") return `a marked build of ${buildName(record)}`;
  return `${record.numerics.runs} runs of ${buildName(record)}`;
}
