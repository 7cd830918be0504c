// A table that can be sorted and searched, and puts only one page of its rows in the document.
// A column is {title, cell(row)}, and to sort by it, text(row) or number(row).

const PAGE_ROWS = 15;

const textColumn = (title, text, cell = text) => ({ title, text, cell });
const numberColumn = (title, number, format = measure) => ({
  title,
  number,
  cell: (row) => format(number(row)),
  descends: true,
});
const outcomeColumn = (outcomeOf, cell = (row) => outcomeBadge(outcomeOf(row))) =>
  textColumn("Outcome", (row) => OUTCOMES.get(outcomeOf(row)), cell);

/** r2 comes before r10. */
const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** What is missing goes last either way. */
function sorted(rows, column, descending) {
  const keyOf = column.number ?? column.text;
  const compare = column.number ? (a, b) => a - b : inNaturalOrder;
  const keyed = rows.map((row) => ({ row, key: keyOf(row) ?? null }));
  keyed.sort(({ key: a }, { key: b }) =>
    a === null || b === null ? (a === null) - (b === null) : compare(a, b) * (descending ? -1 : 1),
  );
  return keyed.map(({ row }) => row);
}

const searchable = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d{3})/g, "");

class Table {
  /** With `choose(row)`, a row can be chosen by the pointer or the keyboard. */
  constructor(columns, rows, choose) {
    const isEmpty = ({ number }) => number && rows.every((row) => (number(row) ?? null) === null);
    this.columns = columns.filter((column) => column && !isEmpty(column));
    this.all = rows;
    this.choose = choose;
    this.texts = this.columns.map(() => new Map());
    const name = rows.length > 0 && this.shownText(0, rows[0]);
    this.key = `table ${this.columns.map(({ title }) => title)} ${rows.length} ${name}`;
    this.state = view[this.key] ?? { phrase: "", within: "", start: 0 };
    this.body = h("tbody");
    this.status = h("span", { role: "status" });
    this.filterNote = h("p.hint.paper");
    this.headings = this.columns.map((column, index) => this.heading(column, index));
    this.element = h(
      "div.table",
      rows.length > PAGE_ROWS && [this.controls(), this.filterNote],
      scrolling(h("table", h("thead", h("tr", this.headings)), this.body)),
    );
    onPaper(this.element, () => {
      this.showRows(this.found);
      return () => this.showPage();
    });
    this.arrange();
  }

  controls() {
    const search = h("input", {
      type: "search",
      placeholder: "Filter",
      "aria-label": "Filter the rows",
      value: this.state.phrase,
      input: () => this.change({ phrase: search.value }),
    });
    const within = h(
      "select",
      { "aria-label": "The column to filter", change: () => this.change({ within: within.value }) },
      h("option", { value: "" }, "in any column"),
      this.columns.map(({ title }, index) => h("option", { value: index }, `in ${title}`)),
    );
    within.value = this.state.within;
    const turn = (by, text) =>
      h("button", { click: () => this.change({ start: this.state.start + by }) }, text);
    [this.previous, this.next] = [turn(-PAGE_ROWS, "Previous"), turn(PAGE_ROWS, "Next")];
    return h("div.controls", search, within, this.status, this.previous, this.next);
  }

  heading(column, index) {
    const sort = () => {
      const descending = this.state.sort === index ? !this.state.descending : column.descends;
      this.change({ sort: index, descending });
    };
    const sortable = (column.number || column.text) && this.all.length > 1;
    return h(
      column.number ? "th.number" : "th",
      { scope: "col" },
      // A button is not repeated at the top of each printed sheet.
      sortable
        ? [h("button.screen", { click: sort }, column.title), h("span.paper", column.title)]
        : column.title,
    );
  }

  change(changes) {
    this.state = { ...this.state, start: 0, ...changes };
    remember({ [this.key]: this.state });
    if ("start" in changes) this.showPage();
    else this.arrange();
  }

  shownText(index, row) {
    const texts = this.texts[index];
    if (!texts.has(row))
      texts.set(row, searchable(h("td", this.columns[index].cell(row)).textContent));
    return texts.get(row);
  }

  arrange() {
    const { phrase, within, sort, descending } = this.state;
    const wanted = searchable(phrase.trim());
    const searched = within ? [Number(within)] : [...this.columns.keys()];
    const matches = (row) => searched.some((index) => this.shownText(index, row).includes(wanted));
    this.found = wanted ? this.all.filter(matches) : this.all;
    if (sort !== undefined) this.found = sorted(this.found, this.columns[sort], descending);
    this.headings.forEach((heading, index) => {
      heading.ariaSort = index !== sort ? null : descending ? "descending" : "ascending";
    });
    this.filterNote.textContent =
      wanted && `${count(this.found.length)} of ${count(this.all.length)} rows match “${phrase}”.`;
    this.showPage();
  }

  showPage() {
    const { start } = this.state;
    const total = this.found.length;
    const end = Math.min(start + PAGE_ROWS, total);
    this.showRows(this.found.slice(start, end));
    this.status.textContent = total
      ? `${count(start + 1)}–${count(end)} of ${count(total)}`
      : "No row matches";
    if (!this.next) return;
    this.previous.disabled = start === 0;
    this.next.disabled = end === total;
  }

  showRows(rows) {
    const cell = (column, row) =>
      h(column.number ? "td.number" : "td", { "data-title": column.title }, column.cell(row));
    this.lines = new Map(
      rows.map((row) => [
        row,
        h(
          "tr",
          this.choose && { tabindex: 0, focusin: () => this.choose(row), keydown: followArrows },
          this.columns.map((column) => cell(column, row)),
        ),
      ]),
    );
    refill(this.body, [...this.lines.values()]);
    this.mark(this.chosen);
  }

  mark(row) {
    this.chosen = row;
    for (const [other, line] of this.lines) line.ariaCurrent = other === row ? "true" : null;
  }
}

function followArrows(event) {
  const { previousSibling, nextSibling } = event.currentTarget;
  const neighbour = { ArrowUp: previousSibling, ArrowDown: nextSibling }[event.key];
  if (!neighbour) return;
  neighbour.focus();
  event.preventDefault();
}

const table = (columns, rows) => new Table(columns, rows).element;
