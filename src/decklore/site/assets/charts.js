// Charts, drawn by BokehJS from what charts.py describes.
"use strict";

Bokeh.logger.set_level("warn");

const theme = (() => {
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const colours = ["ink", "muted", "rule", "accent"].map((name) => [name, colour(name)]);
  return { font: style.fontFamily, ...Object.fromEntries(colours) };
})();

const field = (name) => ({ field: name });
const source = (data) => new Bokeh.ColumnDataSource({ data });
const textStyle = { text_font: theme.font, text_font_size: "12px", text_color: theme.ink };

function figure(options) {
  return Bokeh.Plotting.figure({
    sizing_mode: "stretch_both",
    toolbar_location: null,
    tools: [],
    outline_line_color: null,
    ...options,
  });
}

function chartFigure(chart, options, yFormat = "0,0.[00]") {
  const plot = figure(options);
  for (const [axes, label] of [
    [plot.below, chart.x],
    [plot.left, chart.y],
  ]) {
    axes[0].setv({
      axis_label: label,
      axis_label_text_font: theme.font,
      axis_label_text_font_style: "normal",
      axis_label_text_color: theme.muted,
      major_label_text_font: theme.font,
      major_label_text_color: theme.muted,
      axis_line_color: null,
      major_tick_line_color: null,
      minor_tick_line_color: null,
    });
  }
  plot.left[0].formatter = new Bokeh.NumeralTickFormatter({ format: yFormat });
  plot.xgrid.visible = false;
  plot.ygrid.grid_line_color = theme.rule;
  return plot;
}

/** A log scale with ticks at round numbers: 1, 2, 5, 10 where there is room, else powers of ten. */
function logFigure(chart, values, options) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = 1.1 * (most / least) ** 0.1;
  const [low, high] = [least / margin, most * margin];
  const plot = chartFigure(chart, { y_axis_type: "log", y_range: [low, high], ...options });
  const steps = high / low > 1000 ? [1] : [1, 2, 5];
  const powers = Array.from({ length: 12 }, (_, power) => 10 ** (power - 3));
  const ticks = powers.flatMap((power) => steps.map((step) => step * power));
  plot.left[0].ticker = plot.ygrid.ticker = new Bokeh.FixedTicker({ ticks });
  return plot;
}

function hover(plot, renderer, tooltips, options) {
  plot.add_tools(new Bokeh.HoverTool({ renderers: [renderer], tooltips, ...options }));
}

/** An axis of categories, with every nth named if they are many. */
function categoryFigure(chart, yFormat) {
  const count = chart.labels.length;
  const top = 1.12 * Math.max(...chart.values) || 1;
  const plot = chartFigure(chart, { x_range: [-0.6, count - 0.4], y_range: [0, top] }, yFormat);
  const step = count > 6 ? Math.ceil(count / (innerWidth < 700 ? 4 : 8)) : 1;
  const ticks = [...chart.labels.keys()].filter((at) => at % step === 0);
  plot.below[0].setv({
    ticker: new Bokeh.FixedTicker({ ticks }),
    major_label_overrides: new Map(ticks.map((at) => [at, chart.labels[at]])),
  });
  return plot;
}

const chartKinds = {
  bars(chart) {
    const { labels, values, parts } = chart;
    const plot = categoryFigure(chart);
    plot.left[0].ticker.min_interval = 1;
    const data = source({
      x: [...labels.keys()],
      labels,
      values,
      parts: parts ?? values,
      shown: values.map(number),
      colours: chart.colours ?? labels.map(() => theme.accent),
    });
    const bar = {
      source: data,
      x: field("x"),
      width: 0.72,
      line_color: parts ? theme.muted : null,
    };
    const bars = plot.vbar({ ...bar, top: field("values"), fill_color: field("colours") });
    const tooltips = [
      [chart.x, "@labels"],
      [chart.y, "@shown"],
    ];
    if (parts) {
      const hatch = { hatch_pattern: "/", hatch_color: theme.muted, hatch_scale: 8 };
      plot.vbar({ ...bar, ...hatch, top: field("parts"), fill_color: null });
      tooltips.push(["Alone", "@parts{0,0}"]);
    }
    if (labels.length <= 12) {
      const above = { y: field("values"), y_offset: -5, text_align: "center" };
      plot.text({ source: data, x: field("x"), text: field("shown"), ...above, ...textStyle });
    }
    hover(plot, bars, tooltips);
    return plot;
  },

  shares(chart) {
    const plot = categoryFigure(chart, "0.[00]%");
    const { labels, values, notes } = chart;
    const data = source({ x: [...labels.keys()], labels, values, notes });
    const points = { source: data, x: field("x"), y: field("values"), color: theme.accent };
    plot.line({ ...points, line_width: 2 });
    const tooltips = [
      [chart.x, "@labels"],
      [chart.y, "@values{0.0%}"],
      ["Decks", "@notes"],
    ];
    hover(plot, plot.scatter({ ...points, size: 7 }), tooltips, { mode: "vline" });
    return plot;
  },

  curve(chart) {
    const { ranks, values, names, level } = chart;
    const plot = logFigure(chart, values);
    plot.below[0].formatter = new Bokeh.NumeralTickFormatter({ format: "0,0" });
    plot.below[0].ticker.setv({ desired_num_ticks: 4, min_interval: 1 });
    if (level)
      plot.line([1, ranks.at(-1)], [level, level], { color: theme.muted, line_dash: "dashed" });
    const data = source({ ranks, values, names: names ?? ranks });
    const points = { source: data, x: field("ranks"), y: field("values") };
    const line = plot.line({ ...points, color: theme.accent, line_width: 2.5 });
    const tooltips = [
      ["Rank", "@ranks{0,0}"],
      [chart.y, "@values{0,0.[00]}"],
    ];
    hover(plot, line, names ? [["Card", "@names"], ...tooltips] : tooltips, { mode: "vline" });
    return plot;
  },

  families(chart, holder) {
    const cards = chart.families.flat();
    const columns = (rows) => ({
      x: rows.map((row) => row.mana_value),
      y: rows.map((row) => row.decks),
      card: rows.map((row) => row.card),
    });
    const all = columns(cards);
    const x_range = [Math.min(...all.x) - 0.4, Math.max(...all.x) + 2];
    const plot = logFigure(chart, all.y, { x_range });
    plot.below[0].ticker.min_interval = 1;
    const lines = chart.families.map(columns);
    const faint = { color: theme.muted, alpha: 0.25 };
    plot.multi_line({ xs: lines.map(({ x }) => x), ys: lines.map(({ y }) => y), ...faint });
    const place = { x: field("x"), y: field("y") };
    const dots = plot.scatter({ source: source(all), ...place, ...faint, size: 7 });
    hover(plot, dots, [
      ["Card", "@card"],
      [chart.x, "@x"],
      [chart.y, "@y{0,0}"],
    ]);

    const picked = source(lines[0]);
    plot.line({ source: picked, ...place, color: theme.accent, line_width: 2.5 });
    plot.scatter({ source: picked, ...place, color: theme.accent, size: 10 });
    plot.text({
      source: picked,
      ...place,
      text: field("card"),
      x_offset: 7,
      y_offset: -6,
      ...textStyle,
    });
    const describe = (card) => `${card.card} (${number(card.decks)})`;
    const options = chart.families.map((family) => new Option(family.map(describe).join(" · ")));
    const picker = element("select", { ariaLabel: "Cards to pick out" }, options);
    picker.onchange = () => (picked.data = lines[picker.selectedIndex]);
    holder.before(picker);
    return plot;
  },
};

/** `data-drawn` on the holder says that the plot is on the screen. */
async function show(plot, holder) {
  const view = await Bokeh.Plotting.show(plot, holder);
  await view.ready;
  holder.dataset.drawn = "";
  return view;
}

function drawChart(holder, chart) {
  return show(chartKinds[chart.kind](chart, holder), holder);
}

// Once the text is up, and a task each, so that the page responds while they are drawn.
addEventListener("load", () => {
  for (const holder of document.querySelectorAll(".chart:has(script)")) {
    setTimeout(() => drawChart(holder, embeddedData(holder)));
  }
});
