// The interactive synergy graph, drawn by BokehJS from what layout.py has placed.
"use strict";

const LEGIBLE_SCALE = 0.85;
const LARGEST_SCALE = 3;
const ZOOM_STEP = 1.4;

const column = (rows, key) => rows.map((row) => row[key]);
const columnsOf = (rows, keys) => Object.fromEntries(keys.map((key) => [key, column(rows, key)]));

/** The drawing, and the part of it that is in view. Text is scaled with it, so never overlaps. */
class GraphPlot {
  constructor(graph, holder) {
    this.graph = graph;
    this.holder = holder;
    const zoom = new Bokeh.WheelZoomTool({ maintain_focus: false });
    this.plot = figure({
      x_range: [0, graph.width],
      y_range: [graph.height, 0],
      x_axis_type: null,
      y_axis_type: null,
      min_border: 0,
      lod_threshold: null,
      tools: [new Bokeh.PanTool(), zoom],
    });
    this.plot.toolbar.active_scroll = zoom;
    this.drawPanels();
    this.drawEdges();
    this.drawCards();
    this.highlight(null);
    this.plot.x_range.change.connect(() => this.scaleText());

    // A plain wheel goes on scrolling the page; a pinch on a trackpad arrives with Ctrl.
    const keepForPage = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
    holder.addEventListener("wheel", keepForPage, { capture: true });
    const scale = Math.min(Math.max(holder.clientWidth / graph.width, LEGIBLE_SCALE), 1.1);
    holder.style.height = `${Math.max(graph.height * scale, 360)}px`;
    const width = holder.clientWidth / scale;
    const first = graph.communities[0];
    const x = width < graph.width - 1 ? Math.max(first.x, width / 2) : graph.width / 2;
    this.look(x, holder.clientHeight / scale / 2, scale);
    new ResizeObserver(() => holder.clientWidth && holder.clientHeight && this.zoom(1)).observe(holder);
  }

  drawPanels() {
    const panels = this.graph.communities;
    const data = source({
      ...columnsOf(panels, ["x", "y", "width", "height", "text", "ink", "tint"]),
      left: panels.map((panel) => panel.x - panel.width / 2 + 10),
      top: panels.map((panel) => panel.y - panel.height / 2 + 17),
    });
    this.plot.rect({ source: data, border_radius: 8, fill_color: field("tint"), line_color: null });
    this.titles = this.plot.text({
      source: data,
      x: field("left"),
      y: field("top"),
      ...textStyle,
      text_color: field("ink"),
      text_font_style: "bold",
      text_baseline: "middle",
    });
  }

  drawEdges() {
    const { edges, cards } = this.graph;
    const inks = new Map(cards.map((card) => [card.card, card.ink]));
    this.edges = source({
      ...columnsOf(edges, ["xs", "ys"]),
      width: edges.map((edge) => (edge.is_bridge ? 1 : edge.width)),
      ink: edges.map((edge) => (edge.is_bridge ? theme.muted : inks.get(edge.card_a))),
      dash: edges.map((edge) => (edge.is_bridge ? "dashed" : "solid")),
      alpha: edges.map(() => 1),
    });
    this.plot.multi_line({
      source: this.edges,
      line_color: field("ink"),
      line_width: field("width"),
      line_dash: field("dash"),
      line_alpha: field("alpha"),
    });
  }

  drawCards() {
    const { cards } = this.graph;
    this.cards = source({
      ...columnsOf(cards, ["x", "y", "width", "height", "text", "ink"]),
      alpha: cards.map(() => 1),
      outline: cards.map(() => 1),
    });
    const boxes = this.plot.rect({
      source: this.cards,
      border_radius: 5,
      fill_color: "white",
      line_color: field("ink"),
      line_alpha: field("alpha"),
      line_width: field("outline"),
    });
    this.labels = this.plot.text({
      source: this.cards,
      ...textStyle,
      text_alpha: field("alpha"),
      text_align: "center",
      text_baseline: "middle",
      text_line_height: 1,
    });
    this.plot.add_tools(new Bokeh.TapTool({ renderers: [boxes], behavior: "inspect" }));
  }

  /** Fade all but a card, its edges and the cards at their ends. */
  highlight(card) {
    const touches = (edge) => edge.card_a === card?.card || edge.card_b === card?.card;
    const near = new Set(this.graph.edges.filter(touches).flatMap((edge) => [edge.card_a, edge.card_b]));
    const edgeAlpha = (edge) => (touches(edge) ? 1 : (edge.is_bridge ? 0.3 : 0.55) * (card ? 0.3 : 1));
    this.edges.data = { ...this.edges.data, alpha: this.graph.edges.map(edgeAlpha) };
    this.cards.data = {
      ...this.cards.data,
      alpha: this.graph.cards.map((other) => (!card || near.has(other.card) ? 1 : 0.35)),
      outline: this.graph.cards.map((other) => (other === card ? 3 : 1)),
    };
  }

  cardAt(x, y) {
    const holds = (box) => Math.abs(x - box.x) <= box.width / 2 && Math.abs(y - box.y) <= box.height / 2;
    return this.graph.cards.find(holds);
  }

  scaleText() {
    const { start, end } = this.plot.x_range;
    this.scale = this.holder.clientWidth / (end - start);
    this.labels.glyph.text_font_size = `${this.graph.label_size * this.scale}px`;
    this.titles.glyph.text_font_size = `${this.graph.title_size * this.scale}px`;
  }

  look(x, y, scale) {
    const [across, down] = [this.holder.clientWidth / scale / 2, this.holder.clientHeight / scale / 2];
    this.plot.x_range.setv({ start: x - across, end: x + across });
    this.plot.y_range.setv({ start: y + down, end: y - down });
    this.scaleText();
  }

  scaleToFit({ width, height }) {
    return Math.min(this.holder.clientWidth / width, this.holder.clientHeight / height, 1.5);
  }

  fit(box) {
    this.look(box.x, box.y, 0.97 * this.scaleToFit(box));
  }

  zoom(factor) {
    const middle = ({ start, end }) => (start + end) / 2;
    const smallest = this.scaleToFit(this.graph) / ZOOM_STEP;
    const scale = Math.min(Math.max(this.scale * factor, smallest), LARGEST_SCALE);
    this.look(middle(this.plot.x_range), middle(this.plot.y_range), scale);
  }
}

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
      { Partner: partner, "#Strength": (row) => decimal(row.strength), "#Decks": (row) => number(row.together) },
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
    if (card) view.look(card.x, card.y, Math.max(view.scale, 1));
    select(card);
  };
  view.plot.on_event("tap", ({ x, y }) => {
    // The details open on the side away from the card, so as not to cover it.
    const { start, end } = view.plot.x_range;
    details.classList.toggle("left", x > start + 0.6 * (end - start));
    select(view.cardAt(x, y));
  });

  const finder = byId("find").querySelector("input");
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    const far = (card) => distance(fold(card.card), fold(finder.value));
    const found = graph.cards.filter((card) => far(card) < Infinity).sort((a, b) => far(a) - far(b));
    finder.setCustomValidity(found.length ? "" : "No such card in this graph. The search at the top knows them all.");
    if (finder.reportValidity()) goTo(finder.value.trim() ? found[0] : null);
  };
  finder.oninput = () => {
    finder.setCustomValidity("");
    const card = graph.cards.find((other) => other.card === finder.value);
    if (card) goTo(card);
  };

  const whole = { x: graph.width / 2, y: graph.height / 2, width: graph.width, height: graph.height };
  byId("community").onchange = ({ target }) => {
    select(null);
    view.fit(graph.communities[target.value] ?? whole);
  };
  byId("zoom-in").onclick = () => view.zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => view.zoom(1 / ZOOM_STEP);
  byId("zoom-all").onclick = () => view.fit(whole);
  show(view.plot, holder);
  return view;
}

const graphPlot = document.getElementById("canvas") && startGraph(document.getElementById("canvas"));
