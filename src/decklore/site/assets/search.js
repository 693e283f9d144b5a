// The search box at the top of every page. Its index is loaded on first use.
"use strict";

const MOST_MATCHES = 10;
/** A deck that a name leads counts as much as this many that play it. */
const COMMANDER_WEIGHT = 20;
const COLOUR_WORDS = { W: "white", U: "blue", B: "black", R: "red", G: "green", C: "colorless" };

const squash = (folded) => folded.replaceAll(" ", "");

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

/** Score how well a folded name matches a folded query: 0 is exactly, and Infinity not at all. */
function distance(name, query) {
  if (squash(name) === squash(query)) return 0;
  if (name.startsWith(query)) return 1;
  if (name.includes(` ${query}`) || squash(name).startsWith(squash(query))) return 2;
  return query.split(" ").every((word) => name.includes(word)) ? 3 : Infinity;
}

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
  const within = (far) =>
    entries
      .map((entry) => [far(entry), entry])
      .filter(([found]) => found < Infinity)
      .sort(([a, first], [b, second]) => a - b || second.weight - first.weight)
      .map(([, entry]) => entry);
  // Some names are nothing but punctuation.
  if (!query) return within(({ name }) => (name.includes(text) ? 0 : Infinity));
  const close = within(({ key }) => distance(key, query));
  return close.length ? close : within(({ key }) => looseDistance(key, query));
}

/** List what can be searched for. A commander ranks above its own card, so its name leads to it. */
const searchEntries = remembered(async () => {
  await loadIndex();
  const led = new Map();
  for (const { name, decks, edhrec_decks } of known.commander.values()) {
    const weight = COMMANDER_WEIGHT * (sum(Object.values(decks)) + edhrec_decks);
    for (const member of new Set([name, ...name.split(" + ")])) {
      led.set(member, (led.get(member) ?? 0) + weight);
    }
  }
  const entry = (kind, { name, identity }, weight) => ({
    kind,
    name,
    identity,
    weight,
    key: fold(name),
  });
  return [
    ...Object.entries(words.identities).map(([identity, name]) =>
      entry("colours", { name, identity }, Number.MAX_SAFE_INTEGER),
    ),
    ...[...known.commander.values()].map((one) => entry("commander", one, led.get(one.name))),
    ...[...known.card.values()].map((one) =>
      entry("card", one, Math.min(one.played, led.get(one.name) ?? Infinity)),
    ),
  ];
});

/** Return the identity that the text spells in letters or words, such as `bu` or `blue black`. */
function spelledIdentity(text) {
  const letters = Object.entries(COLOUR_WORDS).reduce(
    (spelled, [letter, word]) => spelled.replace(word, letter),
    squash(fold(text)).replace(/^mono/, ""),
  );
  const sorted = (identity) => [...identity.toUpperCase()].sort().join("");
  return Object.keys(words.identities).find((identity) => sorted(identity) === sorted(letters));
}

async function search(text) {
  const entries = await searchEntries();
  const identity = spelledIdentity(text);
  const colours = entries.filter(
    (entry) => entry.kind === "colours" && entry.identity === identity,
  );
  return [...new Set([...colours, ...closest(entries, text)])].slice(0, MOST_MATCHES);
}

function matchLink({ kind, name, identity }) {
  const href =
    kind === "colours" ? `${page.root}${page.format}/${identity}.html` : address(kind, name);
  const text = element("span", {}, name, " ", pips(identity));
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
