"""Some of the accepted decks, measured by the functions that the build uses."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from decklore.cards.frame import with_names
from decklore.corpus.arguments import check_limit
from decklore.corpus.filters import Filters, filtered_entries, where_error
from decklore.corpus.questions.average_deck import average_deck
from decklore.corpus.questions.compared_rows import compared_rows
from decklore.corpus.sample import Sample, frame_sample
from decklore.errors import InputError
from decklore.measures.counting import popularity
from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.compare import Changes, Side
from decklore.measures.pairs.caution import CautionSettings, caution
from decklore.measures.pairs.graph import Graph, GraphTables, measure_graph, synergy_graph
from decklore.measures.pairs.influence import InfluenceSettings, measure_influence
from decklore.measures.pairs.strong_pairs import PairSettings
from decklore.measures.themes.names import name_communities
from decklore.store.published.database import Database

_DECKS_AT_ONCE = 100_000
"""The cards of so many decks are read at a time, as rows take far more memory than a matrix."""

_CELLS = """
    select deck_id, card_id, coalesce(quantity, 1)::smallint as quantity, is_commander
    from internal.deck_card_ids
    where deck_id between $first and $last and deck_id in (select unnest($deck_ids))
"""
_ENTRY = "deck_id, commander, source, source_id, event_id, played"
_DECKS = "from decks where deck_id in (select unnest($deck_ids)) order by deck_id"
_THEMES = "select deck_id, theme from deck_themes where deck_id in (select unnest($deck_ids))"
_FRACTIONAL_DECKS = """
    from internal.fractional_decks
    where coalesce(identity = $identity, true) and (
        $theme is null or commander in (select commander from commander_themes where theme = $theme)
    )
    order by identity, commander
"""


class Matrix(NamedTuple):
    plays: csr_array
    """A matrix of decks by cards, with 1 where the deck holds the card, even as its commander."""
    deck_ids: list[int]
    cards: list[str]
    """The cards that these decks play, in name order."""


class Selection:
    """The lists of one format with an entry that meets some conditions. See `Corpus.select`.

    Frames have the columns of the table that they are named after. Their `identity` is null if the
    decks have several. Pairs and graphs of casual Commander also rest on EDHREC's counts, unless
    there is a condition on anything but the identity and the theme.
    """

    def __init__(
        self,
        database: Database,
        filters: Filters,
        min_share: float | None = None,
        neighbours: int | None = None,
    ) -> None:
        if min_share is not None and not 0 <= min_share <= 1:
            raise InputError(f"the share {min_share} is not from 0 to 1. For 2%, give 0.02.")
        if neighbours is not None and neighbours < 1:
            raise InputError(f"a card needs at least 1 neighbour, not {neighbours}.")
        self._database, self.filters = database, filters
        self._options = {"min_share": min_share, "neighbours": neighbours}
        try:
            found = filtered_entries(database, filters).select(f"{_ENTRY}, is_entry")
            self._matches = pl.DataFrame(found.to_arrow_table())
        except duckdb.Error as error:
            if not filters.where:
                raise
            raise where_error(filters.where, error) from error
        self._asked = {"deck_ids": self._matches["deck_id"].unique().to_list()}
        self._decks = database.frame(_DECKS, self._asked)

    def __len__(self) -> int:
        return self._decks.height

    def __repr__(self) -> str:
        return f"<Selection of {len(self):,} decks: {self.filters.title}>"

    def decks(self) -> pl.DataFrame:
        return self._decks.clone()

    def entries(self) -> pl.DataFrame:
        """List the rows of `metagame` that meet the conditions."""
        return self._matches.filter("is_entry").drop("is_entry").sort("source", "source_id")

    @cached_property
    def sample(self) -> Sample:
        """The number of lists, entries and events, with their dates and sources."""
        return frame_sample(self._database, self._matches)

    @property
    def sources(self) -> list[str]:
        """The sources of the entries that meet the conditions, in name order."""
        return self.sample.sources

    @property
    def edhrec_decks(self) -> int:
        """The number of EDHREC's decks that the pairs and the graph also rest on."""
        return 0 if self._fractional is None else int(self._fractional["decks"].sum())

    def caution(self) -> str | None:
        """Return a warning if the pairs of these decks could mislead, and otherwise None."""
        # One commander's pairs reflect its builds, which is what was asked for.
        settings = CautionSettings(crowded_share=1) if self.filters.commander else CautionSettings()
        return caution(self._decks, self._fractional, settings)

    def popularity(self) -> pl.DataFrame:
        """List every card that these decks play, most played first."""
        played = self._table("popularity", lambda: popularity(self._matrix))
        return played.sort("decks", "card", descending=[True, False])

    def influence(self) -> pl.DataFrame:
        """List every pair of these decks' frequent cards, highest influence first."""
        settings = InfluenceSettings(**self._chosen("min_share"))
        pairs = self._table("influence", lambda: measure_influence(self._matrix.plays, settings))
        return pairs.sort("influence", "card_a", "card_b", descending=[True, False, False])

    def strongest_pairs(
        self, *, lands: bool | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """List the pairs as `strong_pairs` does, strongest first.

        With `lands=True` it keeps only pairs of two lands, and with `lands=False` only the others.
        """
        pairs = self._strong_pairs
        pairs = pairs if lands is None else pairs.filter(is_land_pair=lands)
        return pairs.head(pairs.height if limit is None else check_limit(limit))

    def graph(self) -> Graph:
        """Return the synergy graph of these decks.

        Nodes have `community`, `decks`, `share` and `identity`. Edges have the columns of their
        pair.
        """
        graph = synergy_graph(self._strong_pairs)
        decks = dict(self.popularity().select("card", "decks").iter_rows())
        nodes = self._table("communities", self._named_communities)
        for node in nodes.select("card", "community", "share", community_name="name").to_dicts():
            card = self._database.catalog.require(node.pop("card"))
            graph.add_node(card.name, decks=decks.get(card.name, 0), identity=card.identity, **node)
        graph.graph.update({key: value for key, value in self._key.items() if value})
        return graph

    def matrix(self) -> Matrix:
        """Return the decks as a scipy matrix, with the labels of its rows and columns."""
        card_ids = np.flatnonzero(self._matrix.card_counts())
        # Wide enough that products of it do not overflow.
        plays = self._matrix.plays[:, card_ids].astype(np.int32)
        names = self._cards["name"].gather(card_ids)
        return Matrix(plays, self._decks["deck_id"].to_list(), names.to_list())

    def compare(self, other: "Selection", of: str = "cards") -> pl.DataFrame:
        """Compare the shares of entries here, as `before`, with those in `other`, as `after`.

        `of` is `cards`, `commanders` or `themes`. The columns are the keys of `decklore compare`.
        """
        if of not in Changes._fields:
            raise InputError(f"cannot compare {of!r}. Choose from {', '.join(Changes._fields)}.")
        return self.changes(other)[Changes._fields.index(of)]

    def changes(self, other: "Selection") -> Changes:
        """Internal: all three frames of `compare`."""
        database = self._database
        if not isinstance(other, Selection) or other._database.built_at != database.built_at:
            raise InputError("compare takes another selection from the same corpus.")
        return compared_rows(database.catalog, self.filters.format, self._side, other._side)

    def average_deck(self) -> pl.DataFrame:
        """Return the `card`, `quantity` and `type` of one commander's average deck in these lists.

        If the selection has an `until`, it is the deck as it was played then, whatever has been
        banned since. Otherwise it is legal today.
        """
        if not self.filters.commander:
            raise InputError("an average deck is one commander's. Select with commanders=.")
        if not len(self):
            return self._database.frame("select card, quantity, type from average_decks limit 0")
        deck_ids, as_played = self._decks["deck_id"], self.filters.window.until is not None
        cells = self._cells(deck_ids)
        copies = self._sparse(deck_ids, cells, cells["quantity"].to_numpy())
        format = self.filters.format
        return average_deck(self._database, format, self._matrix, copies, as_played=as_played)

    @property
    def _side(self) -> Side:
        return Side(self.entries(), self._matrix, self._database.frame(_THEMES, self._asked))

    @cached_property
    def _key(self) -> dict[str, str | None]:
        identities = self._decks["identity"].unique()
        is_of_one = len(identities) == 1 and not self.edhrec_decks
        identity = identities.item() if is_of_one else self.filters.identity
        return {"format": self.filters.format, "identity": identity}

    @cached_property
    def _cards(self) -> pl.DataFrame:
        return self._database.frame(
            "select name, identity, is_land, is_basic from cards order by card_id"
        )

    def _cells(self, deck_ids: pl.Series) -> pl.DataFrame:
        ends = {"first": deck_ids.min(), "last": deck_ids.max()}
        return self._database.frame(_CELLS, ends | {"deck_ids": deck_ids.to_list()})

    def _sparse(self, deck_ids: pl.Series, cells: pl.DataFrame, values: NDArray[Any]) -> csr_array:
        rows = np.searchsorted(deck_ids, cells["deck_id"]).astype(np.int32)
        return csr_array((values, (rows, cells["card_id"])), (len(deck_ids), self._cards.height))

    @cached_property
    def _matrix(self) -> DeckMatrix:
        plays: list[csr_array] = []
        leads: list[csr_array] = []
        for start in range(0, max(len(self), 1), _DECKS_AT_ONCE):
            deck_ids = self._decks["deck_id"].slice(start, _DECKS_AT_ONCE)
            cells = self._cells(deck_ids)
            for parts, own in ((plays, cells), (leads, cells.filter("is_commander"))):
                parts.append(self._sparse(deck_ids, own, np.ones(own.height, np.uint8)))
        return DeckMatrix(self._decks, vstack(plays, format="csr"), vstack(leads, format="csr"))

    @cached_property
    def _fractional(self) -> pl.DataFrame | None:
        if not self.filters.takes_counts:
            return None
        chosen = {"identity": self.filters.identity, "theme": self.filters.theme}
        return self._database.frame(_FRACTIONAL_DECKS, chosen)

    @cached_property
    def _graph_tables(self) -> GraphTables:
        settings = PairSettings(**self._chosen("min_share", "neighbours"))
        return measure_graph(self._matrix, self._fractional, self._cards, settings)

    @cached_property
    def _strong_pairs(self) -> pl.DataFrame:
        pairs = self._table("strong_pairs", lambda: self._graph_tables.strong_pairs)
        return pairs.sort("strength", "card_a", "card_b", descending=[True, False, False])

    def _named_communities(self) -> pl.DataFrame:
        theme_cards = self._database.frame("from theme_cards")
        return name_communities(self._graph_tables.communities, theme_cards)

    def _chosen(self, *names: str) -> dict[str, Any]:
        """Return the named settings that the user gave a value for."""
        return {name: self._options[name] for name in names if self._options[name] is not None}

    def _table(self, table: str, measure: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """Read a table's rows if the build measured exactly these decks, and otherwise measure
        them.
        """
        if self.filters.is_partition and not self._chosen(*self._options):
            stored = f"from {table} where format = $format and identity = $identity"
            return self._database.frame(stored, self._key)
        empty = self._database.frame(f"from {table} limit 0")
        if not (len(self) or self.edhrec_decks):
            return empty
        key = {name: pl.lit(value, pl.String) for name, value in self._key.items()}
        return with_names(measure(), self._cards).with_columns(**key).select(empty.columns)
