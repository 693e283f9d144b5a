// The synergy graph, drawn by BokehJS from what layout.py has placed.
"use strict";

const LEGIBLE_SCALE = 0.85;
const OVERVIEW_SCALE = 0.45;
const LARGEST_SCALE = 3;
const ZOOM_STEP = 1.4;
const FINGER_SLACK = 5;

const column = (rows, key) => rows.map((row) => row[key]);
const columnsOf = (rows, keys) => Object.fromEntries(keys.map((key) => [key, column(rows, key)]));

function boxAt(boxes, x, y) {
  const within = (offset, length) => Math.abs(offset) <= length / 2 + FINGER_SLACK;
  return boxes.find((box) => within(x - box.x, box.width) && within(y - box.y, box.height));
}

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
    this.drawOverview();
    this.highlight(null);
    this.plot.x_range.change.connect(() => this.scaleText());

    // A plain wheel goes on scrolling the page; a pinch on a trackpad arrives with Ctrl.
    const keepForPage = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
    holder.addEventListener("wheel", keepForPage, { capture: true });
    const scale = Math.min(Math.max(holder.clientWidth / graph.width, LEGIBLE_SCALE), 1.1);
    holder.style.height = `${Math.max(graph.height * scale, 360)}px`;
    this.look(
      Math.min(holder.clientWidth / scale, graph.width) / 2,
      holder.clientHeight / scale / 2,
      scale,
    );
    new ResizeObserver(() => holder.clientWidth && holder.clientHeight && this.zoom(1)).observe(
      holder,
    );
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
    // The tool is only for its pointer. A tapped label must keep the glyph whose text is scaled.
    this.labels.hover_glyph = null;
    this.plot.add_tools(new Bokeh.TapTool({ renderers: [boxes], behavior: "inspect" }));
  }

  /** From too far to read cards, each panel is veiled and shows its name in large letters. */
  drawOverview() {
    const panels = this.graph.communities;
    this.overview = source({
      ...columnsOf(panels, ["x", "y", "width", "height", "ink", "tint"]),
      text: panels.map((panel) => panel.name.replace(" & ", " &\n")),
      size: panels.map(() => "12px"),
    });
    const veil = { fill_color: field("tint"), fill_alpha: 0.85, line_color: null };
    this.veils = this.plot.rect({ source: this.overview, border_radius: 8, ...veil });
    this.names = this.plot.text({
      source: this.overview,
      ...textStyle,
      text_font_size: field("size"),
      text_color: field("ink"),
      text_font_style: "bold",
      text_align: "center",
      text_baseline: "middle",
    });
  }

  /** Fade all but a card, its edges and the cards at their ends. */
  highlight(card) {
    const touches = (edge) => edge.card_a === card?.card || edge.card_b === card?.card;
    const near = new Set(
      this.graph.edges.filter(touches).flatMap((edge) => [edge.card_a, edge.card_b]),
    );
    const edgeAlpha = (edge) =>
      touches(edge) ? 1 : (edge.is_bridge ? 0.3 : 0.55) * (card ? 0.3 : 1);
    this.edges.data = { ...this.edges.data, alpha: this.graph.edges.map(edgeAlpha) };
    this.cards.data = {
      ...this.cards.data,
      alpha: this.graph.cards.map((other) => (!card || near.has(other.card) ? 1 : 0.45)),
      outline: this.graph.cards.map((other) => (other === card ? 3 : 1)),
    };
  }

  get isOverview() {
    return this.scale < OVERVIEW_SCALE;
  }

  scaleText() {
    const { start, end } = this.plot.x_range;
    this.scale = this.holder.clientWidth / (end - start);
    this.labels.glyph.text_font_size = `${this.graph.label_size * this.scale}px`;
    this.titles.glyph.text_font_size = `${this.graph.title_size * this.scale}px`;
    this.veils.visible = this.names.visible = this.isOverview;
    if (!this.isOverview) return;
    const { text, width, height } = this.overview.data;
    const size = text.map((name, at) => {
      const letters = Math.max(...name.split("\n").map((line) => line.length));
      return `${this.scale * Math.min(width[at] / (0.65 * letters), height[at] / 3, 50)}px`;
    });
    this.overview.data = { ...this.overview.data, size };
  }

  look(x, y, scale) {
    const [across, down] = [
      this.holder.clientWidth / scale / 2,
      this.holder.clientHeight / scale / 2,
    ];
    this.plot.x_range.setv({ start: x - across, end: x + across });
    this.plot.y_range.setv({ start: y + down, end: y - down });
    this.scaleText();
  }

  scaleToFit({ width, height }) {
    return Math.min(this.holder.clientWidth / width, this.holder.clientHeight / height, 1.5);
  }

  fit(box) {
    this.look(box.x, box.y, Math.max(0.97 * this.scaleToFit(box), OVERVIEW_SCALE));
  }

  showAll() {
    this.look(this.graph.width / 2, this.graph.height / 2, this.scaleToFit(this.graph));
  }

  zoom(factor) {
    const middle = ({ start, end }) => (start + end) / 2;
    const smallest = this.scaleToFit(this.graph) / ZOOM_STEP;
    const scale = Math.min(Math.max(this.scale * factor, smallest), LARGEST_SCALE);
    this.look(middle(this.plot.x_range), middle(this.plot.y_range), scale);
  }
}
