// The search box at the top of every page. Its index is loaded on first use.
"use strict";

const MOST_MATCHES = 10;
/** A deck that a name leads counts as much as this many that play it. */
const COMMANDER_WEIGHT = 20;
/** A name that begins with the query as whole words counts as this many times more played. */
const WHOLE_WORD_WEIGHT = 20;
/** The ways in which a name can match a query, from the best. */
const MATCH = { exact: 0, start: 1, laterWord: 2, mistypedFirstWord: 3, inside: 4 };

/** Count the fewest letters to add, drop, change or swap to find `query` somewhere in `text`. */
function typos(text, query) {
  let [older, last, row] = [0, 0, 0].map(() => new Array(text.length + 1).fill(0));
  for (let q = 1; q <= query.length; q++) {
    row[0] = q;
    for (let t = 1; t <= text.length; t++) {
      const changed = last[t - 1] + (query[q - 1] === text[t - 1] ? 0 : 1);
      const isSwap = q > 1 && query[q - 1] === text[t - 2] && query[q - 2] === text[t - 1];
      row[t] = Math.min(changed, last[t] + 1, row[t - 1] + 1, isSwap ? older[t - 2] + 1 : q);
    }
    [older, last, row] = [last, row, older];
  }
  return Math.min(...last);
}

/** Say how an entry matches a folded query, as one of `MATCH`, or Infinity if it does not. */
function distance({ key, kind, isUnplayable }, query) {
  // A card that no deck may hold does not hide the commanders that share its name.
  if (squash(key) === squash(query)) return isUnplayable ? MATCH.start : MATCH.exact;
  if (key.startsWith(query)) return MATCH.start;
  if (key.includes(` ${query}`) || squash(key).startsWith(squash(query))) return MATCH.laterWord;
  // Players call a commander by its first word, and spell that by ear.
  if (kind !== "card" && isMistyped(key.split(" ")[0], query)) return MATCH.mistypedFirstWord;
  return query.split(" ").every((word) => key.includes(word)) ? MATCH.inside : Infinity;
}

const isMistyped = (word, query) =>
  query.length >= 4 && Math.abs(word.length - query.length) <= 1 && typos(word, query) <= 1;

/** Score a match while allowing one typo in a query of four letters, and two in one of nine. */
function looseDistance(name, query) {
  const letters = squash(query);
  const allowed = (letters.length >= 4) + (letters.length >= 9);
  // Each letter that the name lacks is a typo, which rules out most names at once.
  if ([...letters].filter((letter) => !name.includes(letter)).length > allowed) return Infinity;
  const wordByWord = query.includes(" ") && sum(query.split(" ").map((word) => typos(name, word)));
  const found = Math.min(typos(squash(name), letters), wordByWord || Infinity);
  const isWhole = Math.abs(squash(name).length - letters.length) <= found;
  return found <= allowed ? found - isWhole / 2 : Infinity;
}

/** Return the entries whose `key` matches the text, the closest and then the most played first. */
function closest(entries, text) {
  const query = fold(text);
  const weight = (entry) =>
    entry.weight * (`${entry.key} `.startsWith(`${query} `) ? WHOLE_WORD_WEIGHT : 1);
  const within = (far) =>
    entries
      .map((entry) => [far(entry), entry])
      .filter(([found]) => found < Infinity)
      .sort(([a, first], [b, second]) => a - b || weight(second) - weight(first))
      .map(([, entry]) => entry);
  // Some names are nothing but punctuation.
  if (!query) return within(({ name }) => (name.includes(text) ? 0 : Infinity));
  const close = within((entry) => distance(entry, query));
  if (close.length && distance(close[0], query) <= MATCH.laterWord) return close;
  return [...new Set([...close, ...within(({ key }) => looseDistance(key, query))])];
}

/** List what can be searched for. A commander ranks above its own card, so its name leads to it. */
const searchEntries = remembered(async () => {
  const { card } = await loadIndex();
  const counts = [card.edhrec_decks, ...Object.values(card.decks)];
  const played = ({ position }) => sum(counts.map((each) => each[position]));
  const led = new Map();
  for (const { name, decks, edhrec_decks } of known.commander.values()) {
    const weight = COMMANDER_WEIGHT * (sum(Object.values(decks)) + edhrec_decks);
    for (const member of new Set([name, ...name.split(" + ")])) {
      led.set(member, (led.get(member) ?? 0) + weight);
    }
  }
  const entry = (kind, { name, identity, bans }, weight) => ({
    kind,
    name,
    identity,
    weight,
    key: fold(name),
    isUnplayable: bans?.[page.format] === "not legal",
  });
  return [
    ...Object.entries(words.identities).map(([identity, name]) =>
      entry("colours", { name, identity }, Number.MAX_SAFE_INTEGER),
    ),
    ...[...known.commander.values()].map((one) => entry("commander", one, led.get(one.name))),
    ...[...known.card.values()].map((one) =>
      entry("card", one, Math.min(played(one), led.get(one.name) ?? Infinity)),
    ),
    ...[...known.theme.values()].map((one) => entry("theme", one, one.decks)),
  ];
});

async function search(text) {
  const entries = await searchEntries();
  const identity = spelledIdentity(text);
  const colours = entries.filter(
    (entry) => entry.kind === "colours" && entry.identity === identity,
  );
  const [query, close] = [fold(text), closest(entries, text)];
  // Another word for a theme, such as “voltron”, gives way only to a name that matches exactly.
  const exact = close[0]?.key === query ? close.filter(({ key }) => key === query) : [];
  const isMeant = (name) => known.theme.get(name).synonyms.map(fold).includes(query);
  const themes = entries.filter(({ kind, name }) => kind === "theme" && isMeant(name));
  // Only their signs, which folding drops, tell +1/+1 counters from -1/-1 counters.
  const isTyped = ({ name }) => name.toLowerCase().startsWith(text.toLowerCase());
  for (const group of [exact, themes]) group.sort((a, b) => isTyped(b) - isTyped(a));
  return [...new Set([...colours, ...exact, ...themes, ...close])].slice(0, MOST_MATCHES);
}

function matchLink({ kind, name, identity }) {
  const href =
    kind === "colours" ? `${page.root}${page.format}/${identity}.html` : address(kind, name);
  const text = element("span", {}, name, " ", identity && pips(identity));
  return element("a", { href, className: "match" }, text, small(kind));
}

{
  const form = document.getElementById("search");
  const input = form.querySelector("input");
  const list = document.getElementById("matches");
  let chosen = 0;
  let listed = Promise.resolve();

  const open = (isOpen) => {
    list.hidden = !isOpen;
    input.ariaExpanded = isOpen;
  };

  const choose = (position) => {
    const options = [...list.querySelectorAll("a")];
    chosen = (position + options.length) % options.length;
    options.forEach((option, at) => (option.ariaSelected = at === chosen));
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  };

  const update = async () => {
    const text = input.value.trim();
    let [matches, problem] = [[], "Nothing here has such a name."];
    try {
      await searchEntries();
      if (text !== input.value.trim()) return;
      if (text) matches = await search(text);
    } catch (error) {
      problem = `${error.message} Press Enter to try again, or reload the page.`;
    }
    const options = matches.map((match, at) =>
      Object.assign(matchLink(match), { id: `match-${at}`, role: "option", tabIndex: -1 }),
    );
    list.replaceChildren(...(options.length ? options : [nothing(problem)]));
    choose(0);
    open(input.value.trim() !== "");
  };

  for (const type of ["focus", "input"]) input.addEventListener(type, () => (listed = update()));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape" || event.key === "Tab") open(false);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await listed;
    if (!list.querySelector("a")) await update();
    list.querySelector("[aria-selected=true]")?.click();
  });
  document.addEventListener("click", (event) => form.contains(event.target) || open(false));
}
