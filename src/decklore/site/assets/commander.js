// The page of a commander: what `decklore commander` says of it.
"use strict";

const separated = (parts, separator) => parts.map((part, at) => [at > 0 && separator, part]);

function picks(profile) {
  const cells = {
    Card: cardCell,
    "#Decks": ofEligible,
    "#Inclusion": (row) => share(row.inclusion),
    "#Synergy": (row) => points(row.synergy),
  };
  return columns(
    box(
      "Most played",
      "Inclusion is the share of its decks, among those not older than the card.",
      table(cells, profile.cards),
    ),
    box(
      "Highest synergy",
      "Synergy is inclusion less the card's share of all decks that could play it.",
      table(cells, profile.synergy_cards),
    ),
  );
}

function builds(profile) {
  const cells = {
    "Marked by": (row) =>
      separated(
        row.cards.map((card) => link("card", card)),
        " · ",
      ),
    "#Decks": (row) => number(row.decks),
    "#Share": (row) => share(row.share),
  };
  const none = "Its decks are too few, or too alike, to fall into builds.";
  return box(
    "Distinct builds",
    "Groups of its decks, with the cards that set each apart.",
    table(cells, profile.builds, none),
  );
}

function norms(profile) {
  const cells = {
    Role: (row) => row.role,
    "#Mean": (row) => row.mean.toFixed(0),
    "#Usual": (row) => `${row.low} to ${row.high}`,
  };
  return box("Counts", "How many cards of each role its decks hold.", table(cells, profile.norms));
}

function averageDeck(slots) {
  const line = (slot) =>
    element("li", {}, slot.quantity > 1 && `${slot.quantity} `, link("card", slot.card));
  const group = (type) => {
    const cards = slots.filter((slot) => slot.type === type);
    const count = cards.reduce((sum, slot) => sum + slot.quantity, 0);
    return [element("h4", {}, `${type} (${count})`), element("ul", {}, cards.map(line))];
  };
  const types = [...new Set(slots.map((slot) => slot.type))];
  const list = element("div", { className: "decklist" }, types.map(group));
  return box("Average deck", "Its likeliest cards, in its usual mix of types.", list);
}

function tournamentResults(results) {
  const record = `won ${results.wins}, lost ${results.losses}, drew ${results.draws}`;
  const rows = [
    [
      `Matches won (${record})`,
      results.win_rate,
      results.win_rate_low,
      results.win_rate_high,
      results.format_win_rate,
    ],
    [
      "In the top quarter of its event",
      results.top_quarter_rate,
      results.top_quarter_low,
      results.top_quarter_high,
      results.format_top_quarter_rate,
    ],
  ].filter(([, rate]) => rate !== null);
  const cells = {
    Measure: ([measure]) => measure,
    "#Rate": ([, rate]) => percent(rate),
    "#95% interval": ([, , low, high]) => `${percent(low)} to ${percent(high)}`,
    "#All commanders": ([, , , , usual]) => percent(usual),
  };
  return box(
    "Tournament results",
    `From ${number(results.entries)} of its entries.`,
    table(cells, rows),
  );
}

function pairings(rows) {
  const cells = {
    Commanders: (row) => link("commander", row.commander),
    "#Decks": (row) => number(row.decks),
  };
  return box("As one of a pair", "", table(cells, rows));
}

showProfile("commander", (entry, profile) => {
  const figures = {
    Decks: number(profile.decks),
    "Close to a precon": profile.near_precons && number(profile.near_precons),
  };
  const cards = entry.cards.map((card) => cardBox(card, link("card", card.card), []));
  return [
    heading("Commander", entry.commander, entry.identity, figures),
    formatTabs("commander", entry),
    caution(profile.caution),
    cards.length > 1 ? columns(cards) : cards,
    profile.results && tournamentResults(profile.results),
    picks(profile),
    columns(builds(profile), norms(profile)),
    profile.average_deck.length > 0 && averageDeck(profile.average_deck),
    profile.pairings.length > 0 && pairings(profile.pairings),
  ];
});
