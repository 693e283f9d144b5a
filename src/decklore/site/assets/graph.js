// The controls of the synergy graph, and the details of the card that is picked.
"use strict";

function cardDetails(card, graph, select) {
  const community = graph.communities.find((panel) => panel.community === card.community);
  const partner = (row) => {
    const drawn = graph.cards.find((other) => other.card === row.card);
    if (!drawn) return link("card", row.card);
    return element("button", { className: "link", onclick: () => select(drawn) }, row.card);
  };
  return present([
    element("button", { className: "close", ariaLabel: "Close", onclick: () => select(null) }, "×"),
    element("h3", {}, card.card),
    cardText(card),
    element(
      "p",
      { className: "note" },
      `In ${counted(card.decks, "deck")} here (${percent(card.share)}). Community: ${community.name}.`,
    ),
    table(
      {
        Partner: partner,
        "#Strength": (row) => decimal(row.strength),
        "#Decks": (row) => number(row.together),
      },
      card.partners,
    ),
    element(
      "p",
      { className: "links" },
      element("a", { href: address("card", card.card) }, "More on this card"),
      scryfallLink(card),
    ),
  ]);
}

function startGraph(holder) {
  const graph = embeddedData(holder);
  const view = new GraphPlot(graph, holder);
  const byId = (id) => document.getElementById(id);
  const details = byId("details");

  const select = (card) => {
    view.highlight(card);
    details.hidden = !card;
    details.replaceChildren(...(card ? cardDetails(card, graph, goTo) : []));
  };
  const goTo = (card) => {
    if (card) {
      view.look(card.x, card.y, Math.max(view.scale, 1));
      holder.scrollIntoView({ block: "nearest" });
    }
    select(card);
  };
  view.plot.on_event("tap", ({ x, y }) => {
    const panel = boxAt(graph.communities, x, y);
    if (view.isOverview && panel) return view.fit(panel);
    // The details open on the side away from the card, so as not to cover it.
    const { start, end } = view.plot.x_range;
    details.classList.toggle("left", x > start + 0.6 * (end - start));
    select(boxAt(graph.cards, x, y));
    // On a phone they open below the graph, perhaps out of sight.
    details.querySelector(".card-text")?.scrollIntoView({ block: "nearest" });
  });

  const finder = byId("find").querySelector("input");
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    const far = (card) => distance(fold(card.card), fold(finder.value));
    const found = graph.cards
      .filter((card) => far(card) < Infinity)
      .sort((a, b) => far(a) - far(b));
    finder.setCustomValidity(
      found.length ? "" : "No such card in this graph. The search at the top knows them all.",
    );
    if (finder.reportValidity()) goTo(finder.value.trim() ? found[0] : null);
  };
  finder.oninput = () => {
    finder.setCustomValidity("");
    const card = graph.cards.find((other) => other.card === finder.value);
    if (card) goTo(card);
  };

  byId("community").onchange = ({ target }) => {
    select(null);
    if (target.value) view.fit(graph.communities[target.value]);
    else view.showAll();
  };
  byId("zoom-in").onclick = () => view.zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => view.zoom(1 / ZOOM_STEP);
  byId("zoom-all").onclick = () => view.showAll();
  show(view.plot, holder);
  return view;
}

const graphPlot =
  document.getElementById("canvas") && startGraph(document.getElementById("canvas"));
