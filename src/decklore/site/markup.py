"""Writes the pieces of pages that a report has tens of thousands of: names and rows of tables.

They are several times quicker than a template's macros. `parts.html` uses them, and `common.js`
makes the same markup.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from markupsafe import Markup

from decklore.colours import IDENTITY_NAMES
from decklore.corpus.site_data.overview import Pages
from decklore.decks.price import money
from decklore.words import percent

NUMBERS: dict[str, Callable[[Any], str]] = {
    "count": "{:,.0f}".format,
    "decimal": "{:.2f}".format,
    "percent": percent,
    "share": percent,
    "points": lambda change: f"{100 * change:+.1f}".replace("-", "\N{MINUS SIGN}"),
    "money": partial(money, currency="usd"),
    "rounded money": "${:,.0f}".format,
}

_Row = Mapping[str, Any]


class Column(NamedTuple):
    """Of a table. It is left out if no row has a value for it."""

    header: str
    key: str
    kind: str = "text"
    """A key of `NUMBERS`; `text`, `card` or `commander`; or `own` for the table's caller."""
    meaning: str = ""
    below: str | None = None
    """Small text under a number, to be filled from the row: `of {matches:,}`."""
    order: str | None = None
    """The key that the column sorts by, if that is not the number shown."""

    @property
    def is_number(self) -> bool:
        return self.kind in NUMBERS


@cache
def pips(identity: str) -> Markup:
    letters = "".join(f'<i class="pip {letter}">{letter}</i>' for letter in identity)
    return Markup(
        f'<span class="pips" role="img" aria-label="{IDENTITY_NAMES[identity]}">{letters}</span>'
    )


class PageMarkup:
    """Writes for the pages of one format that reach the top of the site by the path `root`."""

    def __init__(self, pages: Pages, root: str, format: str) -> None:
        self._pages, self._root, self._format = pages, root, format
        self.card, self.commander = cache(self._card), cache(self._commander)

    def link(self, kind: str, name: str) -> Markup:
        """Link a name to its page. It shows its picture if the reader has turned those on."""
        address = f"{self._root}{kind}.html?name={quote_plus(name)}&amp;format={self._format}"
        return Markup(f'<a class="name" href="{address}">{escape(name)}</a>')

    def _card(self, name: str, symbols: Markup | None = None) -> Markup:
        """Link to a card, followed by its colours or else by `symbols`, and by any ban."""
        card, format = self._pages.cards[name], self._format
        ban = card.legality(format).replace("_", " ") if card.is_banned(format) else None
        return self._named("card", name, symbols or pips(card.identity), ban)

    def _commander(self, name: str, identity: str | None = None) -> Markup:
        ban = "banned" if self._pages.is_banned_commander(name, self._format) else None
        return self._named("commander", name, pips(identity or self._pages.identity_of(name)), ban)

    def _named(self, kind: str, name: str, symbols: Markup, ban: str | None) -> Markup:
        tag = f' <span class="tag banned">{ban}</span>' if ban else ""
        return Markup(f"{self.link(kind, name)} {symbols}{tag}")

    def rows(
        self,
        rows: Sequence[_Row],
        columns: Sequence[Column],
        shown: int,
        other_cell: Callable[[_Row, Column], str],
    ) -> Markup:
        """Write a table's rows. `other_cell` fills the cells of the kinds `text` and `own`."""

        def cell(row: _Row, column: Column) -> str:
            if (value := row[column.key]) is None:
                return "<td></td>"
            if column.kind in NUMBERS:
                return _number_cell(row, column)
            if column.kind == "card":
                return f"<td>{self.card(value)}</td>"
            if column.kind == "commander":
                return f"<td>{self.commander(value, row.get('identity'))}</td>"
            return f"<td>{other_cell(row, column)}</td>"

        lines = []
        for position, row in enumerate(rows):
            cells = "".join([cell(row, column) for column in columns])
            lines.append(f"<tr{' hidden' if position >= shown else ''}>{cells}</tr>\n")
        return Markup("".join(lines))


def _number_cell(row: _Row, column: Column) -> str:
    value, order = row[column.key], row[column.order] if column.order else None
    text = NUMBERS[column.kind](value).replace("<", "&lt;")
    if column.kind == "share":
        text = f'<meter value="{round(value, 2)}" aria-hidden="true"></meter>{text}'
    if column.below:
        text += f" <small>{escape(column.below.format_map(row))}</small>"
    sorting = "" if order is None else f' data-order="{round(order, 6)}"'
    return f'<td class="number"{sorting}>{text}</td>'
