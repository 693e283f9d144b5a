// The deck page works as a plain form. This sends it without leaving the page, and puts the server's
// answer in its place, so that focus and scroll stay where they were.
"use strict";

const deck = document.getElementById("deck");
const byId = (id) => document.getElementById(id);

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const hasDeck = (within) => Boolean(within.getElementById("spent"));

function showAnswer(answer) {
  const unfolded = [...deck.querySelectorAll("details[id][open]:not(#edit)")].map(({ id }) => id);
  deck.replaceChildren(...answer.getElementById("deck").childNodes);
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  document.title = answer.title;
  page.format = answer.documentElement.dataset.format;
  watchGoldfish();
}

function showError(text) {
  Object.assign(byId("error"), { textContent: text, hidden: false }).focus();
}

/** Return what each field holds, by its id. */
function fieldValues() {
  const fields = deck.querySelectorAll("input[name][id]:not([type=file]), select, #text");
  return Object.fromEntries([...fields].map(({ id, value }) => [id, value]));
}

function unfoldAround(field) {
  field.closest("details")?.setAttribute("open", "");
}

function fillFields(values) {
  for (const [id, value] of Object.entries(values)) {
    const field = byId(id);
    if (!field || field.value === value) continue;
    field.value = value;
    unfoldAround(field);
  }
}

// The tab keeps the page as it was left, for a reload and for any way back to it.

let saved = null;

function save() {
  const state = JSON.stringify({ html: document.documentElement.outerHTML, values: fieldValues() });
  try {
    sessionStorage.setItem("deck", state);
    saved = state;
  } catch {
    byId("working").textContent = "The browser cannot keep this deck. Copy it before you leave.";
  }
}

function restore() {
  const state = sessionStorage.getItem("deck");
  if (!state || state === saved) return;
  const { html, values } = JSON.parse((saved = state));
  showAnswer(parse(html));
  fillFields(values);
  byId("error").hidden = true;
  for (const copy of deck.querySelectorAll("[data-copy][data-label]")) {
    copy.textContent = copy.dataset.label;
  }
}

// Sending

async function send(body) {
  const response = await fetch(deck.action, { method: "POST", body });
  if (response.status === 413) throw new Error("That is too large for a deck.");
  const text = await response.text();
  if (!response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(text);
  const answer = parse(text);
  const error = answer.getElementById("error").textContent;
  // The deck on the screen stays if there is none to put in its place.
  if (error && !hasDeck(answer)) throw new Error(error);
  return answer;
}

/** Show an answer, and keep the focus where it was or move it to what the button changed. */
function showAfterPress(answer, button, pressed) {
  const { top } = pressed.getBoundingClientRect();
  showAnswer(answer);
  const same = !button?.dataset.focus && byId(pressed.id);
  if (!byId("error").hidden) byId("error").focus();
  else if (same?.checkVisibility?.()) {
    same.focus({ preventScroll: true });
    scrollBy(0, same.getBoundingClientRect().top - top);
  } else (byId(button?.dataset.place) ?? byId("title")).focus();
}

/** Note what was typed since `sent`, and return a function that puts it into a new answer. */
function typedSince(sent) {
  const typed = Object.entries(fieldValues()).filter(([id, value]) => value !== sent[id]);
  const { id, selectionStart, selectionEnd } = document.activeElement;
  const { files } = byId("file");
  return () => {
    fillFields(Object.fromEntries(typed));
    byId("file").files = files;
    if (!typed.some(([changed]) => changed === id) || !byId(id)) return;
    byId(id).focus();
    if (selectionStart !== null) byId(id).setSelectionRange?.(selectionStart, selectionEnd);
  };
}

/** The id of the button to press once the answer that is on its way has come. */
let queued = null;

function holdBack(button) {
  // A choice is about the plan on the screen, which is about to be replaced.
  if (button?.matches("[formaction], [name=choose]")) {
    byId("working").textContent = "Still working. Choose again when the new plan is here.";
  } else if (button?.name || !queued) queued = button?.id || "enter";
}

deck.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (deck.ariaBusy) return holdBack(button);
  const pressed = button?.id && !button.hidden ? button : document.activeElement;
  const [body, sent] = [new FormData(deck, button), fieldValues()];
  byId("file").value = "";
  deck.ariaBusy = true;
  byId("working").textContent = "Working…";
  try {
    const answer = await send(body);
    // After a new build, search has other data to load.
    page.data = answer.documentElement.dataset.data;
    const retype = typedSince(sent);
    showAfterPress(answer, button, pressed);
    retype();
    byId("announcement").textContent = byId("spent")?.textContent ?? "";
  } catch (error) {
    const isDown = error instanceof TypeError;
    showError(isDown ? "No answer. Start `decklore serve` again, then retry." : error.message);
  }
  deck.ariaBusy = null;
  byId("working").textContent = "";
  save();
  const next = byId(queued);
  queued = null;
  next?.click();
});

// Goldfish games

let isPlaying = false;
const goldfishWatcher = new IntersectionObserver(
  (entries) => entries.some(({ isIntersecting }) => isIntersecting) && showGoldfish(),
  { rootMargin: "400px" },
);

/** Play the games once their box is near the screen. Sooner, they would slow the next choice. */
function watchGoldfish() {
  goldfishWatcher.disconnect();
  if (byId("goldfish")) goldfishWatcher.observe(byId("goldfish"));
}

/** Fetch the curves for the plan on the screen. The server is asked for one plan at a time. */
async function showGoldfish() {
  const holder = byId("goldfish");
  if (isPlaying || !holder?.dataset.question) return;
  isPlaying = true;
  try {
    const request = { method: "POST", body: holder.dataset.question };
    const response = await fetch("deck-goldfish.html", request);
    const text = await response.text();
    holder.replaceChildren(...(response.ok ? parse(text).body.childNodes : [nothing(text)]));
    delete holder.dataset.question;
  } catch {
    holder.replaceChildren(nothing("The server gave no answer. Press Apply to try again."));
  }
  isPlaying = false;
  if (!holder.isConnected) watchGoldfish();
}

// Starting up

const asked = new URLSearchParams(location.search);
if (!["brew", "precon", "text"].some((name) => asked.has(name))) restore();
else if (hasDeck(document)) {
  // With the link's request still in the address, a reload would start its deck afresh.
  history.replaceState(null, "", deck.action);
  save();
  watchGoldfish();
}
addEventListener("pageshow", ({ persisted }) => persisted && restore());
// A link that failed must not replace the deck that the tab has.
addEventListener("pagehide", () => (saved || !sessionStorage.getItem("deck")) && save());

// Fields

on("click", "a[href='#commander']", (_, event) => {
  event.preventDefault();
  unfoldAround(byId("commander"));
  byId("commander").focus();
});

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
