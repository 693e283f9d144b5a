// What every page needs. These are classic scripts, since browsers refuse modules from file://.
"use strict";

const page = document.documentElement.dataset;
const words = JSON.parse(document.getElementById("words").textContent);

/** Make an element. Children that are strings stay text, so no name is ever read as HTML. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

/** Flatten nested parts into one list, dropping those that a condition turned off. */
function present(parts) {
  return parts.flat(Infinity).filter(Boolean);
}

/** Handle an event on whatever matches the selector, now or later. */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const found = event.target.closest?.(selector);
    if (found) handle(found, event);
  });
}

// Data

/** Decode a value that `pack` in lookups.py encoded. */
function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Remember what an asynchronous function gives for each argument, but not that it failed. */
function remembered(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) {
      made.set(key, make(key));
      made.get(key).catch(() => made.delete(key));
    }
    return made.get(key);
  };
}

/** Load a data file. It is a script that calls `deliver`, as fetch() cannot read file://. */
const load = remembered(async (path) => {
  const script = element("script", { src: `${page.root}${path}.js` });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  if (!script.delivered) throw new Error(`Could not load ${path}.js.`);
  return unpack(script.delivered);
});

function deliver(data) {
  document.currentScript.delivered = data;
}

/** The index's facts about each card and commander. It is empty until `loadIndex` has finished. */
const known = { card: new Map(), commander: new Map(), theme: new Map() };

const loadIndex = remembered(async () => {
  const index = await load(`${page.data}/index`);
  const { names, identities, prices, bans: cardBans } = index.card;
  const notBanned = {};
  names.forEach((name, position) =>
    known.card.set(name, {
      name,
      identity: identities[position],
      bans: cardBans[position] ?? notBanned,
      price: prices[position],
      position,
    }),
  );
  index.commander.forEach(([name, identity, bans, decks, edhrec_decks], position) =>
    known.commander.set(name, { name, identity, bans, decks, edhrec_decks, position }),
  );
  index.theme.forEach(([name, decks, synonyms], position) =>
    known.theme.set(name, { name, decks, synonyms, position }),
  );
  return index;
});

/** Load the tables that hold a name's data. `serve` has no shards, but a file for each name. */
async function tablesOf(index, kind, position) {
  const shards = index.parts?.[kind].map(({ size, files }) => files[Math.floor(position / size)]);
  const paths = shards
    ? present(shards).map((file) => `data/shards/${file}`)
    : [`${page.data}/${kind}-${position}`];
  return (await Promise.all(paths.map(load))).flat();
}

/**
 * Return a name's facts and lists, with its `profiles`, or undefined if it is unknown. A list that
 * would be empty is missing. `_shards` in lookups.py describes the tables.
 */
async function lookUp(kind, name) {
  const index = await loadIndex();
  if (!known[kind].has(name)) return undefined;
  const entry = { ...known[kind].get(name), days: index.history_days, counts: index.card };
  const nameAt = { card: (at) => index.card.names[at], commander: (at) => index.commander[at][0] };
  const profiles = {};
  for (const [format, key, table] of await tablesOf(index, kind, entry.position)) {
    const { owners, ...columns } = table;
    const place = owners.indexOf(entry.position);
    if (place < 0) continue;
    const own = mapValues(columns, (values) => values[place]);
    const holder = format ? (profiles[format] ??= { format }) : entry;
    const row = (_, at) => ({
      ...holder[key]?.[at],
      ...mapValues(own, (values, field) => nameAt[field]?.(values[at]) ?? values[at]),
    });
    Object.assign(holder, key ? { [key]: Object.values(own)[0].map(row) } : own);
  }
  for (const profile of Object.values(profiles)) {
    Object.assign(profile, JSON.parse(profile.summary ?? "{}"));
  }
  return { ...entry, profiles: Object.values(profiles).filter((profile) => "decks" in profile) };
}

function mapValues(object, change) {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value, key)]),
  );
}

// Numbers and names

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const number = formatter();
const inCurrency = {
  USD: formatter({ style: "currency", currency: "USD" }),
  EUR: formatter({ style: "currency", currency: "EUR" }),
};
const decimal = (value) => value?.toFixed(2);
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const points = (change) => `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const money = (amount, currency = "USD") => amount > 0 && inCurrency[currency](amount);

/** Strip a name of case, accents and punctuation, for matching. */
function fold(name) {
  return name
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("æ", "ae")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

const squash = (folded) => folded.replaceAll(" ", "");

const COLOUR_WORDS = { W: "white", U: "blue", B: "black", R: "red", G: "green", C: "colorless" };

/** Return the identity that the text spells in letters or words, such as `bu` or `blue black`. */
function spelledIdentity(text) {
  const letters = Object.entries(COLOUR_WORDS).reduce(
    (spelled, [letter, word]) => spelled.replace(word, letter),
    squash(fold(text)).replace(/^mono/, ""),
  );
  const sorted = (identity) => [...identity.toUpperCase()].sort().join("");
  return Object.keys(words.identities).find((identity) => sorted(identity) === sorted(letters));
}

function address(kind, name, format = page.format) {
  return `${page.root}${kind}.html?${new URLSearchParams({ name, format })}`;
}

// The pieces of pages, as in templates/parts.html

const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);
const small = (...text) => element("small", {}, text);
const nothing = (text) => element("p", { className: "nothing" }, text);
const caution = (...text) => text[0] && element("p", { className: "caution" }, text);

function link(kind, name) {
  return element("a", { className: "name", href: address(kind, name) }, name);
}

/** Link to a name, with its colours and a mark if it is banned. The index must be loaded. */
function named(kind, name) {
  const { identity, bans } = known[kind].get(name);
  const ban = bans[page.format];
  return [link(kind, name), " ", pips(identity), ban && [" ", tag(ban, "banned")]];
}

function pip(symbol) {
  return element("i", { className: `pip ${symbol.match(/[WUBRG]/)?.[0] ?? "C"}` }, symbol);
}

function pips(identity) {
  const properties = { className: "pips", role: "img", ariaLabel: words.identities[identity] };
  return element("span", properties, [...identity].map(pip));
}

/** Turn each mana symbol in a text, such as {G}, into a pip. */
function withSymbols(text) {
  return text.split(/\{([^{}]{1,7})\}/).map((part, at) => (at % 2 ? pip(part) : part));
}

function cardText(card) {
  const paragraph = (line) => (line === "//" ? element("hr") : element("p", {}, withSymbols(line)));
  const cost = element("span", {}, withSymbols(card.mana_cost));
  return element(
    "div",
    { className: "card-text" },
    element("p", { className: "type" }, card.type_line, cost),
    card.rules_text.split("\n").filter(Boolean).map(paragraph),
    card.power && element("p", { className: "type" }, `${card.power}/${card.toughness}`),
  );
}

function scryfallLink(card) {
  if ("invented" in page) return null;
  const q = card.oracle_id ? `oracleid:${card.oracle_id}` : `!"${card.name.replaceAll('"', "")}"`;
  const href = `https://scryfall.com/search?${new URLSearchParams({ q })}`;
  return element("a", { href }, "View on Scryfall ↗");
}

function copyButton(text) {
  const properties = { type: "button", className: "primary", ariaLive: "polite" };
  const button = element("button", properties, "Copy the list");
  button.dataset.copy = text;
  return button;
}

on("click", "[data-copy]", async (button) => {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 2000);
  } catch {
    // Browsers keep the clipboard from pages that are served without HTTPS.
    const list = element("textarea", { value: button.dataset.copy, readOnly: true, rows: 8 });
    list.ariaLabel = "The list, to copy by hand";
    button.replaceWith(list);
    list.select();
  }
});
