"""The Python interface to a published corpus."""

import os
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl
from msgspec import to_builtins
from msgspec.structs import astuple

from decklore.colours import parse_identity
from decklore.corpus import advice, pairs
from decklore.corpus.arguments import Names, check_limit, find_cards, find_commanders, find_deck
from decklore.corpus.candidates import Candidates
from decklore.corpus.cards import PARTNERS, SUBSTITUTES, card_profile
from decklore.corpus.commanders import commander_profile
from decklore.corpus.recommender import load_recommender
from decklore.corpus.selection import select_decks
from decklore.corpus.window import Day, Window
from decklore.errors import InputError
from decklore.measures.graph import Graph
from decklore.store.database import Database, Parameters
from decklore.store.folder import DataFolder

_RECOMMENDED: dict[str, Any] = {"card": str, "score": float, "because": list[str]}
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
        self._recommender = cache(partial(load_recommender, self._database.connection))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.connection.close()

    @property
    def default_format(self) -> str:
        """`commander`, or the format with most decks if that has few."""
        return self._database.choose_format(None)

    def sql(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        """Run SQL on the published tables, with `?` or `$name` standing for parameters."""
        try:
            return self._database.frame(query, parameters)
        except duckdb.Error as error:
            raise InputError(str(error)) from error

    def influence(
        self, card: str, identity: str | None = None, *, format: str | None = None
    ) -> pl.DataFrame:
        """`card`, `influence`, `lift` and `together`, for every other frequent card.

        Empty if the card is in under 5% of the identity's decks. The identity defaults to the one
        in which most decks play it.
        """
        database, format = self._database, self._database.choose_format(format)
        found = database.catalog.require(card)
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
    ) -> pl.DataFrame:
        """`card_a`, `card_b`, `strength`, `influence`, `lift`, `together` and `identity`.

        Pairs of two lands are listed apart, with `lands=True`.
        """
        return pairs.strongest_pairs(
            self._database,
            self._database.choose_format(format),
            parse_identity(identity) if identity else None,
            lands=lands,
            limit=check_limit(limit),
            since=since,
            until=until,
        )

    def graph(
        self, identity: str, *, format: str | None = None, since: Day = None, until: Day = None
    ) -> Graph:
        """The synergy graph, whose nodes are card names with a `community`."""
        format = self._database.choose_format(format)
        return pairs.graph(self._database, format, parse_identity(identity), since, until)

    def synergies(self, card: str, limit: int = 10, *, format: str | None = None) -> pl.DataFrame:
        """Up to 20 partners: `card`, `score`, `together`, `relation` and `is_banned`.

        Empty for a card in under 20 decks.
        """
        return self._neighbours(PARTNERS, card, limit, format)

    def similar(self, card: str, limit: int = 10, *, format: str | None = None) -> pl.DataFrame:
        """Up to 20 cards that do the same job: `card`, `score` and `quality`."""
        return self._neighbours(SUBSTITUTES, card, limit, format, unplayed=True)

    def recommend(
        self,
        commanders: Names = (),
        cards: Names = (),
        limit: int = 20,
        *,
        owned: Iterable[str] | None = None,
        bracket: int | None = None,
        format: str | None = None,
    ) -> pl.DataFrame:
        """Legal cards to add, basic lands aside: `card`, `score` and `because`.

        Without commanders, the colours are those of `cards`.
        """
        candidates = self._candidates(commanders, cards, owned, bracket, format)
        best = list(islice(candidates, check_limit(limit)))
        rows = [
            (card.name, candidates.score(card), [reason.name for reason in reasons])
            for card, reasons in zip(best, candidates.reasons(best, advice.REASONS), strict=True)
        ]
        return pl.DataFrame(rows, _RECOMMENDED, orient="row")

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
    ) -> pl.DataFrame:
        """What else is in the decks that play all of `cards` and none of `without`.

        `card`, `decks`, `share`, `usual_share` and `synergy`, most played first.
        """
        catalog = self._database.catalog
        selection = select_decks(
            self._database,
            self._database.choose_format(format),
            with_cards=find_cards(catalog, cards),
            without_cards=find_cards(catalog, without),
            commanders=find_commanders(catalog, commanders),
            window=Window.of(since, until),
            limit=check_limit(limit),
        )
        return pl.DataFrame(list(map(astuple, selection.cards)), _PLAYED, orient="row")

    def card(self, name: str, *, limit: int = 10, format: str | None = None) -> dict[str, Any]:
        """A card's share, quality, top commanders, partners, substitutes and trend."""
        database, format = self._database, self._database.choose_format(format)
        card = database.catalog.require(name)
        return dict(to_builtins(card_profile(database, format, card, check_limit(limit))))

    def commander(self, *names: str, limit: int = 20, format: str | None = None) -> dict[str, Any]:
        """A commander's or a pair's cards, average deck, builds, norms and results."""
        database, format = self._database, self._database.choose_format(format)
        found = find_commanders(database.catalog, names)
        return dict(to_builtins(commander_profile(database, format, found, check_limit(limit))))

    def advise(
        self,
        commanders: Names,
        cards: Names | Mapping[str, int] = (),
        *,
        owned: Iterable[str] | None = None,
        bracket: int | None = None,
        limit: int = 12,
        format: str | None = None,
    ) -> dict[str, Any]:
        """Adds, cuts, swaps, counts and odds. `cards` may map each name to its copies."""
        candidates = self._candidates(commanders, cards, owned, bracket, format)
        return dict(to_builtins(advice.advise(candidates, check_limit(limit))))

    def _neighbours(
        self, query: str, name: str, limit: int, format: str | None, **more: bool
    ) -> pl.DataFrame:
        asked = {
            "format": self._database.choose_format(format),
            "card": self._database.catalog.require(name).name,
            "limit": check_limit(limit),
        }
        return self._database.frame(query, asked | more).drop("asked")

    def _candidates(
        self,
        commanders: Names,
        cards: Names | Mapping[str, int],
        owned: Iterable[str] | None,
        bracket: int | None,
        format: str | None,
    ) -> Candidates:
        database, format = self._database, self._database.choose_format(format)
        deck = find_deck(database.catalog, commanders, cards)
        if not deck.cards:
            raise InputError("give a commander or some cards to start from.")
        collection = None if owned is None else set(find_cards(database.catalog, owned))
        return Candidates(database, self._recommender(format), format, deck, collection, bracket)
