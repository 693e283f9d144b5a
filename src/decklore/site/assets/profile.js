// What the pages of a card and of a commander share.
"use strict";

const asked = new URLSearchParams(location.search);
const names = JSON.parse(document.getElementById("names").textContent);
const points = (change) => `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}%`;
const ofEligible = (row) => `${number(row.decks)} of ${number(row.eligible_decks)}`;
const tag = (text) => element("span", { className: "tag" }, text);
const caution = (text) => text && element("p", { className: "caution" }, text);
const columns = (...boxes) => element("div", { className: "columns" }, boxes);

function box(title, note, ...content) {
  const heading = [element("h3", {}, title), note && element("p", { className: "note" }, note)];
  return element("section", { className: "box" }, heading, content);
}

function cardBox(card, title, tags) {
  const below = present([scryfallLink(card), tags.map(tag)]);
  return box(
    title,
    "",
    cardText(card),
    below.length > 0 && element("p", { className: "links" }, below),
  );
}

function stats(figures) {
  const stat = ([label, value]) =>
    value && element("div", {}, element("dt", {}, label), element("dd", {}, value));
  return element("dl", { className: "stats" }, Object.entries(figures).map(stat));
}

function share(value) {
  return [element("meter", { value, ariaHidden: true }), percent(value)];
}

function cardCell(row) {
  return [link("card", row.card), row.is_banned && [" ", tag("banned")]];
}

function heading(kind, name, identity, figures) {
  const crumb = element(
    "a",
    { href: `${page.format}/${identity}.html` },
    names.identities[identity],
  );
  const title = [
    element("p", { className: "crumbs" }, `${kind} · `, crumb),
    element("h1", {}, name, " ", pips(identity)),
  ];
  return element(
    "div",
    { className: "hero" },
    element("div", {}, title),
    figures && stats(figures),
  );
}

/** A tab for each format that plays it, and a word if the one asked for does not. */
function formatTabs(kind, entry) {
  const tab = ({ format, decks }) =>
    element(
      "a",
      {
        href: address(kind, entry[kind], format),
        ariaCurrent: format === page.format ? "true" : null,
      },
      `${names.formats[format]} · ${counted(decks, "deck")}`,
    );
  const wanted = asked.get("format");
  const missed = wanted !== page.format && Object.hasOwn(names.formats, wanted);
  return [
    element(
      "nav",
      { className: "tabs", ariaLabel: "Formats that play it" },
      entry.profiles.map(tab),
    ),
    missed &&
      caution(
        `No ${names.formats[wanted]} deck here has it, so this is ${names.formats[page.format]}.`,
      ),
  ];
}

async function notFound(kind, name) {
  const matches = name ? await search(name) : [];
  const problem = name ? `No ${kind} here is named “${name}”.` : "Type a name in the search box.";
  return [
    element("div", { className: "hero" }, element("h1", {}, "Not found")),
    box(problem, matches.length ? "These come close." : "", matches.map(matchLink)),
  ];
}

/** Fill the page with `render(entry, profile, index)`. In an empty corpus there is no profile. */
async function showProfile(kind, render) {
  const holder = document.getElementById("profile");
  const name = asked.get("name") ?? "";
  try {
    const index = await load("index");
    const { entries, shard_size } = index[kind];
    const position = entries.findIndex(([listed]) => listed === name);
    if (position < 0) return holder.append(...(await notFound(kind, name)));
    const entry = (await load(`${kind}-${Math.floor(position / shard_size)}`))[
      position % shard_size
    ];
    const wanted = asked.get("format") ?? page.format;
    const busiest = [...entry.profiles].sort((a, b) => b.decks - a.decks)[0];
    const profile = entry.profiles.find(({ format }) => format === wanted) ?? busiest;
    page.format = profile?.format ?? page.format;
    document.title = `${name} · decklore`;
    holder.append(...present(render(entry, profile, index)));
  } catch (error) {
    holder.append(caution(`${error.message} Run “decklore report” again.`));
    throw error;
  } finally {
    holder.ariaBusy = false;
  }
}
