// The page of a card: what `decklore card` says of it.
"use strict";

const LEGALITIES = {
  banned: "banned",
  not_legal: "not legal",
  restricted: "banned as a commander",
};

function cardFacts(entry, profile) {
  const tags = profile
    ? [profile.roles, profile.is_game_changer && "Game Changer", LEGALITIES[profile.legality]]
    : [];
  return cardBox(entry, "Rules text", present(tags));
}

function asCommander(entry, index) {
  const led = index.commander.entries.filter(([label]) => label.split(" + ").includes(entry.card));
  if (!led.length) return null;
  const busiest = led.sort(([, , a], [, , b]) => b - a).slice(0, 5);
  const links = busiest.map(([label]) => element("div", {}, link("commander", label)));
  return box("As a commander", "See how the decks that it leads are built.", links);
}

function trend({ history, trend }) {
  if (!history.length) {
    return box(
      "Trend",
      "",
      element("p", { className: "nothing" }, "Too few dated decks to show one."),
    );
  }
  const holder = element("div", { className: "chart", role: "figure", ariaLabel: "Trend" });
  const chart = {
    kind: "shares",
    x: "Quarter",
    y: "Share",
    labels: history.map(
      ({ quarter }) => `${quarter.slice(0, 4)} Q${Math.ceil(quarter.slice(5, 7) / 3)}`,
    ),
    values: history.map((row) => row.share),
    notes: history.map(ofEligible),
  };
  setTimeout(() => drawChart(holder, chart));
  const change =
    trend &&
    `${percent(trend.recent_share)} since ${trend.since}, against ${percent(trend.earlier_share)} just before. `;
  const note = `${change ?? ""}Each point is its share of the dated decks that could play it.`;
  return box(trend ? `Trend: ${trend.direction}` : "Trend", note, holder);
}

function cardLists(profile) {
  const partners = {
    Card: (row) => [cardCell(row), row.relation === "twins" && [" ", tag("twins")]],
    "#Score": (row) => decimal(row.score),
    "#Together": (row) => number(row.together),
  };
  const substitutes = {
    Card: (row) => link("card", row.card),
    "#Similarity": (row) => decimal(row.score),
    "#Quality": (row) => decimal(row.quality),
  };
  const commanders = {
    Commander: (row) => link("commander", row.commander),
    "#Decks": ofEligible,
    "#Inclusion": (row) => share(row.inclusion),
  };
  return [
    box(
      "Partners",
      "Cards that players choose to go with it. Twins do the same job.",
      table(partners, profile.partners),
    ),
    box(
      "Substitutes",
      "Cards that do its job. Quality is how readily decks choose a card over its substitutes.",
      table(substitutes, profile.substitutes),
    ),
    box(
      "Top commanders",
      "Those whose decks most surely play it.",
      table(commanders, profile.commanders, "None."),
    ),
    trend(profile),
  ];
}

showProfile("card", (entry, profile, index) => {
  const figures = profile?.decks && {
    Decks: number(profile.decks),
    [`Of ${number(profile.eligible_decks)} that could play it`]: percent(profile.share),
    Quality: decimal(profile.quality),
  };
  const leads = asCommander(entry, index);
  return [
    heading("Card", entry.card, entry.identity, figures),
    profile && formatTabs("card", entry),
    !entry.profiles.some(({ decks }) => decks) && caution("No deck here plays it."),
    leads ? columns(cardFacts(entry, profile), leads) : cardFacts(entry, profile),
    profile && columns(cardLists(profile)),
  ];
});
