// Moving about the synergy graph. What is chosen stands in the address: #card=NAME or #community=N.
"use strict";

const LEGIBLE_SCALE = 0.85;
const OVERVIEW_SCALE = 0.45;
const LARGEST_SCALE = 3;
const ZOOM_STEP = 1.4;
const DRAG_SLACK = 4;

const byId = (id) => document.getElementById(id);

/** Shows the drawing in a scrolling holder. Its text scales with it, so never overlaps. */
class GraphView {
  constructor(holder) {
    this.holder = holder;
    this.svg = holder.querySelector("svg");
    this.size = this.svg.viewBox.baseVal;
    this.labels = [...this.svg.querySelector(".labels").children];
    this.setScale(Math.min(Math.max(holder.clientWidth / this.size.width, LEGIBLE_SCALE), 1.1));
    holder.style.height = `${Math.max(this.size.height * this.scale + 2, 360)}px`;
    this.followMouse();
    this.followFingers();
  }

  setScale(scale) {
    this.scale = scale;
    this.svg.style.width = `${this.size.width * scale}px`;
    this.svg.classList.toggle("far", scale < OVERVIEW_SCALE);
  }

  scaleToFit({ width, height }) {
    const { offsetWidth, offsetHeight } = this.holder;
    return Math.min((offsetWidth - 2) / width, (offsetHeight - 2) / height, 1.5);
  }

  /** Zoom while keeping one point of the screen still, by default the holder's middle. */
  zoom(factor, point) {
    const frame = this.holder.getBoundingClientRect();
    const { x, y } = point ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    const [before, oldScale] = [this.svg.getBoundingClientRect(), this.scale];
    const smallest = this.scaleToFit(this.size) / ZOOM_STEP;
    this.setScale(Math.min(Math.max(oldScale * factor, smallest), LARGEST_SCALE));
    const [after, grown] = [this.svg.getBoundingClientRect(), this.scale / oldScale];
    this.holder.scrollBy(
      after.x + (x - before.x) * grown - x,
      after.y + (y - before.y) * grown - y,
    );
  }

  /** Scroll a shape to the horizontal centre, and to the fraction `down` of the height. */
  look(shape, scale, down = 0.5) {
    this.setScale(scale);
    const { x, y, width, height } = shape.getBBox();
    const { clientWidth, clientHeight } = this.holder;
    this.holder.scrollTo(
      (x + width / 2) * scale - clientWidth / 2,
      (y + height / 2) * scale - clientHeight * down,
    );
  }

  /** Fade all but a card, its edges and the cards at their ends. */
  highlight(label) {
    const position = String(this.labels.indexOf(label));
    for (const lit of this.svg.querySelectorAll(".lit")) lit.classList.remove("lit", "chosen");
    this.svg.classList.toggle("focused", Boolean(label));
    for (const edge of this.svg.querySelectorAll(`[data-ends~="${position}"]`)) {
      const ends = edge.dataset.ends.split(" ").map((end) => this.labels[end]);
      for (const lit of [edge, ...ends]) lit.classList.add("lit");
    }
    label?.classList.add("lit", "chosen");
  }

  followMouse() {
    const { holder } = this;
    holder.onpointerdown = () => (this.dragged = 0);
    holder.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
      if (pointerType !== "mouse" || buttons !== 1) return;
      this.dragged += Math.hypot(movementX, movementY);
      holder.scrollBy(-movementX, -movementY);
    };
    // A pinch on a trackpad arrives as a wheel with Ctrl.
    holder.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -30), 30) / 100), event);
    };
  }

  followFingers() {
    let lastSpread;
    const follow = (event) => {
      if (event.touches.length !== 2) return;
      if (event.cancelable) event.preventDefault();
      const [a, b] = event.touches;
      const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const middle = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
      if (event.type === "touchmove") this.zoom(spread / lastSpread, middle);
      lastSpread = spread;
    };
    for (const type of ["touchstart", "touchmove"])
      this.holder.addEventListener(type, follow, { passive: false });
  }
}

const chosen = () => new URLSearchParams(location.hash.slice(1));

function choose(choice) {
  const hash = new URLSearchParams(choice).toString();
  if (hash !== chosen().toString())
    history.pushState(null, "", hash ? `#${hash}` : location.pathname + location.search);
  showChoice();
}

async function cardDetails(name) {
  const [entry, cards] = await Promise.all([lookUp("card", name), graphCards()]);
  const card = cards.find((other) => other.card === name);
  const partner = (row) => {
    const [anchor, ...marks] = named("card", row.card);
    if (cards.some((other) => other.card === row.card)) {
      anchor.href = `#${new URLSearchParams({ card: row.card })}`;
    }
    return [anchor, marks];
  };
  const cells = [
    textColumn("Partner", partner),
    numberColumn(
      "Strength",
      (row) => row.strength,
      decimal,
      "How many times more often the two meet than their shared neighbours predict.",
    ),
    numberColumn("Decks", (row) => row.together, number, "The decks here that play both."),
  ];
  const more = element("a", { href: address("card", name) }, "More on this card");
  return [
    element("h3", {}, named("card", name)),
    cardText(entry.cards[0]),
    element(
      "p",
      { className: "note" },
      `In ${percent(card.share)} of the evidence, and in ${counted(card.decks, "deck")} here.`,
    ),
    table(card.partners, cells, { by: "Strength" }),
    element(
      "p",
      { className: "links" },
      money(entry.price) && element("b", {}, money(entry.price)),
      more,
      scryfallLink(entry.cards[0]),
    ),
  ];
}

/** Opens the details of a card. One of a small community is not drawn, and so has no label. */
async function showDetails(name, label) {
  const details = byId("details");
  if (!name) {
    if (details.contains(document.activeElement))
      byId("find").elements[0].focus({ preventScroll: true });
    details.hidden = true;
    return;
  }
  const content = await cardDetails(name).catch((error) => [nothing(error.message)]);
  if (chosen().get("card") !== name) return;
  const close = element(
    "button",
    { className: "close", ariaLabel: "Close", onclick: () => choose({}) },
    "×",
  );
  details.replaceChildren(...present([close, content]));
  // It opens on the side away from the card, so as not to cover it.
  details.classList.toggle("left", label?.getBoundingClientRect().x > 0.55 * innerWidth);
  details.hidden = false;
  details.focus({ preventScroll: true });
}

function showChoice() {
  const [name, community] = [chosen().get("card"), chosen().get("community")];
  for (const tab of document.querySelectorAll(".tabs a")) {
    tab.href = tab.href.split("#")[0] + (name ? location.hash : "");
  }
  const label = view?.labels.find(({ dataset }) => dataset.name === name);
  const missing = byId("not-drawn");
  const isInGraph = graphNames.includes(name);
  missing.hidden = !name || isInGraph;
  if (!missing.hidden) {
    missing.replaceChildren(link("card", name), " is not in this graph.");
    missing.scrollIntoView({ block: "center" });
  }
  if (!view) return;
  const panel = [...view.svg.querySelector(".panels").children].find(
    ({ dataset }) => dataset.community === community,
  );
  byId("community").value = panel ? community : "";
  view.highlight(label);
  // On a phone the details cover the lower half of the screen.
  const isCovered = matchMedia("(max-width: 800px)").matches;
  if (label) view.look(label, Math.max(view.scale, LEGIBLE_SCALE), isCovered ? 0.3 : 0.5);
  if (panel) view.look(panel, Math.max(0.97 * view.scaleToFit(panel.getBBox()), OVERVIEW_SCALE));
  if (isInGraph || panel) view.holder.scrollIntoView({ block: isCovered ? "start" : "nearest" });
  showDetails(isInGraph && name, label);
}

/**
 * Return the card that the text means. A part of a name is looked for in the graph first. A whole
 * or mistyped name is looked for among all cards, so that it never leads to a different one.
 */
async function meantCard(text) {
  const cards = (await searchEntries()).filter(({ kind }) => kind === "card");
  const [query, names] = [fold(text), new Set(graphNames)];
  const drawn = cards.filter(({ name }) => names.has(name));
  const hasTypedFace = (name) =>
    name.includes(" // ") && name.split(" // ").some((face) => fold(face) === query);
  const hasWords = ({ key }) => query.split(" ").every((word) => ` ${key}`.includes(` ${word}`));
  const found =
    cards.find(({ key, isUnplayable }) => squash(key) === squash(query) && !isUnplayable) ??
    [...drawn, ...cards].find(({ name }) => hasTypedFace(name)) ??
    closest(drawn, text).find((card) => hasWords(card)) ??
    closest(cards, text)[0];
  return found?.name;
}

function startControls() {
  view.holder.onclick = ({ target }) => {
    if (view.dragged > DRAG_SLACK) return;
    const { name, community } = target.closest(".labels > g, .veils > g")?.dataset ?? {};
    choose(name ? { card: name } : community ? { community } : {});
  };
  addEventListener(
    "keydown",
    ({ key }) => key === "Escape" && !byId("details").hidden && choose({}),
  );

  const finder = byId("find").elements[0];
  byId("find").onsubmit = async (event) => {
    event.preventDefault();
    if (!finder.value.trim()) return choose({});
    try {
      const card = await meantCard(finder.value);
      if (card) return choose({ card });
      finder.setCustomValidity("No card has such a name.");
    } catch (error) {
      finder.setCustomValidity(`${error.message} Reload the page.`);
    }
    finder.reportValidity();
  };
  // A failure here is reported when the index is needed.
  finder.onfocus = () => searchEntries().catch(() => {});
  finder.oninput = ({ inputType }) => {
    finder.setCustomValidity("");
    const isSuggestion = !inputType || inputType === "insertReplacementText";
    if (isSuggestion && graphNames.includes(finder.value)) choose({ card: finder.value });
  };

  byId("community").onchange = ({ target }) =>
    choose(target.value ? { community: target.value } : {});
  byId("zoom-in").onclick = () => view.zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => view.zoom(1 / ZOOM_STEP);
  byId("zoom-all").onclick = () => view.setScale(view.scaleToFit(view.size));
}

const view = byId("canvas") && new GraphView(byId("canvas"));
const graphNames = [...(byId("graph-cards")?.options ?? [])].map(({ value }) => value);
const graphCards = remembered(() => unpack(view.holder.dataset.details));
if (view) startControls();
addEventListener("popstate", showChoice);
showChoice();
