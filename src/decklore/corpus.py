"""The Python interface to a published corpus."""

import os
from pathlib import Path
from typing import Self

import duckdb
import polars as pl

from decklore.analytics.graph import Graph
from decklore.colours import parse_identity
from decklore.errors import InputError
from decklore.questions import pairs
from decklore.store.folder import DataFolder
from decklore.store.published import Database, Parameters


class Corpus:
    """One build of a data folder, read-only. Get one from `decklore.open`.

    Answers are polars frames, best first. Card names may be spelled as loosely as in a deck file.
    `format` is `commander`, `cedh` or `duel`; left out, it is `default_format`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._database = Database(DataFolder(Path(path).expanduser()))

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
    ) -> pl.DataFrame:
        """`card_a`, `card_b`, `strength`, `influence`, `lift`, `together` and `identity`.

        Pairs of two lands are listed apart, with `lands=True`.
        """
        return pairs.strongest_pairs(
            self._database,
            self._database.choose_format(format),
            parse_identity(identity) if identity else None,
            lands=lands,
            limit=limit,
        )

    def graph(self, identity: str, *, format: str | None = None) -> Graph:
        """The synergy graph, whose nodes are card names with a `community`."""
        format = self._database.choose_format(format)
        return pairs.graph(self._database, format, parse_identity(identity))
