"""The templates, with all that every page may use."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from decklore.colours import IDENTITY_NAMES
from decklore.corpus.site_data.overview import Pages
from decklore.decks.price import money
from decklore.site.credits import credited
from decklore.site.markup import NUMBERS, Column, PageMarkup, pips
from decklore.site.report import charts
from decklore.site.report.lookups import data_folder
from decklore.sources import SOURCES
from decklore.words import FORMAT_NAMES, counted, deck_word, percent


class Templates:
    def __init__(self, pages: Pages, links: Mapping[str, str]) -> None:
        self._default_format = pages.default_format
        self.environment = Environment(
            loader=PackageLoader("decklore.site"),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
        self.environment.filters |= {
            "counted": counted,
            "percent": percent,
            "money": money,
            "number": NUMBERS["count"],
            "filled": _filled,
            "ordered": _ordered,
        }
        credits = {name: (source.credit, source.link) for name, source in SOURCES.items()}
        self.environment.globals |= {
            "pages": pages,
            "links": links,
            "data_folder": data_folder(pages),
            "credited": credited(*pages.sources()),
            "credits": {} if pages.is_invented else credits,
            "price_meaning": _price_meaning(pages),
            "format_names": FORMAT_NAMES,
            "identity_names": IDENTITY_NAMES,
            "deck_word": deck_word,
            "column": Column,
            "bars": charts.bars,
            "colour_popularity": charts.colour_popularity,
            "query": lambda name, format: urlencode({"name": name, "format": format}),
            "identity_pips": pips,
            "markup": cache(partial(PageMarkup, pages)),
        }

    def render(self, template: str, path: str, format: str | None = None, **content: Any) -> str:
        """`path` is where the page stands in the site."""
        return self.environment.get_template(template).render(
            content, root="../" * path.count("/"), path=path, format=format or self._default_format
        )


def _price_meaning(pages: Pages) -> str:
    source = "" if pages.is_invented else f", from MTGJSON on {pages.prices_date()}"
    return f"In dollars, for the cheapest paper printing{source}."


def _filled(columns: Sequence[Column], rows: Sequence[Mapping[str, Any]]) -> list[Column]:
    return [column for column in columns if any(row[column.key] is not None for row in rows)]


def _ordered(
    rows: Sequence[Mapping[str, Any]], key: str, ascending: bool
) -> list[Mapping[str, Any]]:
    """Rows without a value come last."""
    valued = (row for row in rows if row[key] is not None)
    ordered = sorted(valued, key=lambda row: row[key], reverse=not ascending)
    return ordered + [row for row in rows if row[key] is None]
