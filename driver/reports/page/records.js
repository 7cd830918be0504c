// The records: links to them, the panel that shows one, and the list of all.

/** What driver/reports/html.c embeds: kind, answer, words, notes, mechanisms, folder and records. */
let report;
let recordsById;
let recordsBySubject;

/** Gives back to the records of outputs the parts that html.c left out as repeats. */
function indexRecords() {
  recordsById = new Map();
  report.records.forEach((record, i) => {
    record.numerics ??= report.records[i - 1].numerics;
    record.evidence ??= report.records[i - 1].evidence;
    recordsById.set(record.id, record);
  });
  recordsBySubject = groupBy(report.records, (record) => record.context.subject);
}

const about = (subject) => recordsBySubject.get(subject) ?? [];
const addressOf = (record) => `#record=${encodeURIComponent(record.id)}`;
const cite = (record) =>
  record && h("a.cite", { href: addressOf(record), title: "Show the evidence" }, record.id);
const evidenceColumn = (recordsOf) => ({
  title: "Evidence",
  cell: (row) => [recordsOf(row)].flat().map(cite),
});

const inFolder = (path, text = path) => h("a", { href: report.folder + path }, text);
const isEvidence = (value) => typeof value === "string" && /^evidence\/\w[\w.-]*$/.test(value);

/** Every file that `value` cites, as [the keys that lead to it, its path]. */
function citedFiles(value, keys = []) {
  if (isEvidence(value)) return [[keys, value]];
  if (value === null || typeof value !== "object") return [];
  const keyOf = (key) =>
    !Array.isArray(value)
      ? key
      : value[key]?.kind
        ? [value[key].kind, value[key].bits, value[key].check].filter(Boolean).join(" ")
        : Number(key) + 1;
  return Object.entries(value).flatMap(([key, part]) => citedFiles(part, [...keys, keyOf(key)]));
}

function filesOf(record, base, changed) {
  const names = { run: "run folder", variant: "build recipe" };
  const owners = new Map(
    Object.entries({ base, changed, references: "reference", repeats: "run" }),
  );
  const link = ([keys, path]) => [
    keys.at(-1) === "run" && ["stdout", "stderr"].map((name) => inFolder(`${path}/${name}`, name)),
    inFolder(path, names[keys.at(-1)] ?? path.replace(/^evidence\/|-[0-9a-f]{32}/g, "")),
  ];
  const owner = ([keys]) =>
    [owners.get(keys[0]) ?? keys[0].replaceAll("_", " "), ...keys.slice(1, -1)].join(" ");
  return [...groupBy(citedFiles(record.evidence), owner)].map(([label, files]) => [
    label,
    h("span.links", files.map(link)),
  ]);
}

const buildName = ({ context }) =>
  context.build === "baseline" && report.answer.baseline === "strict-fp"
    ? "the strict build"
    : `the ${context.build}`;

const LEGS = {
  baseline: ["the baseline against its strict build", "strict", "baseline"],
  middle: ["the strict builds of the two sides", "baseline", "candidate"],
  candidate: ["the candidate against its strict build", "strict", "candidate"],
};

/** What a record compares, and the names of its two sides. */
function comparisonOf({ baseline, context }) {
  const base = baseline === "across-compiler" ? "baseline" : "strict";
  const instance = `${context.kernel} on ${context.case}, ${context.configuration}, ${context.compiler}`;
  const setting = context.direction === "added" ? "strict" : "as built";
  const pair = [`${context.tested} on against off, all else ${setting}`, "off", "on"];
  const comparisons = {
    program: ["the whole program", base, "candidate"],
    output: ["one output", base, "candidate"],
    repeats: [`repeated runs of ${context.kernel ? instance : buildName({ context })}`],
    mechanism: pair,
    culprit: [`${context.function ?? context.file} as the only culprit left on`, "off", "on"],
    control: ["the candidate, rebuilt with nothing switched", "candidate", "rebuilt"],
    leftover: context.leg ? LEGS.middle : ["the build with every mechanism off", base, "all off"],
    leg: LEGS[context.leg] ?? ["a part of the comparison"],
    replay: ["the strict builds, with results replayed", "baseline", "candidate"],
    amplifier: [`where digits are lost in ${context.function}`, base, "candidate"],
    "side-fix": [`a rebuild of the ${context.side} with its fix`, "strict", "fixed"],
    fix: ["a rebuild with the fix", base, "fixed"],
    alternative: ["a rebuild with another fix", base, "fixed"],
    instance: [instance, base, context.configuration],
    reference: [`${instance}, by the ${context.reference} reference`, base, context.configuration],
    ablation: [instance, context.pair, context.configuration],
    compilers: [instance, context.base_compiler, context.compiler],
    finer: [`${instance}, taken apart`, base, context.configuration],
    "finer-pair": [`${instance}: ${pair[0]}`, "off", "on"],
    snapshot: [`${context.function} against its snapshot`],
    gate: ["the whole check"],
  };
  return Object.hasOwn(comparisons, context.subject)
    ? comparisons[context.subject]
    : [context.subject];
}

/** In the records, `neutral` also stands for no difference at all. */
function shownOutcome({ outcome, numerics }) {
  const differences = numerics.unstable?.length ?? numerics.deviating + numerics.tolerated;
  return outcome === "neutral" && differences === 0 ? "same" : outcome;
}

/** An outcome is that of the changed side, which in a pair is the one with the mechanism. */
function outcomeInWords(record) {
  const outcome = shownOutcome(record);
  const { tested } = record.context;
  const compares = tested && (outcome === "degradation" || outcome === "improvement");
  return [outcomeBadge(outcome), compares && ` with ${tested} than without`];
}

function machineCode(record) {
  const change =
    (kind) =>
    ([, { base, changed }]) =>
      `${base?.[kind] ?? "–"} → ${changed[kind]}`;
  const rows = Object.entries(record.evidence.machine_code ?? {});
  return (
    rows.length > 0 && [
      h("h3", "Instructions in the machine code"),
      table(
        [
          textColumn(
            "Symbol",
            ([symbol]) => symbol,
            ([symbol]) => code(symbol),
          ),
          { title: "FMA", cell: change("fma") },
          { title: "Vector", cell: change("vector") },
          { title: "Estimates", cell: change("reciprocal_estimate") },
        ],
        rows,
      ),
    ]
  );
}

function recordPanel(record, close) {
  const { numerics, context } = record;
  const [subject, base, changed] = comparisonOf(record);
  const files = filesOf(record, base, changed);
  return h(
    "div",
    h(
      "header",
      h("h2", { id: "record-title" }, `Record ${record.id}`),
      close && h("button", { click: close }, "Close"),
    ),
    facts([
      ["About", subject],
      ["Baseline", record.baseline],
      ["Mechanism", record.mechanism],
      ["Outcome", outcomeInWords(record), numerics.reason && ` ${numerics.reason}`],
      "compared" in numerics && [
        "Outputs",
        `${count(numerics.deviating)} of ${count(numerics.compared)} differ`,
      ],
      context.part_of && ["Part of", cite(recordsById.get(context.part_of))],
    ]),
    numerics.id && [h("h3", "Output ", code(numerics.id)), valuesTable(numerics, base, changed)],
    machineCode(record),
    files.length > 0 && [h("h3", "Files in the result folder"), facts(files)],
    h("h3", "The whole record"),
    h("pre", JSON.stringify(record, null, 2)),
  );
}

const openRecord = () => recordsById.get(new URLSearchParams(location.hash.slice(1)).get("record"));

/** The address says which record is open, so a claim can be linked to and Back works. */
function followAddress() {
  const dialog = document.querySelector("dialog");
  const record = openRecord();
  if (!record) return dialog.close();
  refill(
    dialog,
    recordPanel(record, () => dialog.close()),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function watchAddress() {
  const dialog = document.querySelector("dialog");
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => {
    if (!dialog.open && location.hash.startsWith("#record="))
      history.replaceState(view, "", location.href.split("#")[0]);
  });
  // A dialog would lie over every sheet, so an open record is printed after the page.
  onPaper(dialog, () => {
    const record = dialog.open && openRecord();
    const copy = h("section.paper", record && recordPanel(record));
    document.querySelector("main").append(copy);
    return () => copy.remove();
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}

function recordsSection() {
  const subject = (record) =>
    record.context.subject === "output" ? `output ${record.numerics.id}` : comparisonOf(record)[0];
  const list = () =>
    table(
      [
        textColumn("Record", (record) => record.id, cite),
        textColumn("About", subject, (record) => h("div.wrapping", subject(record))),
        textColumn("Baseline", (record) => record.baseline),
        textColumn("Mechanism", (record) => record.mechanism),
        outcomeColumn(shownOutcome, outcomeInWords),
      ],
      report.records,
    );
  return section(
    "records",
    "Records",
    hint(
      "This page is made from ",
      inFolder("records.jsonl"),
      " and holds all of it. The files " +
        "that records cite stay in the result folder, so their links need that folder.",
    ),
    foldable(`All ${counted(report.records.length, "record")}`, list, false, false),
    h("p.hint.paper.unless-open", "This list is printed only if it is open."),
  );
}
