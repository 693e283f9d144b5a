// The page of a theme: what `decklore theme` says of it. `identity` in the address narrows it.
"use strict";

/** Tell whether a deck of the colours `allowed` may play something of the colours `identity`. */
const isWithin = (identity, allowed) =>
  [...identity].every((c) => c === "C" || allowed.includes(c));

function themeLists({ theme_cards = [], followers = [], rests_on }, allowed) {
  const within = (kind, rows) =>
    rows.filter((row) => isWithin(known[kind].get(row[kind]).identity, allowed));
  const cardCells = [
    cardColumn,
    numberColumn(
      "Weight",
      (row) => row.weight,
      (value) => [element("meter", { value, ariaHidden: true }), decimal(value)],
      "How much the card belongs to the theme, where its first card has 1.",
    ),
    priceColumn,
  ];
  const commanderCells = [
    commanderColumn,
    numberColumn("Share", (row) => row.share, percent, "The theme's part of what its decks do."),
    numberColumn(
      "Decks",
      (row) => row.share * row.decks,
      (decks, row) => [number(Math.round(decks)), " ", small(`of ${number(row.decks)}`)],
      "That share of all its casual decks.",
    ),
  ];
  const list = (title, note, rows, cells, by) =>
    box(
      title,
      note,
      table(rows, cells, { by, shown: 20, otherwise: "None in these colours." }),
      rests_on !== "decks" && credit("edhrec"),
    );
  return columns(
    list("Cards", "The most telling first.", within("card", theme_cards), cardCells, "Weight"),
    list(
      "Commanders",
      "Those that bring it the most decks first.",
      within("commander", followers),
      commanderCells,
      "Decks",
    ),
  );
}

function colourChoice(identity) {
  const option = ([value, name]) => {
    const text = value === "WUBRG" ? "Any colours" : `${name} (${value})`;
    return element("option", { value, selected: value === identity }, text);
  };
  const { WUBRG, ...fewer } = words.identities;
  const options = Object.entries({ WUBRG, ...fewer }).map(option);
  return element("select", { autocomplete: "off" }, options);
}

showEntry("theme", (profile) => {
  const { name, share: part } = profile;
  // Themes are measured on casual decks, so their cards and commanders open in that format.
  page.format = "commander";
  const wanted = asked.get("identity");
  const choice = colourChoice(Object.hasOwn(words.identities, wanted) ? wanted : "WUBRG");
  const holder = element("div");
  const fill = () => {
    const identity = choice.value === "WUBRG" ? null : choice.value;
    const related = profile.related.map((other) => themeLink(other, identity));
    holder.replaceChildren(
      ...present([themesRow("Often played with", related), themeLists(profile, choice.value)]),
    );
  };
  choice.onchange = () => {
    const here = new URL(location.href);
    here.searchParams.set("identity", choice.value);
    history.replaceState(history.state, "", here);
    fill();
  };
  fill();
  const figures = {
    "Of casual Commander": percent(part),
    Cards: number(profile.theme_cards?.length ?? 0),
    Commanders: number(profile.followers?.length ?? 0),
    Stability: decimal(profile.stability),
  };
  return [
    hero(["Theme · ", element("a", { href: "themes.html" }, "All themes")], name, figures),
    element("label", { className: "within" }, "For a deck of", choice),
    holder,
  ];
});
