// Card pictures from Scryfall. Nothing is asked of it until the reader turns them on.
"use strict";

const HOVER_DELAY = 150;
/** Scryfall's API allows two names a second. Its image host has no limit. */
const API_PAUSE = 500;
const pictureSwitch = document.getElementById("pictures");

/** Return the id of each card's picture, in the order of the index. */
async function printings() {
  const { pictures } = await loadIndex();
  return load(pictures ? `data/shards/${pictures}` : `${page.data}/pictures`);
}

let nextApiTurn = 0;

/** Load a card's picture. Without a known printing, Scryfall's API is asked for it by name. */
async function loadPicture(image, name) {
  const id = encodeURIComponent((await printings())[known.card.get(name)?.position] ?? "");
  if (id) {
    image.src = `https://cards.scryfall.io/normal/front/${id[0]}/${id[1]}/${id}.jpg`;
    return;
  }
  while (performance.now() < nextApiTurn) {
    await new Promise((resolve) => setTimeout(resolve, nextApiTurn - performance.now()));
  }
  if (!image.isConnected) return;
  nextApiTurn = performance.now() + API_PAUSE;
  const query = new URLSearchParams({ exact: name, format: "image", version: "normal" });
  image.src = `https://api.scryfall.com/cards/named?${query}`;
}

/** Make a card's picture, which stays hidden unless it loads. */
function picture(name) {
  const image = element("img", { alt: name, className: "picture", hidden: true });
  image.onload = () => (image.hidden = false);
  loadPicture(image, name).catch(console.warn);
  return image;
}

/** Fill or empty each `<div data-picture="Sol Ring">`. Call it again after adding one. */
function showPictures() {
  for (const holder of document.querySelectorAll("[data-picture]")) {
    holder.replaceChildren(...(pictureSwitch?.checked ? [picture(holder.dataset.picture)] : []));
  }
}

if (pictureSwitch) {
  const NAMES = "a.name, [data-name]";
  const preview = element("a", { id: "preview", hidden: true, tabIndex: -1, ariaHidden: true });
  document.body.append(preview);
  let timer, previewed, wasTouch;

  const hide = () => {
    clearTimeout(timer);
    [preview.hidden, previewed] = [true, null];
  };
  const show = (target) => {
    const names = (target.dataset.name ?? target.textContent).split(" + ");
    preview.replaceChildren(...names.map(picture));
    preview.href = target.href ?? "";
    preview.classList.toggle("tapped", Boolean(wasTouch));
    preview.style.setProperty("--cards", names.length);
    const { top, right } = target.getBoundingClientRect();
    preview.style.setProperty("--top", `${top}px`);
    preview.style.setProperty("--left", `${right}px`);
    [preview.hidden, previewed] = [false, target];
  };
  const showSoon = (target) => {
    hide();
    if (pictureSwitch.checked) timer = setTimeout(show, HOVER_DELAY, target);
  };

  for (const type of ["pointerdown", "pointerover", "keydown"]) {
    addEventListener(type, (event) => (wasTouch = event.pointerType === "touch"), true);
  }
  on("pointerover", NAMES, (target) => wasTouch || showSoon(target));
  on("focusin", NAMES, (target) => wasTouch || showSoon(target));
  for (const type of ["pointerout", "focusout"]) on(type, NAMES, () => wasTouch || hide());
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
  // The first tap on a name shows its picture. A second, on the name or the picture, follows it.
  document.addEventListener("click", (event) => {
    const target = event.target.closest("a.name");
    if (!(pictureSwitch.checked && wasTouch && target && target !== previewed)) return hide();
    event.preventDefault();
    show(target);
  });

  // A browser that blocks storage throws, and the choice then lasts for this page.
  try {
    pictureSwitch.checked = localStorage.getItem("decklore-pictures") === "true";
    pictureSwitch.onchange = () => localStorage.setItem("decklore-pictures", pictureSwitch.checked);
  } catch {}
  pictureSwitch.addEventListener("change", showPictures);
  showPictures();
}
