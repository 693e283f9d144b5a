"""Answers `themes` and `theme`, and finds the theme that a player's word stands for."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from decklore.colours import MASKS
from decklore.decks.theme_share import ThemeShare
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.published.database import Database

if TYPE_CHECKING:
    from decklore.measures.pairs.graph import Graph

NO_THEMES = (
    "this corpus has no themes, which need EDHREC's counts or some hundreds of decks. Switch the "
    "counts on with `decklore init`, or import decks."
)

_FILLER = re.compile(r"\b(tribal|typal|kindred|matters?|decks?|theme|synergy|the)\b")
_NEAREST = 5
_KEY_CARDS = 3


class ListedTheme(Struct):
    theme: str
    share: float
    stability: float
    key_cards: list[str]


class ThemeCard(Struct):
    card: str
    weight: float
    identity: str
    price_usd: float | None


class ThemeCommander(Struct):
    commander: str
    identity: str
    share: float
    """The theme's part of the commander's themes."""
    decks: int


class ThemeProfile(Struct):
    theme: str
    share: float
    stability: float
    cards: list[ThemeCard]
    commanders: list[ThemeCommander]
    related: list[str]
    """The themes that the same decks most often follow too."""
    rests_on: str
    """`decks`, or `both` if EDHREC's counts took part."""


def find_theme(database: Database, word: str) -> str:
    """Return the name of the theme that a word, a synonym or a tag stands for."""
    words = database.rows("select word, theme from internal.theme_words order by rank")
    if not words:
        raise InputError(NO_THEMES)
    for spelling in (_spelling, _loose_spelling):
        wanted = spelling(word)
        if theme := next((theme for each, theme in words if spelling(each) == wanted), None):
            return str(theme)
    # Only a misspelt theme needs this, so other questions do not wait for it.
    from rapidfuzz import fuzz, process

    spellings = [_loose_spelling(each) for each, _ in words]
    near = process.extract(_loose_spelling(word), spellings, scorer=fuzz.WRatio, limit=None)
    nearest = list(dict.fromkeys(words[place][1] for *_, place in near))[:_NEAREST]
    raise InputError(
        f"no theme goes by {word!r}. The nearest are {', '.join(nearest)}; `decklore themes` "
        "lists them all."
    )


def optional_theme(database: Database, word: str | None) -> str | None:
    return None if word is None else find_theme(database, str(word))


def listed_themes(
    database: Database, identity: str | None, shares: list[ThemeShare] | None = None
) -> list[ListedTheme]:
    """List the themes of an identity or of all decks, or else those that `shares` gives."""
    themes = themes_by_identity(database, [identity])[identity]
    if not themes:
        raise InputError(NO_THEMES)
    if shares is None:
        return [each for each in themes if each.share or not identity]
    known = {each.theme: each for each in themes}
    return [
        ListedTheme(own.theme, own.share, known[own.theme].stability, known[own.theme].key_cards)
        for own in shares
    ]


def themes_by_identity(
    database: Database, identities: Sequence[str | None]
) -> dict[str | None, list[ListedTheme]]:
    """List every theme for each identity, its most played first. None stands for all decks."""
    asked = {"identities": list(identities), "key_cards": _KEY_CARDS}
    return database.grouped(ListedTheme, query("theme_list"), asked)


def commander_themes(database: Database, commander: str | None) -> dict[str, list[ThemeShare]]:
    """Return the themes of `commander`, or of every commander if it is None, by commander."""
    return database.grouped(
        ThemeShare,
        "select commander, theme, share from commander_themes "
        "where $commander is null or commander = $commander order by share desc, theme",
        {"commander": commander},
    )


def theme_profile(database: Database, theme: str, identity: str | None, limit: int) -> ThemeProfile:
    """Describe a theme by the cards that `identity` allows, and the commanders within it."""
    allowed = [each for each, mask in MASKS.items() if not mask & ~MASKS[identity or "WUBRG"]]
    asked = {"theme": theme, "identities": allowed, "limit": limit}
    [(_, share, stability, related, rests_on)] = database.rows(
        query("theme_facts"), {"theme": theme}
    )
    return ThemeProfile(
        theme,
        share,
        stability,
        [ThemeCard(*row[1:]) for row in database.rows(query("theme_cards"), asked)],
        [ThemeCommander(*row[1:]) for row in database.rows(query("theme_commanders"), asked)],
        related,
        rests_on,
    )


def theme_graph(database: Database) -> "Graph":
    """Return the map of the themes. Nodes have `share` and `community`, and edges `weight`."""
    from decklore.measures.themes.links import theme_map

    return theme_map(database.frame("from themes"), database.frame("from theme_links"))


def _spelling(word: str) -> str:
    """Keep the signs, which alone tell +1/+1 counters from -1/-1 counters."""
    return re.sub(r"[\s_']|(?<=[a-z])-", "", word.casefold())


def _loose_spelling(word: str) -> str:
    """Also drop plurals, and words such as "tribal" that players add to any theme."""
    words = _FILLER.sub("", re.sub(r"(?<=[a-z])-", " ", word.casefold())).split()
    return _spelling("".join(each.removesuffix("s") for each in words or [word]))
