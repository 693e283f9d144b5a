// The deck page works as a plain form. This sends it without leaving the page, and puts the server's
// answer in its place, so that focus and scroll stay where they were.
"use strict";

const deck = document.getElementById("deck");
const byId = (id) => document.getElementById(id);

function showAnswer(html) {
  const answer = new DOMParser().parseFromString(html, "text/html");
  const unfolded = [...deck.querySelectorAll("details[id][open]")].map(({ id }) => id);
  deck.replaceChildren(...answer.getElementById("deck").childNodes);
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  document.title = answer.title;
  // After a new build, search has other data to load.
  Object.assign(page, answer.documentElement.dataset);
}

function showError(text) {
  Object.assign(byId("error"), { textContent: text, hidden: false }).focus();
}

async function send(button) {
  const response = await fetch(deck.action, { method: "POST", body: new FormData(deck, button) });
  if (response.status === 413) throw new Error("That is too large for a deck.");
  const text = await response.text();
  if (!response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(text);
  return text;
}

deck.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (deck.ariaBusy) return;
  const button = event.submitter;
  const pressed = button?.id ? button : document.activeElement;
  deck.ariaBusy = true;
  try {
    const html = await send(button);
    const { top } = pressed.getBoundingClientRect();
    showAnswer(html);
    history.replaceState(html, "", deck.action);
    const same = !button?.dataset.focus && byId(pressed.id);
    if (!byId("error").hidden) byId("error").focus();
    else if (same?.checkVisibility?.()) {
      same.focus({ preventScroll: true });
      scrollBy(0, same.getBoundingClientRect().top - top);
    } else (byId(button?.dataset.place) ?? byId("title")).focus();
    byId("announcement").textContent = byId("spent")?.textContent ?? "";
  } catch (error) {
    byId("file").value = "";
    const isDown = error instanceof TypeError;
    showError(isDown ? "No answer. Start `decklore serve` again, then retry." : error.message);
  } finally {
    deck.ariaBusy = null;
  }
});

// The tab's history keeps the last answer, for a reload and for the way back from a card's page.
if (history.state) showAnswer(history.state);

on("keydown", "[data-enter]", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  // A suggestion that Enter picks is in the field only after this event.
  setTimeout(() => byId(field.dataset.enter).click());
});

const checkFile = () => deck.requestSubmit(deck.querySelector("[value=check]"));
on("change", "#file", checkFile);
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "dragover") return;
    const first = new DataTransfer();
    first.items.add(event.dataTransfer.files[0]);
    byId("file").files = first.files;
    checkFile();
  });
}

on("input", "[list=commanders]", async (field) => {
  const commanders = (await searchEntries()).filter(({ kind }) => kind === "commander");
  const found = closest(commanders, field.value).slice(0, MOST_MATCHES);
  byId("commanders").replaceChildren(...found.map(({ name }) => new Option(name, name)));
});
