"""Some of the accepted decks, measured by the functions that the build uses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.corpus.window import IN_WINDOW, Window
from decklore.measures.caution import caution
from decklore.measures.graph import Graph, find_communities, synergy_graph
from decklore.measures.influence import measure_influence
from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs import strong_pairs
from decklore.measures.popularity import popularity
from decklore.store.database import Database

_DECKS = f"from decks where format = $format and identity = $identity and {IN_WINDOW}"


@dataclass(frozen=True)
class Selection:
    """The decks of one format and identity. Without a window, the build has measured them."""

    database: Database
    format: str
    identity: str
    window: Window

    def decks(self) -> pl.DataFrame:
        return self.database.frame(f"{_DECKS} order by deck_id", self._parameters)

    def caution(self) -> str | None:
        return caution(self.decks()["commander"])

    def popularity(self) -> pl.DataFrame:
        stored = self._stored("popularity")
        return self._like(stored, popularity(self._matrix)) if self.window else stored

    @cached_property
    def strong_pairs(self) -> pl.DataFrame:
        stored = self._stored("strong_pairs")
        if not self.window:
            return stored
        if not len(self._matrix):
            return stored.clear()
        [pairs] = measure_influence([self._matrix.plays])
        return self._like(stored, strong_pairs(pairs, self._matrix, self._cards))

    def graph(self) -> Graph:
        """Nodes have `community`, `decks` and `identity`; edges, the columns of their pair."""
        graph = synergy_graph(self.strong_pairs)
        nodes = find_communities(graph).join(self.popularity().select("card", "decks"), on="card")
        for card, community, decks in nodes.iter_rows():
            colours = self.database.catalog.require(card).identity
            graph.add_node(card, community=community, decks=decks, identity=colours)
        graph.graph.update(format=self.format, identity=self.identity)
        return graph

    @property
    def _parameters(self) -> dict[str, object]:
        return {"format": self.format, "identity": self.identity, **vars(self.window)}

    @cached_property
    def _cards(self) -> pl.DataFrame:
        return self.database.frame("select name, is_land from cards order by card_id")

    @cached_property
    def _matrix(self) -> DeckMatrix:
        decks = self.decks()
        entries = self.database.frame(
            f"from internal.deck_card_ids where deck_id in (select deck_id {_DECKS})",
            self._parameters,
        )
        shape = decks.height, self._cards.height

        def matrix(cells: pl.DataFrame) -> csr_array:
            rows = np.searchsorted(decks["deck_id"], cells["deck_id"])
            return csr_array((np.ones(len(rows), np.uint8), (rows, cells["card_id"])), shape=shape)

        return DeckMatrix(decks, matrix(entries), matrix(entries.filter("is_commander")))

    def _stored(self, table: str) -> pl.DataFrame:
        return self.database.frame(
            f"from {table} where format = ? and identity = ?", [self.format, self.identity]
        )

    def _like(self, stored: pl.DataFrame, measured: pl.DataFrame) -> pl.DataFrame:
        key = {"format": pl.lit(self.format), "identity": pl.lit(self.identity)}
        return with_names(measured, self._cards).with_columns(**key).select(stored.columns)
