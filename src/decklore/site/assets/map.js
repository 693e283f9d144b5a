// The map of themes: pointing at a theme, or tabbing to it, fades all but its own links.
"use strict";

function showLinks(theme, { type }) {
  const map = theme.closest("svg");
  const themes = [...theme.parentElement.children];
  const isOn = type === "pointerover" || type === "focusin";
  map.classList.toggle("focused", isOn);
  for (const edge of map.querySelectorAll(`[data-ends~="${themes.indexOf(theme)}"]`)) {
    const ends = edge.dataset.ends.split(" ").map((end) => themes[end]);
    for (const part of [edge, ...ends]) part.classList.toggle("lit", isOn);
  }
  theme.classList.toggle("lit", isOn);
}

for (const type of ["pointerover", "pointerout", "focusin", "focusout"]) {
  on(type, "#map a", showLinks);
}
