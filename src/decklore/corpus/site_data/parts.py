"""The form in which the data of cards, commanders and themes goes to the site's files.

The data of each kind is divided into parts by how often it changes. A part that is made only of
downloads and models says what it depends on, so a night's report does not read it again.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import polars as pl

from decklore.store.published.database import Database


class Table(NamedTuple):
    """Rows for the pages of many names. The first column says whose page each row is for."""

    rows: pl.DataFrame
    key: str | None = None
    """The name of the list that a page's rows make. Without one, a page has one row of facts.

    If two tables have the same key and format, they hold different columns of the same rows.
    """
    format: str | None = None
    """The format whose profile the rows belong to, or None if they hold in every format."""


class Part(NamedTuple):
    """Some tables that change together, and so share their files."""

    read: Callable[[str | None], Iterable[Table]]
    """Reads the tables for one name, or for all if it is given None."""
    shard_size: int
    """The number of names in each file of a written report."""
    inputs: Callable[[], object] | None = None
    """Returns a value that changes whenever the tables do. Without it, they are always read.

    It need not cover the card list, apart from prices, nor which commanders EDHREC counts.
    """


def fingerprint(database: Database, *relations: str) -> list[str]:
    """Hash the rows of each table or bracketed query, whatever their order."""
    hashes = (f"(select sum(hash(each)) from {relation} as each)" for relation in relations)
    return list(map(str, database.rows(f"select {', '.join(hashes)}")[0]))


def edhrec_version(database: Database) -> object:
    """Identify EDHREC's counts, and the commanders that they describe."""
    counts = database.table_versions["internal.edhrec_card_ids"]
    return counts, fingerprint(database, "internal.edhrec_described")
