// The page of `bmoa explain`.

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

function fixSection() {
  const [fix] = about("fix");
  const kept = fix?.context.speed?.kept;
  const { fixed, fixed_result: result, sides } = report.words;
  const parts = [
    fix && [
      h(
        "p",
        `Verified by a rebuild: ${fixed} with these flags added last`,
        kept > 0 && `, at ${Math.round(100 * kept)}% of the candidate's speed`,
        result && `; ${result}`,
        ". ",
        cite(fix),
      ),
      remedyOf(fix),
    ],
    ...about("alternative").map((record) => [
      h("h3", "Or without the plugin, verified too ", cite(record)),
      remedyOf(record),
    ]),
    ...about("side-fix").map((record) => [
      h("h3", `For the ${sides[record.context.side]} side `, cite(record)),
      h("p", "Verified by a rebuild: it gives its strict outputs with these flags added last."),
      remedyOf(record),
    ]),
  ];
  return parts.some(Boolean) && section("fix", "Fix", parts);
}

const GOALS = new Map([
  ["bits", "whatever changes a result"],
  ["pass", "whatever changes the exit status"],
  ["accuracy", "whatever costs digits"],
]);

const costInWords = (cost) =>
  cost && [
    "Cost",
    inWords(["compile", "link", "run"].map((noun) => counted(cost[`${noun}s`], noun))),
    ", besides what was cached",
  ];
const versionsOf = (compilers) => (compilers ?? []).map(({ version }) => h("div", version));

function setupOfExplain({ context }) {
  const { goal, baseline } = report.answer;
  const tolerances = Object.entries(context.tolerance ?? {}).filter(([, limit]) => limit > 0);
  return section(
    "setup",
    "Setup",
    facts([
      ["Goal", code(goal), `: ${GOALS.get(goal)}`],
      ["Directory", code(context.directory)],
      context.run && ["Run", code(context.run)],
      context.launcher && ["Launcher", code(context.launcher)],
      ["Compiler", versionsOf(context.compilers)],
      [
        "Baseline",
        baseline === "across-compiler"
          ? [report.words.against, versionsOf(context.baseline_compilers)]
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
  return {
    command: program.context.arguments ?? ["explain"],
    answer: answerOfExplain(program),
    sections: [
      culpritsSection(),
      mechanismsSection(),
      outputsSection(program, report.words.base),
      fixSection(),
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
