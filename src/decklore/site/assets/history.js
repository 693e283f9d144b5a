// Price and play over time, on the pages of cards and commanders. A value of 0 stands for none.
"use strict";

/** Return round values from 0 to at least `top`, for the lines of a chart's grid. */
function gridLevels(top) {
  const power = 10 ** Math.floor(Math.log10(top / 4));
  const step = power * [1, 2, 5, 10].find((multiple) => 4 * multiple * power >= top);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, at) => at * step);
}

/**
 * Draw values against their days, with a gap where there is none. `unit` is the smallest step
 * that `write` can show.
 */
function lineChart(days, values, write, unit) {
  const levels = gridLevels(Math.max(...values, 4 * unit));
  const [start, end] = [days[0], days.at(-1)].map(Date.parse);
  const marks = days.map((day, at) => ({
    x: (100 * (Date.parse(day) - start)) / (end - start),
    y: 100 - (100 * values[at]) / levels.at(-1),
    text: values[at] > 0 && `${day}: ${write(values[at])}`,
  }));
  const runs = [[]];
  for (const mark of marks) {
    if (mark.text) runs.at(-1).push(mark);
    else runs.push([]);
  }
  const level = (value) => {
    const y = `${100 - (100 * value) / levels.at(-1)}%`;
    return [
      shape("line", { x2: "100%", y1: y, y2: y }),
      shape("text", { class: "end", x: -8, y, dy: 4 }, value > 0 ? write(value) : "0"),
    ];
  };
  const line = (run) => shape("polyline", { points: run.map(({ x, y }) => `${x},${y}`).join(" ") });
  const dot = ({ x, y, text }, _, run) =>
    shape(
      "circle",
      { class: run.length === 1 ? "alone" : "", cx: `${x}%`, cy: `${y}%`, r: 5 },
      shape("title", {}, text),
    );
  const drawing = shape(
    "svg",
    { role: "img", "aria-label": present(marks.map(({ text }) => text)).join("; ") },
    levels.map(level),
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, runs.map(line)),
    runs.map((run) => run.map(dot)),
    shape("text", { class: "start", y: "100%", dy: 17 }, days[0]),
    shape("text", { class: "end", x: "100%", y: "100%", dy: 17 }, days.at(-1)),
  );
  return element("div", { className: "chart curve dated" }, drawing);
}

function historyBox(entry, series, { title, meaning, write, unit, source }) {
  const [values, days] = [entry[`${series}_history`], entry.days];
  if (!values) return null;
  const ends = [values.findIndex(Boolean), values.findLastIndex(Boolean)];
  const change = [...new Set(ends)].map((at) => `${write(values[at])} on ${days[series][at]}`);
  const note = `${meaning}: ${change.join(", and ")}.`;
  return box(title, note, lineChart(days[series], values, write, unit), credit(source));
}

const priceHistory = (card) =>
  historyBox(card, "price", {
    title: "Price over time",
    meaning: "Its cheapest paper printing",
    write: money,
    unit: 0.01,
    source: "mtgjson",
  });

const playHistory = (card) =>
  historyBox(card, "share", {
    title: "Play over time",
    meaning: "Its share of the decks on EDHREC whose colours allow it",
    write: new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 }).format,
    unit: 0,
    source: "edhrec",
  });

const deckHistory = (commander) =>
  page.format === "commander" &&
  historyBox(commander, "decks", {
    title: "Decks over time",
    meaning: "Its decks on EDHREC",
    write: number,
    unit: 1,
    source: "edhrec",
  });

function legalityHistory({ legality_changes: changes }) {
  if (!changes) return null;
  const cells = [
    textColumn("Seen on", ({ day }) => day),
    textColumn("Format", ({ format }) => words.formats[format]),
    textColumn("Became", ({ legality }) =>
      legality === "restricted" ? "banned as a commander" : legality.replace("_", " "),
    ),
  ];
  const note = "Each is dated by the first card list that showed it, which may be later.";
  return box("Changes of legality", note, table(changes, cells));
}
