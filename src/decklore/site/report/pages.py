"""Lists the site's HTML pages, with the template and the data that each is made from."""

import functools
from collections import Counter
from collections.abc import Callable
from functools import partial
from heapq import nlargest
from typing import Any

import numpy as np

from decklore.colours import IDENTITIES
from decklore.corpus.site_data.overview import LISTED, LONG_LIST, Pages, Rows, listed_pairs
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.decks.sites import site_of
from decklore.site.credits import evidence_words
from decklore.site.graph.layout import GRAPH_KEY
from decklore.site.report import charts
from decklore.site.report.drawings import synergy_drawing, theme_map
from decklore.site.report.lookups import pack
from decklore.site.templating import Templates

_Content = dict[str, Any]


def page_makers(
    pages: Pages, templates: Templates, cache: ReportCache
) -> dict[str, Callable[[], str]]:
    """Return, for each page's path, a function that renders the page."""
    makers: dict[str, Callable[[], str]] = {}

    def add(path: str, template: str, format: str, content: Callable[[], _Content]) -> None:
        makers[path] = lambda: templates.render(template, path, format, **content())

    default, overview = pages.default_format, functools.cache(partial(_overview, pages))
    add("index.html", "overview.html", default, partial(overview, default))
    add("themes.html", "themes.html", default, partial(_themes, pages))
    for kind in ("card", "commander", "theme"):
        add(f"{kind}.html", "lookup.html", default, partial(_lookup, pages, kind))
    for format in pages.deck_counts:
        add(f"{format}/index.html", "overview.html", format, partial(overview, format))
        add(f"{format}/commanders.html", "commanders.html", format, dict)
        for identity in IDENTITIES:
            content = partial(_partition, pages, format, identity, cache)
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
        "map": theme_map(pages.themes.graph()) if themes else None,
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
        "combos": pages.combos(format),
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


def _partition(pages: Pages, format: str, identity: str, cache: ReportCache) -> _Content:
    partition = pages.partition(format, identity)
    return {
        "partition": partition.summary,
        "evidence": evidence_words(partition.summary["decks"], partition.summary["edhrec_decks"]),
        "most_played": partition.most_played,
        "commanders": partition.commanders,
        **listed_pairs(partition.strong_pairs),
        "curve": charts.falling_curve(np.sort(partition.influence)[::-1]),
        "graph": synergy_drawing(
            (format, identity), partition.strong_pairs, partition.communities, cache
        ),
        "graph_names": partition.communities["card"].to_list(),
        "graph_cards": pack(partition.graph_cards.encode()),
        "graph_key": GRAPH_KEY,
    }
