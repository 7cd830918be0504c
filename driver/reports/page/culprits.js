// Culprits: their source, and the map of functions by mechanisms.

const CONTEXT_LINES = 5;
const OPEN_CULPRITS = 3;

const ROLES = new Map([
  ["cause", "cause"],
  ["redundant", "sufficient alone"],
  ["joint", "joint cause"],
  ["enabler", "only an enabler"],
  ["none", "no effect"],
]);

const culpritRecords = () => report.answer.culprits.map(({ record }) => recordsById.get(record));
const culpritName = ({ context }) => context.function ?? context.file;

/** The records count a change that has no size, such as one of text, as 1. */
const largestChange = ({ numerics }) =>
  numerics.largest_relative === 1 ? null : numerics.largest_relative;

function culpritPlace({ context }) {
  const lines = context.lines ?? [];
  const shown = lines.slice(0, 4).join(", ") + (lines.length > 4 ? ", …" : "");
  return context.file + (shown && `:${shown}`);
}

function culpritLabel({ mechanism, context }) {
  if (mechanism !== "mixed" && mechanism !== "ambiguous") return mechanism;
  return [mechanism === "ambiguous" && "some of ", inWords(context.mechanisms ?? [])];
}

const rewriteNote = ({ pass, remark, before, after, mechanisms = [] }) =>
  h(
    "div.rewrite",
    h("b", pass),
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

function culpritBody(record) {
  const { context, numerics, evidence } = record;
  const source = context.source ?? [];
  const shown = new Set(source.map(({ line }) => line));
  const rewritesAt = groupBy(evidence.corroborating?.rewrites ?? [], ({ file, line }) =>
    file === context.path && shown.has(line) ? line : "elsewhere",
  );
  const passes = evidence.corroborating?.passes ?? [];
  const callers = (context.instantiated_from ?? []).map((site) => [
    code(site.function),
    ` at ${site.file}:${site.line}`,
  ]);
  return [
    source.length > 0 && sourceListing(source, new Set(context.lines), rewritesAt),
    rewriteNotes(rewritesAt.get("elsewhere")),
    facts([
      [
        "Effect",
        `On its own it changes ${count(numerics.deviating)} of `,
        counted(numerics.compared, "output"),
        largestChange(record) > 0 && `, by a relative ${measure(largestChange(record))} at most`,
        evidence.pair === "screen" && " (in the screening build)",
        " ",
        cite(record),
      ],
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
      passes.length > 0 && ["Passes", inWords(passes)],
      callers.length > 0 && ["Called from", inWords(callers, 5)],
    ]),
  ];
}

function culpritsSection() {
  const culprits = culpritRecords();
  const heading = (record) => [
    h("b", code(culpritName(record))),
    " ",
    h("span.faint", culpritPlace(record)),
    " ",
    h("span.end", culpritLabel(record), " ", outcomeBadge(record.outcome)),
  ];
  return (
    culprits.length > 0 &&
    section(
      "culprits",
      "Culprits",
      hint(
        "Largest effect first. ",
        culprits.some(({ context }) => context.lines.length)
          ? "Marked lines are those where the mechanism must go off. "
          : "No line is marked, as the search did not get down to lines. ",
        "Rewrites show what the compiler did; they corroborate, and prove nothing.",
      ),
      culprits.map((record, i) =>
        foldable(heading(record), () => culpritBody(record), i < OPEN_CULPRITS),
      ),
    )
  );
}

function functionMap() {
  const culprits = culpritRecords();
  const named = new Set(culprits.flatMap((record) => record.context.mechanisms ?? []));
  const cell = (mechanism) => (record) => {
    if (!record.context.mechanisms?.includes(mechanism)) return h("span.spot.faint", "·");
    const [sign, words] =
      record.mechanism === "ambiguous"
        ? ["?", "may act"]
        : report.answer.roles[mechanism] === "enabler"
          ? ["○", "enables"]
          : ["●", "acts"];
    const title = `${mechanism} ${words} in ${culpritName(record)}`;
    return h(
      "a.spot",
      { href: addressOf(record), "data-tone": record.outcome, title, "aria-label": title },
      sign,
    );
  };
  const columns = Object.keys(report.mechanisms)
    .filter(
      (name) =>
        named.has(name) || (report.answer.roles[name] && !report.process_wide.includes(name)),
    )
    .map((name) => ({ title: name, cell: cell(name) }));
  return (
    culprits.length > 0 && [
      h("h3", "Functions by mechanism"),
      hint(
        "● acts, ○ only enables another, ? one of several that were not told apart, " +
          "· not shown to act. The outcome is that of the function as a whole.",
      ),
      h(
        "div.map",
        table(
          [
            textColumn("Function", culpritName, (record) => code(culpritName(record))),
            ...columns,
            outcomeColumn((record) => record.outcome),
            numberColumn("Largest relative change", largestChange),
          ],
          culprits,
        ),
      ),
    ]
  );
}

function pairsTable() {
  const pairs = [...groupBy(about("mechanism"), (record) => record.context.tested)];
  const roleOf = ([, [record]]) => record.context.role;
  const rank = (pair) => [...ROLES.keys()].indexOf(roleOf(pair));
  const effect =
    (direction) =>
    ([, records]) => {
      const record = records.find(({ context }) => context.direction === direction);
      const changed = record?.numerics.deviating;
      return !record
        ? "–"
        : [
            changed ? `changes ${count(changed)}` : h("span.faint", "changes none"),
            " ",
            cite(record),
          ];
    };
  const column = (direction, title) =>
    about("mechanism").some(({ context }) => context.direction === direction) && {
      title,
      cell: effect(direction),
    };
  return (
    pairs.length > 0 && [
      h("h3", "Controlled pairs"),
      hint("How many outputs change, beyond any tolerance, when only one mechanism is switched."),
      table(
        [
          {
            title: "Mechanism",
            cell: ([name]) => h("span", { title: report.mechanisms[name] }, name),
          },
          column("removed", "Removed from the candidate"),
          column("added", "Added to strict"),
          {
            title: "Role",
            cell: (pair) =>
              h(roleOf(pair) === "none" ? "span.faint" : "b", ROLES.get(roleOf(pair))),
          },
        ],
        pairs.sort((a, b) => rank(a) - rank(b)),
      ),
    ]
  );
}

function mechanismsSection() {
  const parts = [functionMap(), pairsTable()];
  return parts.some(Boolean) && section("mechanisms", "Mechanisms", parts);
}
