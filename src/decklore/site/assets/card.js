// The page of a card: what `decklore card` says of it, and its combos.
"use strict";

function cardTags(entry, profile) {
  const bans = Object.entries(entry.bans).filter(([format]) => format !== "cedh");
  return [
    profile.roles.map((role) => tag(role)),
    profile.is_game_changer && tag("Game Changer"),
    profile.legality === "restricted" && tag("banned as a commander", "banned"),
    bans.map(([format, ban]) => tag(`${ban} in ${words.formats[format]}`, "banned")),
  ];
}

function topCommanders({ commanders, rests_on }) {
  const atLeast = numberColumn(
    "At least",
    (row) => row.inclusion_low,
    (low) => percent(low),
    "The lower end of inclusion's 95% interval, so that a few decks do not outrank thousands.",
  );
  return box(
    "Top commanders",
    "Those whose decks most surely play it.",
    table(commanders, [commanderColumn, inclusionColumn(), atLeast, estimateColumn], {
      by: "At least",
      otherwise: "None.",
    }),
    rests_on !== "decks" && credit("edhrec"),
  );
}

function partners(rows) {
  const cells = [
    textColumn("Card", (row) => [
      named("card", row.card),
      row.relation === "twins" && [" ", tag("twins")],
    ]),
    numberColumn(
      "Score",
      (row) => row.score,
      decimal,
      "How strongly one card calls for the other. Higher is stronger.",
    ),
    numberColumn("Decks", (row) => row.together, number, "The decks here that play both."),
    priceColumn,
  ];
  const note = "Cards that players choose to go with it. Twins do the same job.";
  const onEdhrec = rows.some((row) => row.rests_on !== "decks");
  return box("Partners", note, table(rows, cells, { by: "Score" }), onEdhrec && credit("edhrec"));
}

function substitutes({ substitutes: rows, job }) {
  if (rows.length === 0) return box("Substitutes", "No well played card is known to do its job.");
  const onEdhrec = rows.some((row) => row.edhrec_decks);
  const decks = (count, row) => [
    number(count),
    " ",
    onEdhrec && small(`${number(row.edhrec_decks)} on EDHREC`),
  ];
  const cells = [
    cardColumn,
    numberColumn(
      "Similarity",
      (row) => row.score,
      decimal,
      "How alike the two are, by their text and the decks that play them.",
    ),
    numberColumn(
      "Quality",
      (row) => row.quality,
      decimal,
      "How readily decks choose it over its own substitutes.",
    ),
    numberColumn("Decks", (row) => row.decks, decks, "The decks here that play it."),
    priceColumn,
  ];
  const list = table(rows, cells, { by: "Similarity" });
  const note = job ? `Cards that do its main job: each ${job}.` : "Cards that read much like it.";
  return box("Substitutes", note, list, onEdhrec && credit("edhrec"));
}

function cardTrend({ history, trend }) {
  const ofEligible = (decks, eligible) => `${number(decks)} of ${counted(eligible, "deck")}`;
  return trendBox(
    trend,
    (period) => ofEligible(trend[`${period}_decks`], trend[`${period}_eligible_decks`]),
    "Each bar is its share of a quarter's decks that could play it.",
    history.map(({ quarter, decks, eligible_decks }) => ({
      label: `${quarter.slice(0, 4)} Q${Math.ceil(quarter.slice(5, 7) / 3)}`,
      value: decks / eligible_decks,
      note: ofEligible(decks, eligible_decks),
    })),
  );
}

/** List the decks that the card leads, or else link to its page as a commander if it may be one. */
function asCommander({ name, commander_bans }) {
  const ownPage = element("a", { href: address("commander", name) }, "Its commander page →");
  return (
    ledBox("As a commander", "See how the decks that it leads are built.", name) ||
    (commander_bans && box("As a commander", "It leads no deck here.", ownPage))
  );
}

showProfile("card", (entry, profile, tabs) => {
  const figures = {
    [`${decksWord()} here`]: profile.decks && number(profile.decks),
    [`Of ${number(profile.eligible_decks)} that could play it`]:
      profile.decks && percent(profile.decks / profile.eligible_decks),
    "Decks on EDHREC": profile.edhrec_decks && number(profile.edhrec_decks),
    "Of those in its colours": profile.edhrec_decks && percent(profile.edhrec_share),
    Quality: decimal(profile.quality),
  };
  return [
    heading("Card", entry, figures),
    tabs || caution("No deck here plays it."),
    sampleNote(JSON.parse(document.getElementById("samples").textContent)[page.format]),
    themesRow(
      "Themes",
      entry.themes.map(([theme]) => themeLink(theme)),
    ),
    columns(
      cardBox(entry.cards[0], "Rules text", cardTags(entry, profile)),
      asCommander(entry),
      cardTrend(profile),
    ),
    columns(
      profile.commanders.length > 0 && topCommanders(profile),
      profile.partners.length > 0 && partners(profile.partners),
      substitutes(profile),
      combosBox(profile.combos, "Known combos that it is a part of.", "The decks"),
    ),
    columns(priceHistory(entry), playHistory(entry), legalityHistory(entry)),
  ];
});
