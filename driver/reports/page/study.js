// The page of `bmoa matrix`.

const keyOf = (...parts) => JSON.stringify(parts);
const instanceKey = ({ configuration, kernel, case: sample }, compiler) =>
  keyOf(configuration, kernel, sample, compiler);
const withSame = (tally) => ({ ...tally, same: tally.rows - tally.nonzero });

/** A function from a combination to its records about `subject`, one for each compiler. */
function recordFinder(subject) {
  const found = groupBy(about(subject), ({ context }) => instanceKey(context, context.compiler));
  return (row) => row.compilers.flatMap((compiler) => found.get(instanceKey(row, compiler)) ?? []);
}

function answerOfStudy(findings) {
  const { distinct, raw } = findings.ablations;
  const { checks } = findings;
  const measured = findings.configurations.filter(({ empty }) => !empty);
  const acting = measured.filter(({ nonzero }) => nonzero).sort((a, b) => b.nonzero - a.nonzero);
  const idle = measured.filter(({ nonzero }) => !nonzero);
  const linked = (href, ...parts) => h("a", { href }, parts);
  return [
    distinct.rows === 0
      ? h("h1", "The study has no controlled pair")
      : h(
          "h1",
          `${count(distinct.nonzero)} of ${counted(distinct.rows, "combination")} `,
          distinct.nonzero === 1 ? "changes its result" : "change their result",
        ),
    stackedBar(withSame(distinct), distinct.rows),
    legend(withSame(distinct)),
    !findings.shadow_compiler &&
      h("p.notice", "Outcomes are unknown: the references need a clang that takes the plugin."),
    facts([
      [
        "Study",
        inWords(findings.compilers.map(({ name }) => name)),
        ` on ${findings.target}, in ${findings.type}. A combination is a kernel, an input and a ` +
          `configuration; it counts once where compilers agree. `,
        `${counted(raw.rows, "controlled pair")} ran in all.`,
      ],
      acting.length > 0 && [
        "Changes under",
        inWords(
          acting.map((each) => [
            linked("#deviations", each.configuration),
            ` (${each.nonzero} of ${each.rows})`,
          ]),
        ),
      ],
      idle.length > 0 && ["None under", inWords(idle.map(({ configuration }) => configuration))],
      findings.cross_compiler_pairs > 0 && [
        "Compilers",
        linked(
          "#checks",
          "differ in ",
          `${count(checks.cross_compiler_deviations)} of ${counted(findings.cross_compiler_pairs, "pair")}`,
        ),
      ],
      [
        "Repeats",
        linked(
          "#checks",
          `vary in ${count(checks.varying_instances)} of ${counted(findings.instances, "instance")}`,
        ),
      ],
    ]),
  ];
}

function barsFigure(configurations, showPairs) {
  const longest = Math.max(...configurations.map(({ rows }) => rows));
  return h(
    "div.bars",
    configurations.map((each) => [
      h("button.link", { click: () => showPairs(each.configuration) }, each.configuration),
      each.empty
        ? h("span.faint", `empty: ${each.empty}`)
        : stackedBar(withSame(each), longest, true),
    ]),
  );
}

function heatMap(configurations, showPairs) {
  const inputs = Object.keys(configurations[0].by_input);
  const most = Math.max(1, ...configurations.flatMap((each) => Object.values(each.by_input)));
  const tried = new Set(
    about("ablation").map(({ context }) => keyOf(context.configuration, context.input)),
  );
  const cell = ({ configuration, by_input: deviations, empty }, input) => {
    if (empty || !tried.has(keyOf(configuration, input))) return h("td.faint", "–");
    const share = deviations[input] / most;
    const button = h(share > 0.55 ? "button.hot" : "button", count(deviations[input]), {
      title: `${configuration} on ${input}`,
      click: () => showPairs(configuration, input),
    });
    button.style.setProperty("--share", `${100 * share}%`);
    return h("td", button);
  };
  return scrolling(
    h(
      "table.heat",
      h(
        "tr",
        h("td"),
        inputs.map((input) => h("th", { scope: "col" }, input)),
      ),
      configurations.map((each) =>
        h(
          "tr",
          h("th", { scope: "row" }, each.configuration),
          inputs.map((input) => cell(each, input)),
        ),
      ),
    ),
  );
}

function pairsBehind(configuration, input) {
  const field = (key) => (record) => record.context[key];
  const records = about("ablation").filter(
    ({ context }) => context.configuration === configuration && (!input || context.input === input),
  );
  return [
    h("h3", `The pairs behind ${configuration}`, input && ` on ${input}`),
    table(
      [
        textColumn("Kernel", field("kernel")),
        textColumn("Input.seed", field("case")),
        textColumn("Compiler", field("compiler")),
        textColumn("Against", field("pair")),
        outcomeColumn(shownOutcome),
        numberColumn("ULPs", (record) => record.numerics.ulps),
        evidenceColumn((record) => record),
      ],
      records,
    ),
  ];
}

function figuresSection({ configurations, ablations }) {
  const pairs = h("div", view.pairs && pairsBehind(...view.pairs));
  const showPairs = (...choice) => {
    remember({ pairs: choice });
    refill(pairs, pairsBehind(...choice)).scrollIntoView({ block: "nearest" });
  };
  return (
    configurations.length > 0 &&
    section(
      "outcomes",
      "Outcomes",
      hint(
        "Each configuration against its controlled pair. Choose a name or a cell to list the records behind it.",
      ),
      h(
        "div.figures",
        h(
          "figure",
          h("h3", "Combinations by configuration"),
          barsFigure(configurations, showPairs),
          legend(withSame(ablations.distinct)),
        ),
        h("figure", h("h3", "Deviations by input family"), heatMap(configurations, showPairs)),
      ),
      pairs,
    )
  );
}

function deviationsSection(findings) {
  const rows = findings.configurations.flatMap(({ deviations }) => deviations);
  const [ablationsOf, finerOf] = [recordFinder("ablation"), recordFinder("finer")];
  const field = (key) => (row) => row[key];
  const causes = (row) =>
    Object.entries(row.finer_causes).map(([words, compilers]) =>
      h(
        "div.wrapping",
        words,
        compilers.length < findings.compilers.length &&
          h("span.faint", ` (${compilers.join(", ")})`),
        h("div", finerOf({ ...row, compilers }).map(cite)),
      ),
    );
  return (
    rows.length > 0 &&
    section(
      "deviations",
      "Deviations",
      hint(
        "Largest first within each configuration. Flags switch several things at once; the " +
          "plugin switches one mechanism at a time.",
      ),
      table(
        [
          textColumn("Configuration", field("configuration")),
          textColumn("Kernel", field("kernel")),
          textColumn("Input.seed", field("case")),
          outcomeColumn(field("outcome"), outputVerdict),
          numberColumn("ULPs", field("ulps")),
          textColumn("By flags", field("mechanism"), (row) => [
            h("div", row.mechanism),
            ablationsOf(row).map(cite),
          ]),
          textColumn("By the plugin", (row) => Object.keys(row.finer_causes).join(" "), causes),
        ],
        rows,
      ),
    )
  );
}

function studyAccuracySection() {
  const deviating = about("instance").filter((record) => record.numerics.deviating);
  const figure = digitsFigure(deviating, "strict", (record) => comparisonOf(record)[0]);
  return figure && section("accuracy", "Accuracy", figure.element);
}

function checksSection(findings) {
  const { checks, cross_compiler_differences: differences, unstable } = findings;
  const { wide, stable, assembly_files: listings } = checks;
  const lines = [
    [
      "The wide reference agrees with MPFR on the outcome",
      wide.agree,
      wide.instances,
      "reference-outcomes",
    ],
    [
      "The stable algorithm disagrees with MPFR",
      stable.instances - stable.agree,
      stable.instances,
      "reference-outcomes",
    ],
    [
      "The stable algorithm reverses the verdict",
      stable.reversed,
      stable.instances,
      "reference-outcomes",
    ],
    ["Repeated runs vary", checks.varying_instances, findings.instances, "reproducibility"],
    [
      "Compilers differ",
      checks.cross_compiler_deviations,
      findings.cross_compiler_pairs,
      "cross-compiler",
    ],
    ["Assembly has FMA", checks.with_fma, listings, "assembly"],
    ["Assembly has vector arithmetic", checks.with_vector, listings, "assembly"],
    ["Assembly has reciprocal estimates", checks.with_reciprocal_estimate, listings, "assembly"],
  ];
  const listed = (title, rows, columns) =>
    rows.length > 0 && [
      h("h3", title),
      table(
        [
          ...Object.entries({
            Kernel: "kernel",
            "Input.seed": "case",
            Configuration: "configuration",
            ...columns,
          }).map(([name, key]) => textColumn(name, (row) => row[key])),
          evidenceColumn((row) => recordsById.get(row.record)),
        ],
        rows,
      ),
    ];
  return section(
    "checks",
    "Checks",
    table(
      [
        { title: "Check", cell: ([words]) => words },
        { title: "Count", cell: ([, number, of]) => `${count(number)} of ${count(of)}` },
        { title: "Evidence", cell: ([, , , name]) => inFolder(`tables/${name}.csv`) },
      ],
      lines.filter(([, , of]) => of > 0),
    ),
    listed("Differences between compilers", differences, {
      From: "base_compiler",
      "Its result": "base",
      To: "compiler",
      Result: "value",
      Outcome: "outcome",
    }),
    listed("Results that vary between runs", unstable, {
      Compiler: "compiler",
      "One run": "first",
      Another: "second",
    }),
  );
}

function setupOfStudy(study, findings) {
  return section(
    "setup",
    "Setup",
    facts([
      ["Compilers", versionsOf(study.compilers)],
      ["Kernels", inWords(study.kernels.map(({ name }) => name))],
      [
        "Flags",
        study.configurations.map(({ name, flags }) =>
          h("div", `${name}: `, code(commandLine(flags))),
        ),
      ],
      [
        "Size",
        inWords([
          counted(findings.instances, "instance"),
          counted(findings.executions, "execution"),
        ]),
      ],
      costInWords(study.cost),
      ["BMOA", study.version],
    ]),
  );
}

function studyPage() {
  const findings = report.answer;
  const { study } = report.records[0].context;
  return {
    command: study.arguments ?? ["matrix"],
    answer: answerOfStudy(findings),
    sections: [
      figuresSection(findings),
      deviationsSection(findings),
      studyAccuracySection(),
      checksSection(findings),
      setupOfStudy(study, findings),
    ],
  };
}
