// A table that can be sorted and searched, and puts only one page of its rows in the document.
// A column is {title, cell(row), text(row) to search and sort by, number(row) to sort by}.

const PAGE_ROWS = 15;

const textColumn = (title, text, cell = text) => ({ title, text, cell });
const numberColumn = (title, number, format = measure) => ({
  title,
  number,
  cell: (row) => format(number(row)),
});
const outcomeColumn = (outcomeOf, cell = (row) => outcomeBadge(outcomeOf(row))) =>
  textColumn("Outcome", (row) => `${OUTCOMES.get(outcomeOf(row))} ${outcomeOf(row)}`, cell);

/** Numbers go largest first and texts from A to Z; what is missing goes last either way. */
function sorted(rows, column, reversed) {
  const keyOf = column.number ?? column.text;
  const sign = Boolean(column.number) === reversed ? 1 : -1;
  const keyed = rows.map((row) => ({ row, key: keyOf(row) ?? null }));
  if (column.number) for (const each of keyed) each.key &&= Number(each.key);
  keyed.sort(({ key: a }, { key: b }) =>
    a === null || b === null ? (a === null) - (b === null) : sign * ((a > b) - (a < b)),
  );
  return keyed.map(({ row }) => row);
}

class Table {
  constructor(columns, rows) {
    this.columns = columns.filter(Boolean);
    this.all = this.ordered = this.found = rows;
    this.start = 0;
    this.body = h("tbody");
    this.status = h("span", { role: "status" });
    this.search = h("input", {
      type: "search",
      placeholder: "Filter",
      "aria-label": "Filter the rows",
      input: () => this.filter(),
    });
    this.previous = h("button", { click: () => this.show(this.start - PAGE_ROWS) }, "Previous");
    this.next = h("button", { click: () => this.show(this.start + PAGE_ROWS) }, "Next");
    this.headings = this.columns.map((column) => this.heading(column));
    this.element = h(
      "div.table",
      rows.length > PAGE_ROWS &&
        h("div.controls", this.search, this.status, this.previous, this.next),
      scrolling(h("table", h("thead", h("tr", this.headings)), this.body)),
    );
    this.show(0);
  }

  heading(column) {
    const heading = h(column.number ? "th.number" : "th", { scope: "col" });
    const sort = () => {
      const first = column.number ? "descending" : "ascending";
      const reversed = heading.ariaSort === first;
      for (const other of this.headings) other.ariaSort = null;
      heading.ariaSort = reversed ? (column.number ? "ascending" : "descending") : first;
      this.ordered = sorted(this.all, column, reversed);
      this.filter();
    };
    const sortable = (column.number || column.text) && this.all.length > 1;
    return fill(heading, [sortable ? h("button", { click: sort }, column.title) : column.title]);
  }

  filter() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const searched = this.columns.filter((column) => column.text);
    const matches = (row) => {
      const text = searched
        .map((column) => column.text(row))
        .join("\n")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    };
    this.found = words.length ? this.ordered.filter(matches) : this.ordered;
    this.show(0);
  }

  show(start) {
    const total = this.found.length;
    const end = Math.min(start + PAGE_ROWS, total);
    const cells = (row) =>
      this.columns.map((column) => h(column.number ? "td.number" : "td", column.cell(row)));
    this.start = start;
    refill(
      this.body,
      this.found.slice(start, end).map((row) => h("tr", cells(row))),
    );
    this.status.textContent = total
      ? `${count(start + 1)}–${count(end)} of ${count(total)}`
      : "No row matches";
    this.previous.disabled = start === 0;
    this.next.disabled = end === total;
  }
}

const table = (columns, rows) => new Table(columns, rows).element;
