"""The Python interface to a published corpus."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import duckdb
from msgspec import Struct, to_builtins
from msgspec.structs import astuple

from decklore.advice.limits import Limits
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
    joined,
)
from decklore.corpus.combos import load_combo_index
from decklore.corpus.limits import LimitArguments, find_limits
from decklore.corpus.questions.cards import SubstituteFilter, card_profiles, partners, substitutes
from decklore.corpus.questions.changes import changes
from decklore.corpus.questions.commanders import commander_profile
from decklore.corpus.questions.played_with import PlayedWith, played_with
from decklore.corpus.questions.precons import find_precon, precon_names
from decklore.corpus.window import Day, Window
from decklore.decks.combos import ComboIndex
from decklore.decks.price import Currency
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database, Parameters

# Methods import polars, scipy and the recommender themselves, so that a command which needs none of
# them starts quickly.
if TYPE_CHECKING:
    import polars as pl

    from decklore.advice.context import Evidence
    from decklore.corpus.questions.selection import Selection
    from decklore.corpus.site_data.overview import Pages
    from decklore.decks.files.reading import DeckFile
    from decklore.measures.pairs.graph import Graph
    from decklore.measures.recommend import Recommender

_PARTNERS = {
    "card": str,
    "score": float,
    "together": int,
    "relation": str,
    "is_banned": bool,
    "rests_on": str,
}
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
        from decklore.corpus.site_data.overview import Pages

        return Pages(self._database)

    @cached_property
    def precons(self) -> list[str]:
        """The names that `precon` takes."""
        return precon_names(self._database)

    @cached_property
    def default_format(self) -> str:
        """`commander`, or the largest format if that has few decks and no counts of EDHREC."""
        return formats.default_format(self._database)

    def sealed(self, query: str) -> AbstractContextManager[duckdb.DuckDBPyRelation]:
        """Internal: a result to stream. From here on, no query can touch a file."""
        from decklore.corpus.questions.sql import running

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

        Empty if the card is not frequent in the identity's decks. The identity defaults to the one
        in which most decks play it.
        """
        from decklore.corpus.questions import pairs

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
        """`card_a`, `card_b`, `strength`, `influence`, `lift`, `together`, `identity`, `rests_on`.

        Pairs of two lands are listed apart, with `lands=True`.
        """
        from decklore.corpus.questions import pairs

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
        self,
        identity: str,
        *,
        format: str | None = None,
        since: Day = None,
        until: Day = None,
        min_share: float | None = None,
        neighbours: int | None = None,
    ) -> "Graph":
        """The synergy graph, whose nodes are card names with a `community`."""
        return self.select(
            format=format,
            identity=identity,
            since=since,
            until=until,
            min_share=min_share,
            neighbours=neighbours,
        ).graph()

    def select(
        self,
        *,
        format: str | None = None,
        identity: str | None = None,
        commanders: Names = (),
        cards: Names = (),
        without: Names = (),
        source: Names | None = None,
        since: Day = None,
        until: Day = None,
        where: str | None = None,
        min_share: float | None = None,
        neighbours: int | None = None,
    ) -> "Selection":
        """The decks that meet every condition, to be measured as the build measures a partition.

        `where` is an SQL condition on `decks`, such as `"price_usd < 500"`. Pairs are measured
        between the cards in `min_share` of the decks, and a card has up to `neighbours` edges.
        """
        from decklore.corpus.filters import find_filters
        from decklore.corpus.questions.selection import Selection

        filters = find_filters(
            self._database,
            self._format(format),
            identity,
            Window.of(since, until),
            commanders=commanders,
            cards=cards,
            without=without,
            source=source,
            where=where,
        )
        return Selection(self._database, filters, min_share, neighbours)

    def synergies(self, card: str, limit: int = 10, *, format: str | None = None) -> "pl.DataFrame":
        """Up to 20 partners: `card`, `score`, `together`, `relation`, `is_banned` and `rests_on`.

        Empty for a card whose decks and counts weigh less than 20 decks.
        """
        name, format = self.catalog.require(card).name, self._format(format)
        return _frame(partners(self._database, format, name, check_limit(limit))[name], _PARTNERS)

    def similar(
        self,
        card: str,
        limit: int = 10,
        *,
        identity: str | None = None,
        budget: float | None = None,
        currency: Currency = "usd",
        format: str | None = None,
    ) -> "pl.DataFrame":
        """Cards that do the same job, within colours and a price: `card`, `score`, `quality`."""
        name, wanted = self.catalog.require(card).name, _wanted(identity, budget, currency)
        found = substitutes(
            self._database, self._format(format), name, check_limit(limit), wanted=wanted
        )
        return _frame([(one.card, one.score, one.quality) for one in found[name]], _SIMILAR)

    def recommend(
        self,
        commanders: Names = (),
        cards: Names = (),
        limit: int = 20,
        **limits: Unpack[LimitArguments],
    ) -> "pl.DataFrame":
        """Legal cards to add, basic lands aside: `card`, `score` and `because`.

        Without commanders, the colours are those of `cards`.
        """
        from decklore.advice.recommend import recommend

        deck = find_deck(self.catalog, commanders, cards)
        if not deck.cards:
            raise InputError("give a commander or some cards to start from.")
        return _frame(recommend(*self._about(deck, limits), check_limit(limit)), _RECOMMENDED)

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

    def card(
        self,
        name: str,
        *,
        limit: int = 10,
        identity: str | None = None,
        budget: float | None = None,
        currency: Currency = "usd",
        format: str | None = None,
    ) -> dict[str, Any]:
        """A card's share, quality, top commanders, partners, substitutes and trend.

        `identity` and `budget` limit the substitutes to some colours and a price.
        """
        name, wanted = self.catalog.require(name).name, _wanted(identity, budget, currency)
        profiles = card_profiles(
            self._database, self._format(format), name, check_limit(limit), wanted=wanted
        )
        return dict(to_builtins(profiles[name]))

    def commander(self, *names: str, limit: int = 20, format: str | None = None) -> dict[str, Any]:
        """A commander's or a pair's cards, average deck, builds, norms and results."""
        database, format = self._database, self._format(format)
        found = find_commanders(database.catalog, names)
        return dict(to_builtins(commander_profile(database, format, found, check_limit(limit))))

    def commanders(
        self,
        by: str | None = None,
        *,
        identity: str | None = None,
        within: str | None = None,
        cards: Names = (),
        owned: Names | Mapping[str, int] | None = None,
        currency: Currency = "usd",
        source: Names | None = None,
        since: Day = None,
        until: Day = None,
        limit: int = 20,
        format: str | None = None,
    ) -> "pl.DataFrame":
        """`commander`, `identity`, `decks` and `share`, by play, growth, decline or results.

        Without `by`, those that want `cards` come first, or whose deck `owned` most nearly holds.
        """
        from decklore.corpus.filters import find_filters
        from decklore.corpus.questions.ranking import rank_commanders

        database, window = self._database, Window.of(since, until)
        return rank_commanders(
            database,
            find_filters(
                database, self._format(format), identity, window, cards=cards, source=source
            ),
            by,
            within=within,
            owned=None if owned is None else find_deck(self.catalog, (), owned).cards,
            currency=currency,
            limit=check_limit(limit),
        )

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
        from decklore.corpus.questions.check import check

        format = format and self._format(format)
        verdict = check(self.catalog, self.combo_index, commanders, cards, format, currency)
        return dict(to_builtins(verdict))

    def advise(
        self,
        commanders: Names | Deck,
        cards: Names | Mapping[str, int] = (),
        *,
        limit: int = 12,
        swaps: int | None = None,
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """A plan of swaps, further adds and cuts, combos to complete, counts and odds."""
        from decklore.advice.advise import advise

        about = self._about(self._led_deck(commanders, cards), limits)
        most = None if swaps is None else check_limit(swaps)
        return dict(to_builtins(advise(*about, check_limit(limit), most)))

    def brew(
        self,
        *commanders: Names | Deck,
        cards: Names | Mapping[str, int] = (),
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """A whole deck for a commander or a pair, around `cards` if there are any."""
        from decklore.advice.brew import brew

        return dict(
            to_builtins(brew(*self._about(self._led_deck(joined(commanders), cards), limits)))
        )

    def mana(
        self,
        commanders: Names | Deck,
        cards: Names | Mapping[str, int] = (),
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """A deck's sources, how castable each spell is, and the land swaps that help."""
        from decklore.advice.mana import mana_base

        return dict(to_builtins(mana_base(*self._about(self._led_deck(commanders, cards), limits))))

    def precon(self, name: str) -> dict[str, Any]:
        """The `commanders` and `cards` of a preconstructed deck."""
        deck = find_precon(self._database, name)
        return {
            "commanders": [card.name for card in deck.commanders],
            "cards": {card.name: copies for card, copies in deck.cards.items()},
        }

    def _format(self, format: str | None) -> str:
        return self.default_format if format is None else formats.parse_format(format)

    def _led_deck(self, commanders: Names | Deck, cards: Names | Mapping[str, int]) -> Deck:
        deck = find_deck(self.catalog, commanders, cards)
        check_commanders(deck.commanders)
        return deck

    def _about(self, deck: Deck, given: LimitArguments) -> tuple[Deck, Limits, "Evidence"]:
        """All that advice works from."""
        from decklore.corpus.evidence import gather_evidence
        from decklore.corpus.recommender import load_recommender

        limits = find_limits(self.catalog, **given)
        format = limits.format
        if format not in self._recommenders:
            self._recommenders[format] = load_recommender(self._database.connection, format)
        return (
            deck,
            limits,
            gather_evidence(
                self._database, self._recommenders[format], self.combo_index, format, deck
            ),
        )


def _wanted(identity: str | None, budget: float | None, currency: Currency) -> SubstituteFilter:
    limits = Limits(budget=budget, currency=currency)
    return SubstituteFilter(
        parse_identity(identity) if identity else None, limits.budget, limits.currency
    )


def _frame(rows: Sequence[Struct | tuple[Any, ...]], columns: Mapping[str, Any]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(
        [r if isinstance(r, tuple) else astuple(r) for r in rows], columns, orient="row"
    )
