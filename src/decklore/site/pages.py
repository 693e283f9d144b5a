"""The HTML pages of the report."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from decklore.colours import IDENTITY_NAMES
from decklore.corpus.overview import LISTED, Pages, Partition, listed_pairs
from decklore.site import charts
from decklore.site.credits import credited, site_of
from decklore.site.layout import GRAPH_KEY
from decklore.site.lookups import data_folder
from decklore.site.palette import MANA
from decklore.words import FORMAT_NAMES, counted, percent


def write_pages(pages: Pages, site: Path) -> None:
    templates = _templates(pages)

    def write(path: str, template: str, **content: Any) -> None:
        page = templates.get_template(template).render(content, root="../" * path.count("/"))
        (site / path).parent.mkdir(exist_ok=True)
        (site / path).write_text(page, encoding="utf-8")

    for format, decks in pages.deck_counts.items():
        overview = _overview(pages, format) if decks else {}
        write(f"{format}/index.html", "overview.html", format=format, **overview)
        if format == pages.default_format:
            write("index.html", "overview.html", format=format, **overview)
        for partition in pages.partitions(format):
            path = f"{format}/{partition.summary['identity']}.html"
            write(path, "partition.html", format=format, **_partition(partition))
    for kind in ("card", "commander"):
        write(f"{kind}.html", "lookup.html", format=pages.default_format, kind=kind)


def _overview(pages: Pages, format: str) -> dict[str, Any]:
    played, commanders = pages.played_cards(format), pages.commanders(format)
    partitions = pages.identities(format)
    decks = {partition["identity"]: partition["decks"] for partition in partitions}
    distinct_cards = pages.cards_by_colour_count(format)
    return {
        "partitions": partitions,
        "card_count": played.height,
        "commander_count": commanders.height,
        "most_played": played.filter(is_basic=False).head(LISTED).to_dicts(),
        "commanders": commanders.head(LISTED).to_dicts(),
        "best_pairs": {kind: pages.best_pairs(format, kind) for kind in ("partners", "twins")},
        "trends": {way: pages.trends(format, way) for way in ("rising", "falling")},
        "charts": {
            "colours": charts.decks_by_colour(decks),
            "colour_counts": charts.decks_by_colour_count(decks),
            "card_counts": charts.by_colour_count(distinct_cards, "Distinct cards"),
            "frequency": charts.card_frequency(played),
            "same_text": charts.same_text(played, pages.card_families),
            "dates": charts.decks_by_quarter(pages.decks_by_quarter(format)),
        },
    }


def _partition(partition: Partition) -> dict[str, Any]:
    return {
        "partition": partition.summary,
        "most_played": partition.most_played,
        "commanders": partition.commanders,
        **listed_pairs(partition.strong_pairs),
        "curve": charts.influence_curve(partition.influence.to_numpy()),
        "graph": charts.interactive_graph(partition.strong_pairs, partition.graph_cards),
    }


def _templates(pages: Pages) -> Environment:
    templates = Environment(
        loader=PackageLoader("decklore.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"counted": counted, "percent": percent, "number": "{:,}".format}
    health = pages.health()
    health["sources"] = [row | {"site": site_of(row["source"])} for row in health["sources"]]
    templates.globals |= {
        "is_invented": pages.is_invented,
        "data_folder": data_folder(pages),
        "credited": credited(pages.sources()),
        "built_at": pages.built_at,
        "deck_counts": pages.deck_counts,
        "health": health,
        "format_names": FORMAT_NAMES,
        "identity_names": IDENTITY_NAMES,
        "graph_key": GRAPH_KEY,
        "mana_colours": MANA,
    }
    return templates
