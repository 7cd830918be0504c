// The page of `bmoa snapshot check`.

const OPEN_FINDINGS = 5;

const FINDING_KINDS = new Map([
  ["drift", "drifted"],
  ["new", "has no snapshot"],
  ["removed", "is gone"],
  ["ignored-pragma", "is fused against its pragma"],
  ["twin", "does not agree with its twin"],
  ["harmless", "changed, with the same results"],
]);

const severityOf = ({ context }) =>
  context.blocking ? "blocking" : context.kind === "harmless" ? "harmless" : "advisory";

const severityBadge = ({ context }) =>
  badge(context.blocking ? "degradation" : "neutral", severityOf({ context }));

const hasDetails = ({ context }) => !["new", "removed", "harmless"].includes(context.kind);

/** Then a finding names every mechanism that they allow or forbid, whether it acted or not. */
const settingsChanged = ({ evidence }) => evidence.settings?.length > 0;

function mechanismsOf(record) {
  const names = record.context.mechanisms?.join(", ");
  if (!hasDetails(record)) return "–";
  return !names ? "unknown" : settingsChanged(record) ? `possibly ${names}` : names;
}

function diffListing(diff) {
  const tones = { "-": "degradation", "+": "improvement" };
  return scrolling(
    h(
      "div.source.diff",
      diff
        .trimEnd()
        .split("\n")
        .map((line) => h("div", { "data-tone": tones[line[0]] }, line)),
    ),
  );
}

function witnessFacts({ context, evidence: { witness } }) {
  if (!witness) return [context.unconfirmed && ["Unconfirmed", context.unconfirmed]];
  const [before, after] = context.twin ? [context.twin, context.function] : ["snapshot", "now"];
  return [
    [
      "Input",
      Object.entries(witness.input ?? {}).map(([name, text]) => h("div", code(`${name} = ${text}`))),
    ],
    [
      "Results",
      witness.place && h("div", code(witness.place)),
      h("div", `${before}: `, code(witness.ref)),
      h("div", `${after}: `, code(witness.cur)),
    ],
  ];
}

function findingBody(record) {
  const { context, evidence } = record;
  const change = (name, { ref, cur }) =>
    h("div", `${name}: `, code(ref ?? "none"), " → ", code(cur ?? "none"));
  const counts = Object.entries(evidence.counts ?? {}).filter(
    ([, { ref, cur }]) => (ref ?? 0) !== (cur ?? 0),
  );
  const places = [...groupBy(context.lines ?? [], ({ file }) => file)].map(([file, sites]) =>
    h("div", `${below(context.root, file)}:${sites.map(({ line }) => line).join(", ")}`),
  );
  return [
    facts([
      context.mechanisms?.length > 0 && [
        settingsChanged(record) ? "Possible causes" : "Mechanism",
        settingsChanged(record) &&
          h(
            "div",
            "The settings changed what the compiler may do. Not all of it need have happened: the counts and the dataflow below show what did.",
          ),
        context.mechanisms.map((name) =>
          h("div", h("b", name), h("span.faint", `: ${report.mechanisms[name]}`)),
        ),
      ],
      places.length > 0 && ["Lines", places],
      ...witnessFacts(record),
      counts.length > 0 && !context.twin && ["Counts", counts.map(([name, values]) => change(name, values))],
      evidence.settings?.length > 0 && [
        "Settings",
        evidence.settings.map((setting) => change(setting.name, setting)),
      ],
      ["Evidence", cite(record)],
    ]),
    evidence.diff && diffListing(evidence.diff),
  ];
}

function gatePage() {
  const [gate] = about("gate");
  const findings = about("snapshot").toSorted((a, b) => b.context.blocking - a.context.blocking);
  const advisory = findings.filter((record) => severityOf(record) === "advisory").length;
  const blocking = findings.filter((record) => record.context.blocking).length;
  const detailed = findings.filter(hasDetails);
  const functions = counted(gate.context.functions, "function");
  const heading = (record) => [
    h("b", code(record.context.function)),
    ` ${FINDING_KINDS.get(record.context.kind)} `,
    h("span.faint", record.context.source),
    " ",
    h("span.end", severityBadge(record)),
  ];
  const field = (key) => (record) => record.context[key];
  return {
    command: ["snapshot", "check"],
    answer:
      findings.length === 0
        ? h("h1", `No drift in ${functions} `, cite(gate))
        : [
            h(
              "h1",
              `${count(blocking)} blocking and `,
              `${counted(advisory, "advisory finding")} in ${functions} `,
              cite(gate),
            ),
            h(
              "p",
              "The check compares code and bits, so it cannot say whether accuracy changed: ",
              code("bmoa explain"),
              " can. ",
              code("bmoa snapshot update"),
              " accepts the changes.",
            ),
            table(
              [
                textColumn("Function", field("function"), (record) =>
                  code(record.context.function),
                ),
                textColumn("Finding", (record) => FINDING_KINDS.get(record.context.kind)),
                textColumn("Mechanism", mechanismsOf, (record) =>
                  h("div.wrapping", mechanismsOf(record)),
                ),
                textColumn("Source", field("source")),
                textColumn(
                  "Severity",
                  severityOf,
                  severityBadge,
                ),
                evidenceColumn((record) => record),
              ],
              findings,
            ),
          ],
    sections: [
      detailed.length > 0 &&
        section(
          "findings",
          "What changed",
          detailed.map((record, i) =>
            foldable(heading(record), () => findingBody(record), i < OPEN_FINDINGS),
          ),
        ),
    ],
  };
}
