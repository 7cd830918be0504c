// Unpacks the data and builds the page.

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(stream).text()).trimEnd().split("\n");
  // As numbers, the largest distances would lose their last digits.
  const parse = (line) => JSON.parse(line.replace(/([{,]"ulps":)(\d{16,})(?=[,}])/g, '$1"$2"'));
  return { ...parse(lines[0]), records: lines.slice(1).map(parse) };
}

function themeButton() {
  const { style } = document.documentElement;
  const isDark = () =>
    style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
  const click = () => (style.colorScheme = isDark() ? "light" : "dark");
  return h("button", { click, title: "Light or dark", "aria-label": "Light or dark" }, "◐");
}

function show(main) {
  const page = { explain: explainPage, matrix: studyPage, snapshot: gatePage }[report.kind]();
  const sections = [
    h(
      "section",
      { id: "answer", "data-title": "Answer" },
      h("p.command", code(commandLine(["bmoa", ...page.command]))),
      page.answer,
    ),
    ...page.sections.filter(Boolean),
    recordsSection(),
  ];
  refill(main, sections);
  refill(
    document.querySelector("nav"),
    h(
      "div",
      h("b", "BMOA"),
      sections.map(({ id, dataset }) => h("a", { href: `#${id}` }, dataset.title)),
      themeButton(),
    ),
  );
  const headline = [...main.querySelector("h1").childNodes].filter((node) => !node.href);
  document.title = `BMOA: ${headline.map((node) => node.textContent).join("")}`;
  watchView();
  watchPrinting();
  watchAddress();
}

const main = document.querySelector("main");
try {
  report = await unpack(document.getElementById("data").textContent);
  indexRecords();
  show(main);
} catch (error) {
  main.prepend(
    h(
      "p.notice",
      { role: "alert" },
      `The full page cannot be shown: the records are damaged, or this browser is too old (${error}).`,
    ),
  );
}
main.ariaBusy = "false";
