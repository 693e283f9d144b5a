"""Lists the site's HTML pages, with the template and the data that each is made from."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from heapq import nlargest
from typing import Any

from msgspec import to_builtins

from decklore.colours import IDENTITIES
from decklore.corpus.site_data.overview import LISTED, LONG_LIST, Pages, Rows, listed_pairs
from decklore.decks.sites import site_of
from decklore.site.credits import evidence_words
from decklore.site.graph.layout import GRAPH_KEY
from decklore.site.report import charts
from decklore.site.templating import Templates

_Content = dict[str, Any]


def page_makers(pages: Pages, templates: Templates) -> dict[str, Callable[[], str]]:
    """Return, for each page's path, a function that renders the page."""
    makers: dict[str, Callable[[], str]] = {}

    def add(path: str, template: str, format: str, content: Callable[[], _Content]) -> None:
        makers[path] = lambda: templates.render(template, path, format, **content())

    default = pages.default_format
    add("index.html", "overview.html", default, partial(_overview, pages, default))
    add("themes.html", "themes.html", default, partial(_themes, pages))
    for kind in ("card", "commander", "theme"):
        add(f"{kind}.html", "lookup.html", default, partial(_lookup, pages, kind))
    for format in pages.deck_counts:
        add(f"{format}/index.html", "overview.html", format, partial(_overview, pages, format))
        add(f"{format}/commanders.html", "commanders.html", format, dict)
        for identity in IDENTITIES:
            content = partial(_partition, pages, format, identity)
            add(f"{format}/{identity}.html", "partition.html", format, content)
    return makers


def _lookup(pages: Pages, kind: str) -> _Content:
    samples = {format: pages.sample(format) for format in pages.formats}
    return {
        "kind": kind,
        "samples": {f: str(sample) for f, sample in samples.items() if sample.lists},
    }


def _themes(pages: Pages) -> _Content:
    themes = pages.themes.listed()
    return {
        "themes": themes,
        "map": charts.theme_map(pages.themes.graph()) if themes else None,
    }


def _overview(pages: Pages, format: str) -> _Content:
    played, commanders = pages.played_cards(format), pages.commanders(format)
    health = pages.health()
    health["sources"] = [row | {"site": site_of(row["source"])} for row in health["sources"]]
    return {
        "commanders": commanders[:LONG_LIST],
        "commander_counts": Counter(row["identity"] for row in commanders),
        "best_results": _best_results(commanders),
        "card_count": played.height,
        "most_played": played.filter(is_basic=False).head(LONG_LIST).to_dicts(),
        "combos": to_builtins(pages.combos(format)),
        "health": health,
        "charts": {
            "card_counts": charts.by_colour_count(pages.cards_by_colour_count(format)),
            "frequency": charts.falling_curve(played["decks"].to_numpy(), played["card"]),
            "dates": charts.decks_by_quarter(pages.decks_by_quarter(format)),
        },
    }


def _best_results(commanders: Rows) -> dict[str, Rows]:
    def best(rate: str) -> Rows:
        rated = (row for row in commanders if row[rate] is not None)
        return nlargest(LISTED, rated, key=lambda row: row[rate])

    return {"matches": best("shrunk_win_rate"), "places": best("shrunk_top_quarter_rate")}


def _partition(pages: Pages, format: str, identity: str) -> _Content:
    partition = pages.partition(format, identity)
    return {
        "partition": partition.summary,
        "evidence": evidence_words(partition.summary["decks"], partition.summary["edhrec_decks"]),
        "most_played": partition.most_played,
        "commanders": partition.commanders,
        **listed_pairs(partition.strong_pairs),
        "curve": charts.falling_curve(partition.influence.sort(descending=True).to_numpy()),
        "graph": charts.interactive_graph(partition.strong_pairs, partition.graph_cards),
        "graph_key": GRAPH_KEY,
    }
