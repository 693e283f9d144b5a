// The page of a commander: what `decklore commander` says of it, its combos and its history.
"use strict";

const edhrecCredit = (profile) => profile.rests_on === "edhrec" && credit("edhrec");

function picks(profile) {
  const whose = profile.rests_on === "edhrec" ? "its decks on EDHREC" : "its decks";
  const cells = [
    cardColumn,
    inclusionColumn(),
    estimateColumn,
    numberColumn(
      "Synergy",
      (row) => row.synergy,
      points,
      "Inclusion less the card's share of all decks that could play it, in percentage points.",
    ),
    priceColumn,
  ];
  const list = (title, note, rows, by) =>
    box(title, note, table(rows, cells, { by }), edhrecCredit(profile));
  return columns(
    list(
      "Highest synergy",
      `What ${whose} play far more than other decks do.`,
      profile.synergy_cards ?? [],
      "Synergy",
    ),
    list("Most played", `What ${whose} hold most often.`, profile.cards ?? [], "Inclusion"),
  );
}

function buildsBox({ builds, decks, near_precons }) {
  if (!builds.length) return null;
  const all = decks - near_precons;
  const rest = all - sum(builds.map((build) => build.decks));
  const marks = (cards) =>
    separated(
      cards.map((card) => named("card", card)),
      " · ",
    );
  const cells = [
    textColumn("Build", (row) => row.name ?? ""),
    textColumn("Marked by", (row) => (row.cards ? marks(row.cards) : "None of these")),
    numberColumn(
      "Decks",
      (row) => row.decks,
      number,
      "Its decks here that play half or more of these cards.",
    ),
    numberColumn(
      "Share",
      (row) => row.share,
      share,
      "Of its decks here, those close to a precon aside.",
    ),
  ];
  const rows = present([builds, rest > 0 && { decks: rest, share: rest / all }]);
  const note = "Groups of its decks here, with the cards that set each apart.";
  return box("Distinct builds", note, table(rows, cells, { shown: rows.length }));
}

function norms(profile) {
  const cells = [
    textColumn("Role", (row) => row.role),
    numberColumn(
      "Mean",
      (row) => row.mean,
      (mean) => mean.toFixed(0),
      "The cards of this role in a deck, on average.",
    ),
    numberColumn(
      "Usual",
      (row) => row.low,
      (low, row) => `${low} to ${row.high}`,
      "About two decks in three lie in this range.",
    ),
  ];
  const note = "How many cards of each role its decks hold.";
  return (
    profile.norms &&
    box("Counts", note, table(profile.norms, cells), edhrecCredit(profile))
  );
}

function brewLink({ name, bans }) {
  const href = `deck.html?${new URLSearchParams({ brew: name, format: page.format })}`;
  const isServed = Object.values(words.links).includes("deck.html");
  return isServed && !bans[page.format] && element("a", { href }, "Brew it to a budget →");
}

/** Add up what the cards of an average deck cost, and count those without a price. */
function deckPrice({ average_deck: slots = [] }) {
  const priceOf = ({ card }) => known.card.get(card).price;
  return {
    total: sum(slots.map((slot) => slot.quantity * priceOf(slot))),
    unpriced: slots.filter((slot) => priceOf(slot) === null).length,
  };
}

/**
 * Show the average deck. Only quantities and names can be selected, so a selection is a deck list.
 */
function averageDeck(profile) {
  const { average_deck: slots, deck_text } = profile;
  if (!slots) return null;
  const line = ({ quantity, card }) => {
    const { price, identity } = known.card.get(card);
    const item = element("li", {}, `${quantity} `, link("card", card));
    Object.assign(item.dataset, { price: money(quantity * price) || "", identity });
    return item;
  };
  const group = (type) => {
    const cards = slots.filter((slot) => slot.type === type);
    const count = sum(cards.map((slot) => slot.quantity));
    return [element("h4", {}, `${type} (${count})`), element("ul", {}, cards.map(line))];
  };
  const types = [...new Set(slots.map((slot) => slot.type))];
  const list = element("div", { className: "decklist" }, types.map(group));
  // All of it is copied as the button does, since a bare list leaves its commander to be guessed.
  list.oncopy = (event) => {
    const isSelected = (item) => getSelection().containsNode(item, true);
    if (![...list.querySelectorAll("li")].every(isSelected)) return;
    event.clipboardData.setData("text/plain", deck_text);
    event.preventDefault();
  };
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(deck_text)}`;
  const file = element("a", { href, download: `${fold(profile.commander)}.txt` }, "Download");
  const brew = brewLink(known.commander.get(profile.commander));
  const { total, unpriced } = deckPrice(profile);
  const price = total > 0 && [
    element("b", { title: words.price }, money(total)),
    unpriced > 0 && element("span", {}, `and ${counted(unpriced, "card")} without a price`),
  ];
  return box(
    "Average deck",
    "Its likeliest legal cards, in its usual mix of types.",
    element("p", { className: "links actions" }, copyButton(deck_text), file, brew, price),
    list,
    edhrecCredit(profile),
  );
}

function tournamentResults({ results, samples }) {
  if (!results) return null;
  const { wins, losses, draws } = results;
  const rows = [
    [
      "Matches won",
      `won ${number(wins)}, lost ${number(losses)}, drew ${number(draws)}. `,
      "win_rate",
      "win_rate",
    ],
    ["In the top quarter of its event", "", "top_quarter_rate", "top_quarter"],
  ]
    .filter(([, , rate]) => results[rate] !== null)
    .map(([measure, counts, rate, bound]) => ({
      measure: [measure, " ", small(`${counts}It rests on ${samples[rate]}.`)],
      rate: results[rate],
      low: results[`${bound}_low`],
      high: results[`${bound}_high`],
      usual: results[`format_${rate}`],
    }));
  const rate = (value, row) => [
    percent(value),
    " ",
    small(`${percent(row.low)} to ${percent(row.high)}`),
  ];
  const cells = [
    textColumn("Measure", (row) => row.measure),
    numberColumn("Rate", (row) => row.rate, rate, "With its 95% interval below."),
    numberColumn(
      "All commanders",
      (row) => row.usual,
      percent,
      "The same rate for the whole field.",
    ),
  ];
  const otherwise = "None of them was at an event whose whole field is known.";
  const note = "A result counts only where the whole field is known.";
  return box("Tournament results", note, table(rows, cells, { otherwise }));
}

/** Write the first and last of some dates as part of a sentence, cut to `length` characters. */
function dateSpan(first, last, length) {
  const days = [...new Set(present([first, last]).map((day) => day.slice(0, length)))];
  return days.length > 0 ? `, ${days.join(" to ")}` : "";
}

function matchupsBox({ matchups }) {
  if (!matchups) return null;
  const { matches, events, first_played, last_played, sources, opponents } = matchups;
  const record = (count, { wins, losses, draws }) => [
    number(count),
    " ",
    small(present([`${wins}–${losses}`, draws && `–${draws}`]).join("")),
  ];
  const rate = (value, row) => [
    percent(value),
    " ",
    small(`${percent(row.win_rate_low)} to ${percent(row.win_rate_high)}`),
  ];
  const cells = [
    textColumn("Against", (row) => named("commander", row.opponent)),
    numberColumn(
      "Matches",
      (row) => row.wins + row.losses + row.draws,
      record,
      "With its wins, losses and any draws below.",
    ),
    numberColumn("Won", (row) => row.win_rate, rate, "With its 95% interval below."),
  ];
  const note =
    `From ${number(matches)} ${matches === 1 ? "match" : "matches"} against other commanders in ` +
    `${counted(events, "event")}${dateSpan(first_played, last_played)} (${sources.join(", ")}).` +
    (sources.includes("mtgo") ? " Magic Online publishes only the matches of its play-offs." : "");
  return box("Matchups", note, table(opponents, cells, { by: "Matches" }));
}

function cardResultsBox({ card_results }) {
  if (!card_results) return null;
  const { tested, first_month, last_month, sure } = card_results;
  const effect = (value, row) => [
    points(value),
    " ",
    small(`${points(row.effect_low)} to ${points(row.effect_high)}`),
  ];
  const cells = [
    cardColumn,
    numberColumn(
      "Entries",
      (row) => row.entries_with,
      (entries, row) => [number(entries), " ", small(`${number(row.entries_without)} without`)],
      "Its entries with the card, in the months that also have some without it.",
    ),
    numberColumn(
      "Effect",
      (row) => row.effect,
      effect,
      "How much more of the field an entry with the card beat than one without, in the same " +
        "month, in percentage points. Its interval is below.",
    ),
  ];
  const note =
    `Of ${counted(tested, "card")} tested${dateSpan(first_month, last_month, 7)}, ` +
    (sure.length > 0
      ? "these surely go with better or worse finishes. The card need not be the cause."
      : "none surely goes with better or worse finishes. Only a large effect could be told from chance.");
  return box("Cards and finishes", note, sure.length > 0 && table(sure, cells, { by: "Effect" }));
}

function commanderTrend({ months = [], trends: [trend] = [] }) {
  return trendBox(
    trend,
    (period) => `${number(trend[`${period}_entries`])} entries`,
    "Each bar is its share of what was played in a month.",
    months.map(({ month, entries, all_entries: all }) => ({
      label: month.slice(0, 7),
      value: entries / all,
      note: `${number(entries)} of ${number(all)}`,
    })),
  );
}

function basis({ rests_on, decks }) {
  const own = decks
    ? `This corpus has only ${counted(decks, "deck")} of it`
    : "This corpus has no deck of it";
  const text = `${own}, so its cards, counts and average deck rest on EDHREC's counts.`;
  return rests_on === "edhrec" && element("p", { className: "basis" }, text);
}

/** Point to what helps with a commander whose own decks are unknown. */
function startingPoints(entry) {
  const colours = words.identities[entry.identity];
  const href = `${page.format}/${entry.identity}.html`;
  const links = [brewLink(entry), element("a", { href }, `What ${colours} decks play →`)];
  return box(
    "Where to start",
    "The page of its colours has their most played cards and themes.",
    element("p", { className: "links" }, links),
  );
}

/** Give a commander that is played only in pairs the average deck of its usual pair. */
async function borrowAverageDeck(profile) {
  if (!profile.usual_pair) return;
  const { profiles } = await lookUp("commander", profile.usual_pair);
  const { average_deck, deck_text } = profiles.find(({ format }) => format === profile.format) ?? {};
  Object.assign(profile, { average_deck, deck_text });
}

/**
 * Look up a commander or pair. The index has only those with decks, so any other is put together
 * from its cards.
 */
async function findCommander(name) {
  await loadIndex();
  const names = known.card.has(name) ? [name] : [...new Set(name.split(" + "))].sort();
  const listed = await lookUp("commander", names.join(" + "));
  if (listed) await Promise.all(listed.profiles.map(borrowAverageDeck));
  if (listed || names.length > 2) return listed;
  const members = await Promise.all(names.map((member) => lookUp("card", member)));
  if (!members.every(Boolean)) return undefined;
  const [first, second] = members;
  if (!(second ? first.pairs_with?.includes(second.position) : first.can_lead)) {
    return undefined;
  }
  const colours = [..."WUBRG"].filter((c) => members.some(({ identity }) => identity.includes(c)));
  const bansOf = ({ can_lead, banned_as_commander: formats, bans }) =>
    can_lead ? Object.fromEntries(formats.map((format) => [format, "banned"])) : bans;
  return {
    name: names.join(" + "),
    identity: colours.join("") || "C",
    bans: Object.assign({}, ...members.map(bansOf)),
    cards: members.flatMap((card) => card.cards),
    profiles: [],
  };
}

function commanderPage(entry, profile, tabs) {
  const price = profile && deckPrice(profile).total;
  const figures = profile && {
    "Decks on EDHREC": profile.edhrec_decks && number(profile.edhrec_decks),
    [`${decksWord()} here`]: number(profile.decks),
    "Close to a precon": profile.near_precons && number(profile.near_precons),
    "Average deck": price && `$${number(Math.round(price))}`,
  };
  const pairs = ledBox("As one of a pair", "", entry.name, entry.name);
  const cards = entry.cards.map((card) => cardBox(card, link("card", card.name)));
  const top = [heading("Commander", entry, figures ?? {}), tabs];
  if (!profile) {
    const apart =
      entry.cards.length > 1 &&
      entry.cards.map(({ name }) => ledBox(`Other decks of ${name}`, "", name, entry.name));
    const why = caution("Too few decks to tell how it is built.");
    return [top, why, columns(cards, pairs || startingPoints(entry), apart)];
  }
  if (profile.usual_pair) {
    const deck = averageDeck({ ...profile, commander: profile.usual_pair });
    return [top, caution(profile.caution), columns(cards, pairs), deck];
  }
  const results = present([tournamentResults(profile), cardResultsBox(profile)]);
  const matchups = matchupsBox(profile);
  const facts = present([cards, pairs, !matchups && results]);
  const last = [buildsBox(profile), commanderTrend(profile), deckHistory(entry)];
  // The counts fill a gap at the top if there is one.
  (facts.length % 2 ? facts : last).push(norms(profile));
  return [
    top,
    sampleNote(profile.samples.decks),
    basis(profile),
    caution(profile.caution),
    themesRow(
      page.format === "commander" ? "Themes" : "Themes in casual decks",
      profile.themes.map((one) =>
        themeLink(one.theme, entry.identity, " ", small(percent(one.share))),
      ),
    ),
    columns(facts),
    matchups &&
      columns(matchups, results.length > 0 && element("div", { className: "stack" }, results)),
    picks(profile),
    averageDeck(profile),
    combosBox(
      entry,
      profile,
      "The combos in its decks here, then others that use this commander.",
      "Its decks",
    ),
    columns(last),
  ];
}

showProfile("commander", commanderPage, findCommander);
