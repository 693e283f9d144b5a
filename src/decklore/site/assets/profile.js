// What the pages of cards, commanders and themes share.
"use strict";

const AXIS_LABELS = 4;
const MOST_COMBOS = 8;

const asked = new URLSearchParams(location.search);
const columns = (...boxes) => element("div", { className: "columns" }, boxes);
const share = (value) => [element("meter", { value, ariaHidden: true }), percent(value)];
const separated = (parts, separator) => parts.map((part, at) => [at > 0 && separator, part]);
const cardColumn = textColumn("Card", (row) => named("card", row.card));
const commanderColumn = textColumn("Commander", (row) => named("commander", row.commander));
const priceColumn = numberColumn(
  "Price",
  (row) => known.card.get(row.card).price,
  (price) => money(price),
  words.price,
);

/** Make the column for the share of a commander's decks that play a card, with its counts. */
function inclusionColumn() {
  const write = (value, row) => [
    share(value),
    " ",
    small(`${number(row.decks)} of ${number(row.counted_decks)}`),
    row.rests_on === "edhrec" && [" ", small("on EDHREC")],
  ];
  const meaning =
    "The share of the commander's decks that play the card. Stored decks that are older than " +
    "the card are left out. EDHREC gives no dates, so all its decks count.";
  return numberColumn("Inclusion", (row) => row.decks / row.counted_decks, write, meaning);
}

/** An estimate is shown only where it is a percentage point or more above inclusion. */
const estimateColumn = numberColumn(
  "Estimate",
  (row) =>
    row.estimated_inclusion - row.decks / row.counted_decks >= 0.01
      ? row.estimated_inclusion
      : null,
  (estimate) => percent(estimate),
  "An estimate of EDHREC's rate among only the decks that are new enough for the card and in its colours.",
);

function box(title, note, ...content) {
  const head = [element("h3", {}, title), note && element("p", { className: "note" }, note)];
  return element("section", { className: "box" }, head, content);
}

function credit(source) {
  const [text, href] = words.credits[source] ?? [];
  return text && element("p", { className: "credit" }, element("a", { href }, text));
}

function cardBox(card, title, tags = []) {
  const holder = element("div");
  holder.dataset.picture = card.name;
  const prices = present([money(card.usd), money(card.eur, "EUR")]).join(" · ");
  const below = [prices && element("b", { title: words.price }, prices), tags, scryfallLink(card)];
  const text = [
    element("h3", {}, title),
    cardText(card),
    element("p", { className: "links" }, below),
  ];
  return element("section", { className: "box card" }, holder, element("div", {}, text));
}

/** Make an element of an SVG drawing. */
function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...present(children));
  return made;
}

/**
 * Draw a bar chart like `bar_chart` in parts.html. Each share has a `label`, `value` and `note`.
 */
function shareChart(shares) {
  const tallest = shares.reduce((best, other) => (other.value > best.value ? other : best));
  const [width, step] = [
    100 / shares.length,
    shares.length <= 6 ? 1 : Math.ceil(shares.length / AXIS_LABELS),
  ];
  const describe = ({ label, value, note }) => `${label}: ${percent(value)} (${note})`;
  const bar = (one, at) => {
    const height = (100 * one.value) / (tallest.value || 1);
    const [x, y] = [`${(at + 0.5) * width}%`, `${100 - height}%`];
    const size = { width: `${0.76 * width}%`, height: `${height}%`, rx: 2 };
    return shape(
      "g",
      {},
      shape("title", {}, describe(one)),
      shape("rect", { class: "bar", x: `${(at + 0.12) * width}%`, y, ...size }),
      (shares.length <= 6 || one === tallest) &&
        shape("text", { class: "value", x, y, dy: -5 }, percent(one.value)),
      at % step === Math.floor(step / 2) && shape("text", { x, y: "100%", dy: 17 }, one.label),
    );
  };
  const axis = shape("line", { x2: "100%", y1: "100%", y2: "100%" });
  const label = { role: "img", "aria-label": shares.map(describe).join("; ") };
  return element("div", { className: "chart" }, shape("svg", label, shares.map(bar), axis));
}

/** Show a trend. `count` returns the text for the size of the `recent` or the `earlier` period. */
function trendBox(trend, count, note, shares) {
  if (shares.length < 2) return null;
  const change =
    trend &&
    `${percent(trend.recent_share)} (${count("recent")}) from ${trend.since} to ${trend.until}, ` +
      `against ${percent(trend.earlier_share)} (${count("earlier")}) in the period before, which began on ${trend.earlier_since}. `;
  const within =
    trend?.within_commanders === undefined
      ? ""
      : `The trend is its change within the same commanders, ${points(trend.within_commanders)} points. The rest comes from which commanders were played. `;
  return box(
    trend ? `Trend: ${trend.direction}` : "Trend",
    (change ?? "") + within + note,
    shareChart(shares),
  );
}

/** Name the stored decks. In a tournament format they are lists, which may have many entries. */
const decksWord = () => (page.format === "commander" ? "Decks" : "Lists");

const sampleNote = (sample) =>
  sample && element("p", { className: "note" }, `This corpus has ${sample}.`);

/** List the combos that the format's decks hold, and then the best known of the others. */
function combosBox({ other_combos = [] }, { combos: held = [] }, note, holders) {
  const others = other_combos.filter(({ id }) => held.every((combo) => combo.id !== id));
  const combos = [...held, ...others].slice(0, MOST_COMBOS);
  if (!combos.length) return null;
  const pieces = (combo) => [...combo.cards.map((card) => named("card", card)), ...combo.templates];
  const steps = ({ id }) => {
    const site = words.credits.spellbook?.[1];
    return (
      site && element("a", { href: `${site}/combo/${encodeURIComponent(id)}/` }, "Steps\u00a0↗")
    );
  };
  const cells = [
    textColumn("Combo", (combo) => [
      separated(pieces(combo), " + "),
      element(
        "p",
        { className: "combo" },
        combo.results.map((result) => `${result}. `),
        steps(combo),
      ),
      combo.prerequisites && small(`Needs: ${combo.prerequisites}`),
    ]),
    numberColumn("Bracket", (combo) => combo.bracket, number, "The lowest bracket that suits it."),
    numberColumn("Decks", (combo) => combo.decks, number, `${holders} here that hold all of it.`),
  ];
  return box("Combos", note, table(combos, cells, { by: "Decks", shown: 4 }), credit("spellbook"));
}

/** List the commanders and pairs that include a card. */
function ledBy(card) {
  return [...known.commander.values()]
    .filter(({ name }) => name.split(" + ").includes(card))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function ledBox(title, note, card, except) {
  const rows = ledBy(card)
    .filter(({ name }) => name !== except)
    .map(({ name, decks, edhrec_decks }) => ({
      commander: name,
      decks: decks[page.format] ?? 0,
      edhrec_decks: (page.format === "commander" && edhrec_decks) || null,
    }))
    .filter((row) => row.decks || row.edhrec_decks || row.commander === card);
  const onEdhrec = rows.some((row) => row.edhrec_decks);
  const cells = [
    commanderColumn,
    numberColumn("On EDHREC", (row) => row.edhrec_decks, number, "Its decks in EDHREC's counts."),
    numberColumn(decksWord(), (row) => row.decks, number, "Its distinct lists in this corpus."),
  ];
  const list = table(rows, cells, { by: onEdhrec ? "On EDHREC" : decksWord(), shown: 5 });
  return rows.length > 0 && box(title, note, list, onEdhrec && credit("edhrec"));
}

/** Link to a theme's page, narrowed to the cards that an identity allows if one is given. */
function themeLink(name, identity, ...more) {
  const query = new URLSearchParams(identity ? { name, identity } : { name });
  return element("a", { href: `${page.root}theme.html?${query}` }, name, more);
}

function themesRow(label, links) {
  const properties = { className: "themes", ariaLabel: label };
  return links.length > 0 && element("nav", properties, element("b", {}, label), links);
}

function hero(crumbs, title, figures) {
  const stat = ([label, value]) =>
    value && element("div", {}, element("dt", {}, label), element("dd", {}, value));
  return element(
    "div",
    { className: "hero" },
    element("div", {}, element("p", { className: "crumbs" }, crumbs), element("h1", {}, title)),
    element("dl", { className: "stats" }, Object.entries(figures).map(stat)),
  );
}

function heading(kind, entry, figures) {
  const colours = words.identities[entry.identity];
  const crumb = element("a", { href: `${page.format}/${entry.identity}.html` }, colours);
  const ban = entry.bans[page.format];
  const mark = ban && [" ", tag(`${ban} in ${words.formats[page.format]}`, "banned")];
  return hero([`${kind} · `, crumb, mark], [entry.name, " ", pips(entry.identity)], figures);
}

/** Make a tab for each format that plays the name, and a caution if the one asked for does not. */
function formatTabs(kind, name, decks) {
  const tab = ([format, count]) =>
    element(
      "a",
      { href: address(kind, name, format), ariaCurrent: format === page.format ? "true" : null },
      words.formats[format],
      " ",
      small(counted(count, format === "commander" ? "deck" : "list")),
    );
  const wanted = asked.get("format");
  const missed = wanted !== page.format && Object.hasOwn(words.formats, wanted);
  return [
    element("nav", { className: "tabs", ariaLabel: "Formats" }, [...decks].map(tab)),
    missed &&
      caution(
        `No ${words.formats[wanted]} deck here has it, so this is ${words.formats[page.format]}.`,
      ),
  ];
}

/** Count the decks in each format that has any. */
function decksByFormat(entry) {
  const counts = Object.keys(words.formats).map((format) => {
    const { decks = 0, edhrec_decks = 0 } =
      entry.profiles.find((one) => one.format === format) ?? {};
    return [format, Math.max(decks, edhrec_decks)];
  });
  return new Map(counts.filter(([, count]) => count > 0));
}

async function notFound(kind, name) {
  const matches = name ? await search(name) : [];
  const problem = name ? `No ${kind} here is named “${name}”.` : "Type a name in the search box.";
  return [
    element("div", { className: "hero" }, element("h1", {}, "Not found")),
    box(problem, matches.length ? "These come close." : "", matches.map(matchLink)),
  ];
}

/** Fill the page with `render(entry)`, for the entry that `find` gives for the name asked for. */
async function showEntry(kind, render, find = (name) => lookUp(kind, name)) {
  const holder = document.getElementById("profile");
  const name = asked.get("name") ?? "";
  try {
    const entry = await find(name);
    if (!entry) return holder.append(...(await notFound(kind, name)));
    document.title = `${entry.name} · decklore`;
    holder.append(...present(render(entry)));
    showPictures();
  } catch (error) {
    holder.append(caution(`${error.message} Reload the page, or run “decklore report” again.`));
    throw error;
  } finally {
    holder.ariaBusy = false;
  }
}

/** Fill the page with `render(entry, profile, tabs)`. There may be no profile. */
function showProfile(kind, render, find) {
  const inFormat = (entry) => {
    const decks = decksByFormat(entry);
    const wanted = asked.get("format") ?? page.format;
    const fitsAnyFormat = entry.profiles.length === 0 && Object.hasOwn(words.formats, wanted);
    const [busiest] = [...decks].sort(([, a], [, b]) => b - a)[0] ?? [];
    page.format = decks.has(wanted) ? wanted : (busiest ?? (fitsAnyFormat ? wanted : page.format));
    for (const link of document.querySelectorAll("[data-in-format]")) {
      link.href = `${page.format}/${link.dataset.inFormat}`;
    }
    const profile = entry.profiles.find(({ format }) => format === page.format);
    return render(entry, profile, decks.size > 0 && formatTabs(kind, entry.name, decks));
  };
  return showEntry(kind, inFormat, find);
}
