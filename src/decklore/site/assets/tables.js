// Tables: making one, and sorting, filtering and unfolding any.
"use strict";

/** Define a column of text or of numbers. A table can be ordered by a column's `value`. */
const textColumn = (header, cell, meaning) => ({ header, cell, meaning });
const numberColumn = (header, value, write, meaning) => ({
  header,
  value,
  cell: (row) => value(row) != null && write(value(row), row),
  meaning,
});

/** Make a table in descending order of the column headed `by`. Empty columns are left out. */
function table(rows, allColumns, { by, shown = 10, otherwise = "Too few decks to tell." } = {}) {
  if (!rows.length) return nothing(otherwise);
  const columns = present(allColumns).filter(({ cell }) => rows.some(cell));
  const order = columns.find(({ header }) => header === by)?.value;
  const className = (column) => (column.value ? "number" : "");
  const headerCell = (column) =>
    element(
      "th",
      { className: className(column), ariaSort: column.header === by ? "descending" : null },
      element("button", { type: "button", title: column.meaning ?? "" }, column.header),
    );
  const line = (row) =>
    element(
      "tr",
      {},
      columns.map((column) => element("td", { className: className(column) }, column.cell(row))),
    );
  const head = element("thead", {}, element("tr", {}, columns.map(headerCell)));
  const ordered = order ? rows.toSorted((a, b) => order(b) - order(a)) : rows;
  const body = element("tbody", {}, ordered.map(line));
  const meanings = columns
    .filter(({ meaning }) => meaning)
    .map(({ header, meaning }) => [element("dt", {}, header), element("dd", {}, meaning)]);
  const summary = element("summary", {}, "What the columns mean");
  const holder = element(
    "div",
    { className: "table" },
    element("div", { className: "scroll" }, element("table", {}, head, body)),
    element("button", { type: "button", className: "more" }),
    meanings.length > 0 && element("details", {}, summary, element("dl", {}, meanings)),
  );
  holder.dataset.shown = shown;
  showRows(holder);
  return holder;
}

/** Show the first rows whose first cell, or the name of its colours, has the filter's words. */
function showRows(holder) {
  const wanted = fold(holder.querySelector(".filter")?.value ?? "").split(" ");
  const rows = [...holder.querySelector("tbody").rows];
  const matching = rows.filter((row) => {
    row.words ??= fold(
      `${row.cells[0].textContent} ${row.querySelector(".pips")?.ariaLabel ?? ""}`,
    );
    return wanted.every((word) => row.words.includes(word));
  });
  const shown = new Set(matching.slice(0, Number(holder.dataset.shown)));
  for (const row of rows) row.hidden = !shown.has(row);
  const more = holder.querySelector(".more");
  more.textContent = `Show all ${number(matching.length)}`;
  more.hidden = shown.size === matching.length;
}

on("input", ".table .filter", (filter) => showRows(filter.closest(".table")));

on("click", ".table .more", (button) => {
  const holder = button.closest(".table");
  const last = [...holder.querySelectorAll("tbody tr:not([hidden])")].at(-1);
  holder.dataset.shown = Infinity;
  showRows(holder);
  // The button is gone, and a keyboard goes on from where the new rows begin.
  last.querySelector("a")?.focus({ preventScroll: true });
});

on("click", ".table th button", (button) => {
  const header = button.parentElement;
  const isNumber = header.classList.contains("number");
  const ascending = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  const read = (text) =>
    parseFloat(text.replace("−", "-").replace("<0.1", "0.01").replace(/[,$€]/g, ""));
  const compare = isNumber ? (a, b) => read(a) - read(b) : new Intl.Collator("en").compare;
  const holder = header.closest(".table");
  const body = holder.querySelector("tbody");
  const rows = [...body.rows].map((row) => [row.cells[header.cellIndex].textContent.trim(), row]);
  // Empty cells come last, whichever way it goes.
  rows.sort(([a], [b]) => (a && b ? (ascending ? compare(a, b) : compare(b, a)) : !a - !b));
  body.replaceChildren(...rows.map(([, row]) => row));
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = ascending ? "ascending" : "descending";
  showRows(holder);
});
