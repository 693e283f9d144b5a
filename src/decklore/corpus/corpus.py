"""The Python interface to a published corpus."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import duckdb
from msgspec import Struct, to_builtins
from msgspec.structs import astuple, replace

from decklore.advice.context import DEFAULT_LIMIT
from decklore.advice.limits import Limits
from decklore.cards.catalog import Catalog
from decklore.corpus import formats
from decklore.corpus.arguments import (
    LimitArguments,
    Names,
    Owned,
    as_name,
    as_names,
    check_limit,
    find_card,
    find_cards,
    find_commanders,
    find_limits,
    find_owned,
    log_warnings,
    optional_format,
    optional_identity,
    parse_budget,
    parse_currency,
)
from decklore.corpus.card_list import load_combo_index
from decklore.corpus.deck_argument import (
    CardsArgument,
    DeckArgument,
    parse_deck_argument,
    require_commander,
)
from decklore.corpus.filters import FilterArguments, Filters, find_filters
from decklore.corpus.questions.cards import (
    CardProfile,
    card_profile,
    partners,
)
from decklore.corpus.questions.changes import Changes, changes
from decklore.corpus.questions.commanders import CommanderProfile, commander_profile
from decklore.corpus.questions.played_with import PlayedWith, played_with
from decklore.corpus.questions.precons import Precon, find_precon, precon_names
from decklore.corpus.questions.sql import running
from decklore.corpus.questions.substitutes import SubstituteFilter, find_substitutes
from decklore.corpus.questions.themes import (
    ListedTheme,
    ThemeProfile,
    commander_themes,
    find_theme,
    listed_themes,
    theme_graph,
    theme_profile,
)
from decklore.corpus.window import Day, Window
from decklore.dates import span
from decklore.decks.combos import ComboIndex
from decklore.decks.commanders import commander_label
from decklore.decks.files.reading import DeckFile
from decklore.decks.rules import Deck
from decklore.decks.theme_share import ThemeShare
from decklore.errors import InputError
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database, Parameters

# The modules below load polars, numpy or the recommender. Only the methods that use them import
# them, so that the other commands start quickly.
if TYPE_CHECKING:
    import polars as pl

    from decklore.corpus.adviser import Adviser
    from decklore.corpus.questions.compare import Comparison
    from decklore.corpus.questions.deck_themes import ThemeWeights
    from decklore.corpus.questions.selection import Selection
    from decklore.corpus.site_data.overview import Pages
    from decklore.measures.pairs.graph import Graph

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
_THEMES = {"theme": str, "share": float, "stability": float, "key_cards": list[str]}
_PLAYED = {"card": str, "decks": int, "share": float, "usual_share": float, "synergy": float}


class Corpus:
    """One build of a data folder, read-only. Get one from `decklore.open`.

    Answers are polars frames, best first; but `card`, `commander` and `advise` have many parts, and
    give what their commands print as JSON. Card names may be spelled as loosely as in a deck file.
    A deck is its commanders and cards by name, the `Path` of a deck file, or a precon's name.
    `format` is `commander`, `cedh` or `duel`; left out, it is `default_format`. `since` and `until`
    are dates, or text such as `"2024"` or `"2024-06"`; they leave out undated decks.

    Only this class turns answers into dicts. The members marked internal give the commands and the
    site the same answers as typed records.
    """

    def __init__(self, path: str | os.PathLike[str], *, any_release: bool = False) -> None:
        """With `any_release`, an earlier release's database opens too, but only for SQL."""
        self._database = Database(DataFolder(Path(path).expanduser()), any_release=any_release)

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
    def adviser(self) -> "Adviser":
        """Internal: answers `recommend`, `advise`, `brew` and `mana` for a deck that is parsed."""
        from decklore.corpus.adviser import Adviser

        return Adviser(self._database, self.combo_index, self._theme_weights)

    @cached_property
    def pages(self) -> "Pages":
        """Internal: what the site's pages show."""
        from decklore.corpus.site_data.overview import Pages

        return Pages(self._database)

    @cached_property
    def precons(self) -> list[str]:
        """The names of the preconstructed decks, which any method that takes a deck accepts."""
        return precon_names(self._database)

    @cached_property
    def default_format(self) -> str:
        """The format used if none is given: `commander`, or the largest if that has little data."""
        return formats.default_format(self._database)

    @property
    def has_counts(self) -> bool:
        """Internal: whether the build had EDHREC's counts."""
        return formats.has_edhrec(self._database)

    def sealed(self, query: str) -> AbstractContextManager[duckdb.DuckDBPyRelation]:
        """Internal: run a query whose result is streamed. No later query can touch a file."""
        self._database.prepare_for(query)
        return running(self._database.connection, query)

    def sql(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        """Run SQL on the published tables, with `?` or `$name` standing for parameters."""
        try:
            self._database.prepare_for(query)
            return self._database.frame(query, parameters)
        except duckdb.Error as error:
            raise InputError(str(error)) from error

    def changes(self, *, limit: int = 10) -> dict[str, Any]:
        """Compare this build with the one before: decks by source, rejections, names and shares."""
        return as_dict(self.build_changes(limit))

    def build_changes(self, limit: int) -> Changes:
        """Internal: the answer of `changes`, as a record."""
        return changes(self._database, check_limit(limit))

    def influence(
        self, card: str, identity: str | None = None, *, format: str | None = None
    ) -> "pl.DataFrame":
        """List a card's `influence`, `lift` and `together` with every other frequent `card`.

        The frame is empty if the card is not frequent in the identity's decks. The identity
        defaults to the one in which most decks play it.
        """
        from decklore.corpus.questions import pairs

        database, format = self._database, self._format(format)
        found = find_card(self.catalog, card)
        identity = optional_identity(identity) or pairs.home_identity(database, format, found)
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
        """List the strongest pairs of cards in one colour identity, or in all.

        The columns are `card_a`, `card_b`, `strength`, `influence`, `lift`, `together`, `identity`
        and `rests_on`. Pairs of two lands are listed apart, with `lands=True`.
        """
        from decklore.corpus.questions import pairs

        return pairs.strongest_pairs(
            self._database,
            self._format(format),
            optional_identity(identity),
            lands=lands,
            limit=check_limit(limit),
            window=Window.of(since, until),
        )

    def graph(
        self,
        identity: str,
        *,
        format: str | None = None,
        since: Day = None,
        until: Day = None,
        theme: str | None = None,
        min_share: float | None = None,
        neighbours: int | None = None,
    ) -> "Graph":
        """Return the synergy graph, whose nodes are card names that each have a `community`."""
        return self.select(
            format=format,
            identity=identity,
            since=since,
            until=until,
            theme=theme,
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
        source: Names = None,
        since: Day = None,
        until: Day = None,
        where: str | None = None,
        theme: str | None = None,
        min_share: float | None = None,
        neighbours: int | None = None,
    ) -> "Selection":
        """Select the decks that meet every condition, to measure them as the build would.

        `where` is an SQL condition on `decks`, such as `"price_usd < 500"`. Pairs are measured
        between the cards in `min_share` of the decks, and a card has up to `neighbours` edges.
        """
        from decklore.corpus.questions.selection import Selection

        filters = self._filters(
            format=format,
            identity=identity,
            since=since,
            until=until,
            commanders=commanders,
            cards=cards,
            without=without,
            source=source,
            where=where,
            theme=theme,
        )
        return Selection(self._database, filters, min_share, neighbours)

    def compare(
        self, split: Day, *, limit: int | None = None, **conditions: Unpack[FilterArguments]
    ) -> dict[str, Any]:
        """Compare the shares of `commanders`, `cards` and `themes` before `split` and from then on.

        The conditions are those of `select`.
        """
        return as_dict(self.comparison(split, limit, **conditions))

    def comparison(
        self, split: Day, limit: int | None, **conditions: Unpack[FilterArguments]
    ) -> "Comparison":
        """Internal: the answer of `compare`, as a record."""
        from decklore.corpus.questions.compare import compare_at

        first_day, limit = span(str(split))[0], None if limit is None else check_limit(limit)
        return compare_at(self._database, self._filters(**conditions), first_day, limit)

    def synergies(self, card: str, limit: int = 10, *, format: str | None = None) -> "pl.DataFrame":
        """List up to 20 cards that are played with a card more than chance would have it.

        The columns are `card`, `score`, `together`, `relation`, `is_banned` and `rests_on`. The
        frame is empty for a card whose decks and counts weigh less than 20 decks.
        """
        name, format = find_card(self.catalog, card).name, self._format(format)
        return _frame(partners(self._database, format, name, check_limit(limit)), _PARTNERS)

    def similar(
        self,
        card: str,
        limit: int = 10,
        *,
        identity: str | None = None,
        budget: float | None = None,
        currency: str | None = "usd",
        format: str | None = None,
    ) -> "pl.DataFrame":
        """List substitutes for a card, within colours and a price: `card`, `score`, `quality`."""
        asked, wanted = find_card(self.catalog, card), _wanted(identity, budget, currency)
        found = find_substitutes(
            self._database, self._format(format), asked, check_limit(limit), wanted
        )
        return _frame([(one.card, one.score, one.quality) for one in found.cards], _SIMILAR)

    def recommend(
        self,
        commanders: DeckArgument = (),
        cards: CardsArgument = (),
        limit: int = 20,
        **limits: Unpack[LimitArguments],
    ) -> "pl.DataFrame":
        """List legal cards to add, other than basic lands: `card`, `score` and `because`.

        Without commanders, the colours are those of `cards`.
        """
        file = self._read_deck(commanders, cards)
        if not file.deck.cards:
            raise InputError("give a commander or some cards to start from.")
        parsed = find_limits(self.catalog, file.format, **limits)
        return _frame(self.adviser.recommend(file.deck, parsed, check_limit(limit)), _RECOMMENDED)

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
        """List what else is in the decks that play all of `cards` and none of `without`.

        The columns are `card`, `decks`, `share`, `usual_share` and `synergy`, most played first.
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
        """Internal: the answer of `played_with`, with the totals that the commands also print."""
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
        currency: str | None = "usd",
        format: str | None = None,
    ) -> dict[str, Any]:
        """Describe a card: its share, quality, top commanders, partners, substitutes and trend.

        `identity` and `budget` limit the substitutes to some colours and a price.
        """
        return as_dict(self.card_profile(name, limit, identity, budget, currency, format))

    def card_profile(
        self,
        name: str,
        limit: int,
        identity: str | None,
        budget: float | None,
        currency: str | None,
        format: str | None,
    ) -> CardProfile:
        """Internal: the answer of `card`, as a record."""
        card, wanted = find_card(self.catalog, name), _wanted(identity, budget, currency)
        return card_profile(self._database, self._format(format), card, check_limit(limit), wanted)

    def commander(self, *names: str, limit: int = 20, format: str | None = None) -> dict[str, Any]:
        """Describe a commander or a pair: its cards, average deck, builds, norms and results."""
        return as_dict(self.commander_profile(names, limit, format))

    def commander_profile(self, names: Names, limit: int, format: str | None) -> CommanderProfile:
        """Internal: the answer of `commander`, as a record."""
        database, format = self._database, self._format(format)
        found = find_commanders(database.catalog, names)
        return commander_profile(database, format, found, check_limit(limit))

    def commanders(
        self,
        by: str | None = None,
        *,
        identity: str | None = None,
        within: str | None = None,
        cards: Names = (),
        owned: Owned = None,
        currency: str | None = "usd",
        theme: str | None = None,
        source: Names = None,
        since: Day = None,
        until: Day = None,
        all_dates: bool = False,
        limit: int = 20,
        format: str | None = None,
    ) -> "pl.DataFrame":
        """Rank commanders by play, growth, decline or results.

        The first columns are `commander`, `identity`, `decks` and `share`. Without `by`, the order
        is by how often they play `cards`, or by how much of their average deck `owned` holds.
        Without dates or `all_dates`, play in a tournament format is that of its last three months.
        """
        from decklore.corpus.questions.ranking import rank_commanders

        return rank_commanders(
            self._database,
            self._filters(
                format=format,
                identity=identity,
                since=since,
                until=until,
                cards=cards,
                source=source,
                theme=theme,
            ),
            by,
            all_dates=all_dates,
            within=optional_identity(within),
            owned=find_owned(self.catalog, owned),
            currency=parse_currency(currency),
            limit=check_limit(limit),
        )

    def themes(
        self,
        deck: DeckArgument = None,
        *,
        identity: str | None = None,
        commander: Names = (),
        limit: int | None = None,
    ) -> "pl.DataFrame":
        """List the themes of all decks, or those of one colour identity, commander or deck.

        The columns are `theme`, `share`, `stability` and `key_cards`.
        """
        return _frame(self.listed_themes(deck, identity, commander, limit), _THEMES)

    def listed_themes(
        self, deck: DeckArgument, identity: str | None, commander: Names, limit: int | None
    ) -> list[ListedTheme]:
        """Internal: the answer of `themes`, as records."""
        database, identity, shares = self._database, optional_identity(identity), None
        if identity and (deck or commander):
            raise InputError("give colours, a commander or a deck, but only one of them.")
        if deck or commander:
            parts = (commander, deck) if deck and commander else (deck or commander, ())
            asked = self._read_deck(*parts).deck
            label = commander_label(asked.commanders)
            identity = asked.identity if asked.commanders else None
            shares = (
                self.deck_themes(asked)
                if asked.library
                else commander_themes(database, label)[label]
            )
        themes = listed_themes(database, identity, shares)
        return themes if limit is None else themes[: check_limit(limit)]

    def deck_themes(self, deck: Deck) -> list[ThemeShare]:
        """Internal: the themes that a deck follows."""
        from decklore.corpus.questions.deck_themes import deck_themes

        return deck_themes(self._theme_weights, deck)

    def theme(self, name: str, *, identity: str | None = None, limit: int = 20) -> dict[str, Any]:
        """A theme's cards and commanders, within some colours. `name` may be any word for it."""
        return as_dict(self.theme_profile(name, identity, limit))

    def theme_profile(self, name: str, identity: str | None, limit: int) -> ThemeProfile:
        """Internal: the answer of `theme`, as a record."""
        theme = find_theme(self._database, as_name(name))
        return theme_profile(self._database, theme, optional_identity(identity), check_limit(limit))

    def theme_map(self) -> "Graph":
        """The map of the format: a graph whose nodes are themes, with a `share` and `community`."""
        return theme_graph(self._database)

    def check(
        self,
        commanders: DeckArgument,
        cards: CardsArgument = (),
        *,
        format: str | None = None,
        currency: str | None = "usd",
    ) -> dict[str, Any]:
        """Find a deck's problems, combos, lowest bracket and price.

        The rules are those of `format`, or else the file's own format, or else Commander.
        """
        from decklore.decks.verdict import judge

        file = parse_deck_argument(self.catalog, self.find_precon, commanders, cards)
        format = optional_format(format)
        verdict = judge(file, self.catalog, format, self.combo_index, parse_currency(currency))
        return as_dict(replace(verdict, themes=self.deck_themes(file.deck)))

    def advise(
        self,
        commanders: DeckArgument,
        cards: CardsArgument = (),
        *,
        limit: int = DEFAULT_LIMIT,
        swaps: int | None = None,
        theme: str | None = None,
        tag: str | None = None,
        goldfish: bool = False,
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """Plan swaps for a deck, with further adds and cuts, near combos, counts and odds.

        With `goldfish`, the deck is also played before and after the swaps, as the command does.
        """
        deck, parsed = self._deck_and_limits(commanders, cards, limits)
        answer = self.adviser.advise(deck, parsed, limit, swaps, theme, tag)
        if goldfish:
            self.adviser.play_plan(deck, answer)
        return as_dict(answer)

    def brew(
        self,
        *commanders: DeckArgument,
        cards: CardsArgument = (),
        theme: str | None = None,
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """Build a whole deck for a commander or a pair, around `cards` if there are any."""
        start: DeckArgument
        if len(commanders) == 1:
            start = commanders[0]
        else:
            start = [name for names in commanders for name in as_names(names)]
        return as_dict(self.adviser.brew(*self._deck_and_limits(start, cards, limits), theme))

    def mana(
        self,
        commanders: DeckArgument,
        cards: CardsArgument = (),
        *,
        goldfish: bool = False,
        **limits: Unpack[LimitArguments],
    ) -> dict[str, Any]:
        """Count a deck's sources, say how castable each spell is, and find land swaps that help.

        With `goldfish`, the deck is also played before and after the swaps, as the command does.
        """
        deck, parsed = self._deck_and_limits(commanders, cards, limits)
        answer = self.adviser.mana(deck, parsed)
        if goldfish:
            self.adviser.play_plan(deck, answer)
        return as_dict(answer)

    def goldfish(
        self,
        commanders: DeckArgument,
        cards: CardsArgument = (),
        *,
        turns: int = 8,
        games: int = 10_000,
        seed: int = 0,
        mulligan: bool = True,
        show: bool = False,
        format: str | None = None,
    ) -> dict[str, Any]:
        """Play a deck's first turns without an opponent or, with `show`, list one game's moves."""
        from decklore.corpus.questions import goldfish

        file, combos = self._read_deck(commanders, cards), self.combo_index
        options = goldfish.parse_options(turns, games, seed, mulligan)
        if show:
            return as_dict(goldfish.play_one_game(file, format, options, combos))
        precon_mana = goldfish.precon_paces(self._database)
        return as_dict(goldfish.play_deck(file, format, options, combos, precon_mana))

    def precon(self, name: str) -> dict[str, Any]:
        """Return the `commanders` and `cards` of a preconstructed deck."""
        return as_dict(self.find_precon(name))

    def find_precon(self, name: str) -> Precon:
        """Internal: the answer of `precon`, as a record."""
        return find_precon(self._database, as_name(name))

    @cached_property
    def _theme_weights(self) -> "ThemeWeights":
        from decklore.corpus.questions.deck_themes import theme_weights

        return theme_weights(self._database)

    def _format(self, format: str | None) -> str:
        return optional_format(format) or self.default_format

    def _filters(self, **conditions: Unpack[FilterArguments]) -> Filters:
        others: dict[str, Any] = dict(conditions)
        format, identity = self._format(others.pop("format", None)), others.pop("identity", None)
        window = Window.of(others.pop("since", None), others.pop("until", None))
        return find_filters(self._database, format, identity, window, **others)

    def _read_deck(self, commanders: DeckArgument, cards: CardsArgument) -> DeckFile:
        file = parse_deck_argument(self.catalog, self.find_precon, commanders, cards)
        log_warnings(file.warnings(self.catalog), file.label)
        return file

    def _deck_and_limits(
        self, commanders: DeckArgument, cards: CardsArgument, limits: LimitArguments
    ) -> tuple[Deck, Limits]:
        file = self._read_deck(commanders, cards)
        return require_commander(file), find_limits(self.catalog, file.format, **limits)


def as_dict(answer: Struct) -> dict[str, Any]:
    """Convert an answer to the plain values of its JSON, in which a `Note` is a string."""
    return dict(to_builtins(answer, enc_hook=str))


def _wanted(identity: str | None, budget: float | None, currency: str | None) -> SubstituteFilter:
    return SubstituteFilter(
        optional_identity(identity), parse_budget(budget), parse_currency(currency)
    )


def _frame(rows: Sequence[Struct | tuple[Any, ...]], columns: Mapping[str, Any]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(
        [r if isinstance(r, tuple) else astuple(r) for r in rows], columns, orient="row"
    )
