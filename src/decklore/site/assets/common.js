// What every page needs. These are classic scripts, since browsers refuse modules from file://.
"use strict";

const page = document.documentElement.dataset;

/** An element. Children that are strings stay text, so no name is ever read as HTML. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

/** Nested parts as one list, without those that a condition turned off. */
function present(parts) {
  return parts.flat(Infinity).filter(Boolean);
}

function embeddedData(holder) {
  return JSON.parse(holder.querySelector("script").textContent);
}

const loading = new Map();

/** A file of this build's data. It is a script that calls `deliver`, since fetch() cannot read file://. */
function load(name) {
  if (!loading.has(name)) {
    const script = element("script", { src: `${page.root}${page.data}/${name}.js` });
    const delivery = new Promise((resolve, reject) => {
      script.onload = () => resolve(script.delivered);
      script.onerror = () => reject(new Error(`The file ${page.data}/${name}.js is missing.`));
    });
    loading.set(name, delivery);
    document.head.append(script);
  }
  return loading.get(name);
}

function deliver(data) {
  document.currentScript.delivered = data;
}

const number = (value) => value.toLocaleString("en");
const decimal = (value) => value?.toFixed(2) ?? "";
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A name without case, accents or punctuation. */
function fold(name) {
  return name
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("æ", "ae")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** How well a folded name answers a folded query: 0 is exactly, and Infinity not at all. */
function distance(name, query) {
  if (!query.split(" ").every((word) => name.includes(word))) return Infinity;
  if (name === query) return 0;
  if (name.startsWith(query)) return 1;
  return name.includes(` ${query}`) ? 2 : 3;
}

function address(kind, name, format = page.format) {
  return `${page.root}${kind}.html?${new URLSearchParams({ name, format })}`;
}

function link(kind, name, format) {
  return element("a", { href: address(kind, name, format) }, name);
}

function scryfallLink(card) {
  if ("invented" in page) return null;
  const q = card.oracle_id ? `oracleid:${card.oracle_id}` : `!"${card.card.replaceAll('"', "")}"`;
  const href = `https://scryfall.com/search?${new URLSearchParams({ q })}`;
  return element("a", { href }, "View on Scryfall ↗");
}

function pip(symbol) {
  const colour = symbol.match(/[WUBRG]/)?.[0] ?? "C";
  return element("i", { className: `pip pip-${colour}` }, symbol);
}

function pips(identity) {
  return element("span", { className: "pips" }, [...identity].map(pip));
}

/** Text with each symbol, such as {G}, as a pip. */
function withSymbols(text) {
  return text.split(/\{([^{}]{1,7})\}/).map((part, at) => (at % 2 ? pip(part) : part));
}

function cardText(card) {
  const paragraph = (line) => (line === "//" ? element("hr") : element("p", {}, withSymbols(line)));
  return element(
    "div",
    { className: "card-text" },
    element(
      "p",
      { className: "type" },
      card.type_line,
      element("span", {}, withSymbols(card.mana_cost)),
    ),
    card.rules_text.split("\n").filter(Boolean).map(paragraph),
  );
}

/** `columns` maps headers to cell makers. A header starting with # is over numbers. */
function table(columns, rows, otherwise = "Too few decks to tell.") {
  if (!rows.length) return element("p", { className: "nothing" }, otherwise);
  const line = (tag, content) =>
    element(
      "tr",
      {},
      Object.entries(columns).map(([header, cell]) =>
        element(tag, { className: header[0] === "#" ? "number" : "" }, content(header, cell)),
      ),
    );
  const head = element(
    "thead",
    {},
    line("th", (header) => header.replace("#", "")),
  );
  const body = element(
    "tbody",
    {},
    rows.map((row) => line("td", (_, cell) => cell(row))),
  );
  return element("div", { className: "scroll" }, element("table", {}, head, body));
}
