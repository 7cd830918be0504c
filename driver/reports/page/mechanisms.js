// Which mechanism acts in which function, and the controlled pairs that show it.

const ROLES = new Map([
  ["cause", "cause"],
  ["redundant", "sufficient alone"],
  ["joint", "joint cause"],
  ["enabler", "only an enabler"],
  ["none", "no effect"],
]);

function functionMap() {
  const switched = culprits().filter(({ mechanisms = [] }) =>
    mechanisms.some((name) => name in report.mechanisms),
  );
  const named = new Set(switched.flatMap(({ mechanisms = [] }) => mechanisms));
  const cell = (mechanism) => (culprit) => {
    if (!culprit.mechanisms?.includes(mechanism)) return h("span.spot.faint", "·");
    const [sign, words] =
      culprit.mechanism === "ambiguous"
        ? ["?", "may act"]
        : report.answer.roles[mechanism] === "enabler"
          ? ["○", "enables"]
          : ["●", "acts"];
    const title = `${mechanism} ${words} in ${culpritName(culprit)}`;
    const [tone] = culpritVerdict(culprit);
    return h(
      "a.spot",
      { href: addressOf(recordOf(culprit)), "data-tone": tone, title, "aria-label": title },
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
    switched.length > 0 && [
      h("h3", "Functions by mechanism"),
      hint(
        "● acts, ○ only enables another, ? one of several that were not told apart, " +
          "· not shown to act. The outcome is that of the function as a whole.",
      ),
      h(
        "div.map",
        table(
          [
            textColumn("Function", culpritName, (culprit) => code(culpritName(culprit))),
            textColumn("Outcome", (culprit) => culpritVerdict(culprit)[1], culpritBadge),
            switched.some(culpritSize) && {
              title: "Effect",
              cell: (culprit) => h("div.wrapping", culpritSize(culprit)),
            },
            ...columns,
          ],
          switched,
        ),
      ),
    ]
  );
}

function pairsTable() {
  const pairs = [...groupBy(about("mechanism"), (record) => record.context.tested)];
  const roleOf = ([, [record]]) => record.context.role;
  const rank = (pair) => [...ROLES.keys()].indexOf(roleOf(pair));
  const change = (record) =>
    h(
      "div",
      record.numerics.deviating
        ? `changes ${count(record.numerics.deviating)} `
        : h("span.faint", "changes none "),
      cite(record),
    );
  const effect =
    (direction) =>
    ([, records]) => {
      const own = records.filter(({ context }) => context.direction === direction);
      return own.length > 0 ? own.map(change) : "–";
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
          column("removed", "Removed from the build"),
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
