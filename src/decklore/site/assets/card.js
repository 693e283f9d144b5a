// The page of a card: what `decklore card` says of it, and its combos.
"use strict";

function cardTags(entry, profile) {
  const bans = Object.entries(entry.bans).filter(([format]) => format !== "cedh");
  return [
    entry.roles.map((role) => tag(role)),
    entry.is_game_changer && tag("Game Changer"),
    profile.is_restricted && tag("banned as a commander", "banned"),
    bans.map(([format, ban]) => tag(`${ban} in ${words.formats[format]}`, "banned")),
  ];
}

/** The commanders that stored decks describe take their ranks among those that EDHREC does. */
function topCommanders({ commanders: stored = [], edhrec_commanders = [], listed_commanders }) {
  const ranked = edhrec_commanders.map((row) => ({ ...row, rests_on: "edhrec" }));
  for (const row of stored) ranked.splice(row.rank, 0, row);
  const commanders = ranked.slice(0, listed_commanders);
  if (commanders.length === 0) return null;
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
    commanders.some((row) => row.rests_on === "edhrec") && credit("edhrec"),
  );
}

function partners({ partners: rows, partners_on_edhrec: onEdhrec }) {
  if (!rows) return null;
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
  return box("Partners", note, table(rows, cells, { by: "Score" }), onEdhrec && credit("edhrec"));
}

function substitutes({ job, counts }, { substitutes: listed, format }) {
  if (!listed) return box("Substitutes", "No well played card is known to do its job.");
  const rows = listed.map((row) => {
    const { position } = known.card.get(row.card);
    const edhrec_decks = format === "commander" ? counts.edhrec_decks[position] : 0;
    return { ...row, decks: counts.decks[format][position], edhrec_decks };
  });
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

function cardTrend({ quarters = [], trends: [trend] = [] }) {
  const ofEligible = (decks, eligible) => `${number(decks)} of ${counted(eligible, "deck")}`;
  return trendBox(
    trend,
    (period) => ofEligible(trend[`${period}_decks`], trend[`${period}_eligible_decks`]),
    "Each bar is its share of a quarter's decks that could play it.",
    quarters.map(({ quarter, decks, eligible_decks }) => ({
      label: `${Math.floor(quarter / 4)} Q${(quarter % 4) + 1}`,
      value: decks / eligible_decks,
      note: ofEligible(decks, eligible_decks),
    })),
  );
}

/** List the decks that the card leads, or else link to its page as a commander if it may be one. */
function asCommander({ name, can_lead }) {
  const ownPage = element("a", { href: address("commander", name) }, "Its commander page →");
  return (
    ledBox("As a commander", "See how the decks that it leads are built.", name) ||
    (can_lead && box("As a commander", "It leads no deck here.", ownPage))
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
      (entry.themes ?? []).map(({ theme }) => themeLink(theme)),
    ),
    columns(
      cardBox(entry.cards[0], "Rules text", cardTags(entry, profile)),
      asCommander(entry),
      cardTrend(profile),
    ),
    columns(
      topCommanders(profile),
      partners(profile),
      substitutes(entry, profile),
      combosBox(entry, profile, "Known combos that it is a part of.", "The decks"),
    ),
    columns(priceHistory(entry), playHistory(entry), legalityHistory(entry)),
  ];
});
