"""The Python interface to a published corpus."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb
from msgspec import Struct, to_builtins
from msgspec.structs import astuple

from decklore.cards.catalog import Catalog
from decklore.colours import parse_identity
from decklore.corpus import formats
from decklore.corpus.arguments import (
    Names,
    check_commanders,
    check_limit,
    find_cards,
    find_commanders,
    find_deck,
)
from decklore.corpus.cards import card_profiles, partners, substitutes
from decklore.corpus.changes import changes
from decklore.corpus.combos import load_combo_index
from decklore.corpus.commanders import commander_profile
from decklore.corpus.played_with import PlayedWith, played_with
from decklore.corpus.window import Day, Window
from decklore.decks.combos import ComboIndex
from decklore.decks.price import Currency
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.store.database import Database, Parameters
from decklore.store.folder import DataFolder

# Methods import polars, scipy and the recommender themselves, so that a command which needs none of
# them starts quickly.
if TYPE_CHECKING:
    import polars as pl

    from decklore.advice.candidates import Candidates
    from decklore.corpus.overview import Pages
    from decklore.corpus.selection import Selection
    from decklore.decks.files.reading import DeckFile
    from decklore.measures.graph import Graph
    from decklore.measures.recommend import Recommender

_PARTNERS = {"card": str, "score": float, "together": int, "relation": str, "is_banned": bool}
_SIMILAR = {"card": str, "score": float, "quality": float}
_RECOMMENDED = {"card": str, "score": float, "because": list[str]}
_PLAYED = {"card": str, "decks": int, "share": float, "usual_share": float, "synergy": float}


class Corpus:
    """One build of a data folder, read-only. Get one from `decklore.open`.

    Answers are polars frames, best first; but `card`, `commander` and `advise` have many parts, and
    give what their commands print as JSON. Card names may be spelled as loosely as in a deck file.
    `format` is `commander`, `cedh` or `duel`; left out, it is `default_format`. `since` and `until`
    are dates, or text such as `"2024"` or `"2024-06"`; they leave out undated decks.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._database = Database(DataFolder(Path(path).expanduser()))
        self._recommenders: dict[str, Recommender] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.connection.close()

    @property
    def catalog(self) -> Catalog:
        """Internal: the cards of this build, for reading deck files."""
        return self._database.catalog

    @cached_property
    def combo_index(self) -> ComboIndex | None:
        """Internal: the known combos, or None without Commander Spellbook."""
        return load_combo_index(self._database)

    @cached_property
    def pages(self) -> "Pages":
        """Internal: what the site's pages show."""
        from decklore.corpus.overview import Pages

        return Pages(self._database)

    @cached_property
    def default_format(self) -> str:
        """`commander`, or the format with most decks if that has few."""
        return formats.default_format(self._database)

    def sealed(self, query: str) -> AbstractContextManager[duckdb.DuckDBPyRelation]:
        """Internal: a result to stream. From here on, no query can touch a file."""
        from decklore.corpus.sql import running

        return running(self._database.connection, query)

    def sql(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        """Run SQL on the published tables, with `?` or `$name` standing for parameters."""
        try:
            return self._database.frame(query, parameters)
        except duckdb.Error as error:
            raise InputError(str(error)) from error

    def changes(self, *, limit: int = 10) -> dict[str, Any]:
        """What differs from the build before: decks by source, rejections, names and shares."""
        return dict(to_builtins(changes(self._database, check_limit(limit))))

    def influence(
        self, card: str, identity: str | None = None, *, format: str | None = None
    ) -> "pl.DataFrame":
        """`card`, `influence`, `lift` and `together`, for every other frequent card.

        Empty if the card is in under 5% of the identity's decks. The identity defaults to the one
        in which most decks play it.
        """
        from decklore.corpus import pairs

        database, format = self._database, self._format(format)
        found = self.catalog.require(card)
        identity = parse_identity(identity or pairs.home_identity(database, format, found))
        return pairs.influence(database, format, identity, found)

    def strongest_pairs(
        self,
        identity: str | None = None,
        *,
        format: str | None = None,
        lands: bool = False,
        limit: int = 10,
        since: Day = None,
        until: Day = None,
    ) -> "pl.DataFrame":
        """`card_a`, `card_b`, `strength`, `influence`, `lift`, `together` and `identity`.

        Pairs of two lands are listed apart, with `lands=True`.
        """
        from decklore.corpus import pairs

        return pairs.strongest_pairs(
            self._database,
            self._format(format),
            parse_identity(identity) if identity else None,
            lands=lands,
            limit=check_limit(limit),
            since=since,
            until=until,
        )

    def graph(
        self, identity: str, *, format: str | None = None, since: Day = None, until: Day = None
    ) -> "Graph":
        """The synergy graph, whose nodes are card names with a `community`."""
        return self.select(format=format, identity=identity, since=since, until=until).graph()

    def select(
        self, *, format: str | None = None, identity: str, since: Day = None, until: Day = None
    ) -> "Selection":
        from decklore.corpus.selection import Selection

        window = Window.of(since, until)
        return Selection(self._database, self._format(format), parse_identity(identity), window)

    def synergies(self, card: str, limit: int = 10, *, format: str | None = None) -> "pl.DataFrame":
        """Up to 20 partners: `card`, `score`, `together`, `relation` and `is_banned`.

        Empty for a card in under 20 decks.
        """
        name, format = self.catalog.require(card).name, self._format(format)
        return _frame(partners(self._database, format, name, check_limit(limit))[name], _PARTNERS)

    def similar(self, card: str, limit: int = 10, *, format: str | None = None) -> "pl.DataFrame":
        """Up to 20 cards that do the same job: `card`, `score` and `quality`."""
        name, format = self.catalog.require(card).name, self._format(format)
        found = substitutes(self._database, format, name, check_limit(limit))
        return _frame(found[name], _SIMILAR)

    def recommend(
        self,
        commanders: Names = (),
        cards: Names = (),
        limit: int = 20,
        *,
        owned: Iterable[str] | None = None,
        bracket: int | None = None,
        format: str | None = None,
    ) -> "pl.DataFrame":
        """Legal cards to add, basic lands aside: `card`, `score` and `because`.

        Without commanders, the colours are those of `cards`.
        """
        from decklore.advice.advise import REASONS

        deck = find_deck(self.catalog, commanders, cards)
        candidates = self._candidates(deck, owned, bracket, self._format(format))
        best = list(islice(candidates, check_limit(limit)))
        rows = [
            (card.name, candidates.score(card), [reason.name for reason in reasons])
            for card, reasons in zip(best, candidates.reasons(best, REASONS), strict=True)
        ]
        return _frame(rows, _RECOMMENDED)

    def played_with(
        self,
        cards: Names = (),
        *,
        without: Names = (),
        commanders: Names = (),
        since: Day = None,
        until: Day = None,
        limit: int = 20,
        format: str | None = None,
    ) -> "pl.DataFrame":
        """What else is in the decks that play all of `cards` and none of `without`.

        `card`, `decks`, `share`, `usual_share` and `synergy`, most played first.
        """
        found = self.matching_decks(cards, without, commanders, since, until, limit, format)
        return _frame(found.cards, _PLAYED)

    def matching_decks(
        self,
        cards: Names,
        without: Names,
        commanders: Names,
        since: Day,
        until: Day,
        limit: int,
        format: str | None,
    ) -> PlayedWith:
        """Internal: `played_with` with all that `card` and `commander` show of it."""
        catalog = self.catalog
        return played_with(
            self._database,
            self._format(format),
            with_cards=find_cards(catalog, cards),
            without_cards=find_cards(catalog, without),
            commanders=find_commanders(catalog, commanders),
            window=Window.of(since, until),
            limit=check_limit(limit),
        )

    def card(self, name: str, *, limit: int = 10, format: str | None = None) -> dict[str, Any]:
        """A card's share, quality, top commanders, partners, substitutes and trend."""
        name, format = self.catalog.require(name).name, self._format(format)
        profiles = card_profiles(self._database, format, name, check_limit(limit))
        return dict(to_builtins(profiles[name]))

    def commander(self, *names: str, limit: int = 20, format: str | None = None) -> dict[str, Any]:
        """A commander's or a pair's cards, average deck, builds, norms and results."""
        database, format = self._database, self._format(format)
        found = find_commanders(database.catalog, names)
        return dict(to_builtins(commander_profile(database, format, found, check_limit(limit))))

    def check(
        self,
        commanders: "Names | os.PathLike[str] | DeckFile",
        cards: Names | Mapping[str, int] = (),
        *,
        format: str | None = None,
        currency: Currency = "usd",
    ) -> dict[str, Any]:
        """A deck's problems, combos, lowest bracket and price. A `Path` may stand for the names.

        The rules are those of `format`, or else of the file's own, or else of Commander.
        """
        from decklore.corpus.check import check

        format = format and self._format(format)
        verdict = check(self.catalog, self.combo_index, commanders, cards, format, currency)
        return dict(to_builtins(verdict))

    def advise(
        self,
        commanders: Names | Deck,
        cards: Names | Mapping[str, int] = (),
        *,
        owned: Iterable[str] | None = None,
        bracket: int | None = None,
        limit: int = 12,
        format: str | None = None,
    ) -> dict[str, Any]:
        """Adds, cuts, swaps, counts and odds. `cards` may map each name to its copies."""
        from decklore.advice.advise import advise
        from decklore.corpus.evidence import gather_evidence

        deck, format = find_deck(self.catalog, commanders, cards), self._format(format)
        candidates = self._candidates(deck, owned, bracket, format)
        check_commanders(deck.commanders)
        evidence = gather_evidence(self._database, format, deck)
        return dict(to_builtins(advise(candidates, evidence, check_limit(limit))))

    def _format(self, format: str | None) -> str:
        return self.default_format if format is None else formats.parse_format(format)

    def _candidates(
        self, deck: Deck, owned: Iterable[str] | None, bracket: int | None, format: str
    ) -> "Candidates":
        from decklore.advice.candidates import Candidates
        from decklore.corpus.evidence import game_changers, usual_chances
        from decklore.corpus.recommender import load_recommender

        if not deck.cards:
            raise InputError("give a commander or some cards to start from.")
        if format not in self._recommenders:
            self._recommenders[format] = load_recommender(self._database.connection, format)
        return Candidates(
            self.catalog.cards,
            self._recommenders[format],
            usual_chances(self._database, format, deck),
            game_changers(self._database),
            format,
            deck,
            None if owned is None else set(find_cards(self.catalog, owned)),
            bracket,
        )


def _frame(rows: Sequence[Struct | tuple[Any, ...]], columns: Mapping[str, Any]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(
        [r if isinstance(r, tuple) else astuple(r) for r in rows], columns, orient="row"
    )
