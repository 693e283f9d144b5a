// Tables: making one, and sorting, filtering and unfolding any. What the reader has
// done to a table stands in the address, as in ?sort.partners=-Price&all.partners=1.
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

/**
 * Make the test of a row for a filter's text. Colours, as the search spells them, mean that exact
 * identity. Other words must be in the row's first cell or in the name of its colours.
 */
function rowFilter(text) {
  const wanted = fold(text).split(" ");
  const isColour = (word) => word === "mono" || spelledIdentity(word);
  const whole = spelledIdentity(text);
  const identity = whole ?? spelledIdentity(wanted.filter(isColour).join(" "));
  const others = whole ? [] : wanted.filter((word) => !isColour(word));
  return (row) => {
    const colours = (row.colours ??= row.querySelector(".pips")?.ariaLabel ?? "");
    row.words ??= fold(`${row.cells[0].textContent} ${colours}`);
    const has = (word) => row.words.includes(word);
    if (identity && colours === words.identities[identity] && others.every(has)) return true;
    // A colour may also be a part of a name, as in “black panther”.
    return !whole && wanted.every(has);
  };
}

/** Show the first rows that pass the table's filter. */
function showRows(holder) {
  const rows = [...holder.querySelector("tbody").rows];
  const text = holder.querySelector(".filter")?.value;
  const matching = text ? rows.filter(rowFilter(text)) : rows;
  const shown = new Set(matching.slice(0, Number(holder.dataset.shown)));
  for (const row of rows) row.hidden = !shown.has(row);
  const more = holder.querySelector(".more");
  more.textContent = `Show all ${number(matching.length)}`;
  more.hidden = shown.size === matching.length;
  holder.querySelector(":scope > .nothing")?.remove();
  if (!matching.length) more.before(nothing("No row has such a name or colours."));
}

/** Sort by a column. A cell may carry a number to sort by in place of the one that it shows. */
function sortRows(header, ascending) {
  const read = (text) =>
    parseFloat(text.replace("−", "-").replace("<0.1", "0.01").replace(/[,$€]/g, ""));
  const isNumber = header.classList.contains("number");
  const compare = isNumber ? (a, b) => read(a) - read(b) : new Intl.Collator("en").compare;
  const body = header.closest("table").tBodies[0];
  // Ties keep the page's first order, so that an address always gives the same rows.
  body.firstOrder ??= [...body.rows];
  const rows = body.firstOrder.map((row) => {
    const cell = row.cells[header.cellIndex];
    return [cell.dataset.order ?? cell.textContent.trim(), row];
  });
  // Empty cells come last, whichever way it goes.
  rows.sort(([a], [b]) => (a && b ? (ascending ? compare(a, b) : compare(b, a)) : !a - !b));
  body.replaceChildren(...rows.map(([, row]) => row));
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = ascending ? "ascending" : "descending";
}

// The state in the address

/** Name a table by the heading of its box, with a number if an earlier table has that too. */
function tableName(holder) {
  const title = (one) =>
    fold(one.closest(".box")?.querySelector("h2, h3")?.textContent ?? "") || "table";
  const alike = [...document.querySelectorAll(".table")].filter(
    (other) => title(other) === title(holder),
  );
  const position = alike.indexOf(holder);
  return title(holder).replaceAll(" ", "-") + (position > 0 ? `-${position + 1}` : "");
}

/** Put one part of a table's state in the address, or take it out if the value is empty. */
function saveTableState(holder, part, value) {
  const [url, key] = [new URL(location), `${part}.${tableName(holder)}`];
  if (value) url.searchParams.set(key, value);
  else url.searchParams.delete(key);
  history.replaceState(history.state, "", url);
}

function savedTableState(holder, part) {
  return new URLSearchParams(location.search).get(`${part}.${tableName(holder)}`);
}

function restoreTable(holder) {
  const [sort, all, text] = ["sort", "all", "filter"].map((part) => savedTableState(holder, part));
  const header = [...holder.querySelectorAll("th")].find(
    ({ textContent }) => textContent === sort?.replace(/^-/, ""),
  );
  if (header) sortRows(header, !sort.startsWith("-"));
  if (all) holder.dataset.shown = Infinity;
  const filter = holder.querySelector(".filter");
  if (filter && text) filter.value = text;
  if (header || all || text) showRows(holder);
}

const rowLinks = (holder) => [...holder.querySelectorAll("tbody a")];

/** Focus the link by which the reader left, and put it where it was on the screen. */
function restorePlace(holder) {
  const place = savedTableState(holder, "left");
  if (!place) return;
  const [position, top] = place.split("_").map(Number);
  const opened = rowLinks(holder)[position];
  opened?.focus({ preventScroll: true });
  if (opened) scrollBy(0, opened.getBoundingClientRect().top - top);
  // A later reload stays where the reader has scrolled to since.
  saveTableState(holder, "left", "");
}

const restoredTables = new WeakSet();

function restoreNewTables() {
  const holders = [...document.querySelectorAll(".table")].filter(
    (holder) => !restoredTables.has(holder),
  );
  for (const holder of holders) {
    restoredTables.add(holder);
    restoreTable(holder);
  }
  holders.forEach(restorePlace);
}

restoreNewTables();
new MutationObserver(restoreNewTables).observe(document.body, { childList: true, subtree: true });
// A page that the browser kept in memory is not loaded again.
addEventListener("pageshow", () => document.querySelectorAll(".table").forEach(restorePlace));

on("click", ".table tbody a", (opened, { ctrlKey, metaKey, shiftKey }) => {
  if (ctrlKey || metaKey || shiftKey || opened.getAttribute("href").startsWith("#")) return;
  const holder = opened.closest(".table");
  const top = Math.round(opened.getBoundingClientRect().top);
  saveTableState(holder, "left", `${rowLinks(holder).indexOf(opened)}_${top}`);
});

on("input", ".table .filter", (filter) => {
  const holder = filter.closest(".table");
  showRows(holder);
  saveTableState(holder, "filter", filter.value);
});

on("click", ".table .more", (button) => {
  const holder = button.closest(".table");
  const last = [...holder.querySelectorAll("tbody tr:not([hidden])")].at(-1);
  holder.dataset.shown = Infinity;
  showRows(holder);
  saveTableState(holder, "all", "1");
  // The button is gone, and a keyboard goes on from where the new rows begin.
  last.querySelector("a")?.focus({ preventScroll: true });
});

on("click", ".table th button", (button) => {
  const [header, holder] = [button.parentElement, button.closest(".table")];
  const isNumber = header.classList.contains("number");
  const ascending = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  sortRows(header, ascending);
  showRows(holder);
  saveTableState(holder, "sort", (ascending ? "" : "-") + header.textContent);
});
