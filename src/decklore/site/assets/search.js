// The search box at the top of every page. Its index is loaded on first use.
"use strict";

const MOST_MATCHES = 10;
let searchIndex;

/** Cards and commanders that match, the closest and then the most played first. */
async function search(text) {
  searchIndex ??= load("index").then((index) =>
    Object.entries(index).flatMap(([kind, { entries }]) =>
      entries.map(([name, identity, decks]) => ({ kind, name, identity, decks, key: fold(name) })),
    ),
  );
  const entries = await searchIndex;
  const query = fold(text);
  // Some names are nothing but punctuation.
  const far = (entry) =>
    query ? distance(entry.key, query) : entry.name.includes(text) ? 1 : Infinity;
  return entries
    .filter((entry) => far(entry) < Infinity)
    .map((entry) => ({ ...entry, far: far(entry) }))
    .sort((a, b) => a.far - b.far || b.decks - a.decks)
    .slice(0, MOST_MATCHES);
}

function matchLink(match) {
  return element(
    "a",
    { href: address(match.kind, match.name), className: "match" },
    element("span", {}, match.name, " ", pips(match.identity)),
    element("small", {}, match.decks ? match.kind : "unplayed card"),
  );
}

{
  const form = document.getElementById("search");
  const input = form.querySelector("input");
  const list = document.getElementById("matches");
  let chosen = 0;
  let listed = Promise.resolve();

  const open = (isOpen) => {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  };

  const choose = (position) => {
    const options = [...list.querySelectorAll("a")];
    chosen = (position + options.length) % options.length;
    options.forEach((option, at) => option.setAttribute("aria-selected", at === chosen));
    input.setAttribute("aria-activedescendant", `match-${chosen}`);
  };

  const update = async () => {
    const text = input.value.trim();
    const matches = await search(text);
    if (text !== input.value.trim()) return;
    const options = (text ? matches : []).map((match, at) =>
      Object.assign(matchLink(match), { id: `match-${at}`, role: "option" }),
    );
    const nothing = element("p", { className: "nothing" }, "No card or commander has such a name.");
    list.replaceChildren(...(options.length ? options : [nothing]));
    choose(0);
    open(text !== "");
  };

  for (const type of ["focus", "input"]) input.addEventListener(type, () => (listed = update()));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") open(false);
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await listed;
    list.querySelector("[aria-selected=true]")?.click();
  });
  document.addEventListener("click", (event) => form.contains(event.target) || open(false));
}
