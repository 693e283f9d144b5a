"""Writing one import into the raw store. It only ever adds."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pyarrow as pa

from decklore.store.raw.batches import DECK_SCHEMA, SCHEMA, arriving, index_of
from decklore.store.raw.copies import (
    CORE_DIGEST,
    DECK_KEY,
    choose,
    is_erased,
    matches_any,
    with_source_key,
)
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import Import, Input, read_log, write_log

_DECKS_AT_ONCE = 250_000
"""Their outcomes are worked out together, in several times the memory of their index."""


class ImportWriter:
    """Writes one import to the raw store. Use it only while holding the folder's lock.

    The import enters the log with the first thing that it gives, even if the store has that
    already, so that `undo` takes back this import and not the one before.
    """

    def __init__(self, store: RawStore, replace: bool) -> None:
        self.store, self.log = store, read_log(store.folder)
        self.copies_before = store.copies().filter("is_sound", ~is_erased(self.log))
        self._held = self.copies_before["digest"].clone()
        number = self.log.next_number(self.copies_before["entry"].unique())
        self.entry = Import(number=number, replace=replace)
        self.log.entries.append(self.entry)
        self.is_logged = False
        self.deck_count = 0
        self._given: list[pl.DataFrame] = []
        self._add(DECK_SCHEMA.empty_table())

    def add_input(self, one: Input) -> None:
        self.entry.inputs.append(one)
        self._enter_log()

    def add_decks(self, tables: Iterable[pa.Table]) -> Counter[str]:
        """Store the decks that the store lacks, and return the count of all the decks by source."""
        first = len(self._given)
        # Each is written while the next is read.
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(lambda: None)
            for table in tables:
                writing.result()
                writing = pool.submit(self._add, table)
            writing.result()
        sources: Counter[str] = Counter()
        for given in self._given[first:]:
            sources.update(dict(given.group_by("source", maintain_order=True).len().rows()))
        return sources

    def _add(self, decks: pa.Table) -> None:
        table = arriving(decks, "import", self.entry.number, self.deck_count)
        self.deck_count += len(table)
        given, digest = with_source_key(index_of(table)), pl.col("digest")
        held = self._held.filter(self._held.is_in(given["digest"].implode()))
        bans = [one for one in self.log.removals if one.erase and not self.entry.replace]
        is_barred = matches_any(bans)
        is_held = digest.is_in(held.implode())
        given = given.with_columns(
            input=len(self.entry.inputs),
            is_stored=is_held | ~is_barred,
            is_repeat=is_held | (~is_barred & ~digest.is_first_distinct()),
        )
        self._given.append(given)
        is_fresh = given["is_stored"] & ~given["is_repeat"]
        if is_fresh.any():
            self._held.append(given["digest"].filter(is_fresh))
            if not self.is_logged:
                self._enter_log()
            # Unpacked, the dictionary of names loses those of the decks that are left out.
            fresh = table if is_fresh.all() else table.filter(is_fresh.to_arrow()).cast(SCHEMA)
            self.store.write(fresh)

    def finish(self) -> pl.DataFrame:
        """Complete the import, and say what became of each deck given.

        Beside its key, `is_whole` and `updated`, each has an `outcome`, and `was_whole` and
        `was_updated` of the copy that counted before.
        """
        given = pl.concat(self._given, rechunk=False)
        parts = given.height // _DECKS_AT_ONCE + 1
        part = pl.col("source_id").hash() % parts
        outcomes = pl.concat(
            self._outcomes(given.filter(part == n), self.copies_before.filter(part == n))
            for n in range(parts)
        ).sort("serial")
        if self.is_logged:
            if given["is_repeat"].any():
                self.store.write_repeats(self.entry.number, _repeats(given))
            self.entry.finished = True
            self._enter_log()
        return outcomes

    def _outcomes(self, given: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        earlier = earlier.filter(pl.col("source_id").is_in(given["source_id"].implode()))
        stored = given.filter("is_stored").with_columns(is_sound=True)
        after = choose(pl.concat([earlier, stored], how="diagonal"), self.log)
        before = choose(earlier, self.log).select(
            *DECK_KEY,
            before="digest",
            core_before=CORE_DIGEST,
            was_whole="is_whole",
            was_updated="updated",
        )
        after = after.select(*DECK_KEY, after="digest")
        decks = given.join(before, on=DECK_KEY, how="left").join(after, on=DECK_KEY, how="left")
        counts = (pl.col("digest") == pl.col("after")).fill_null(False)
        is_last = pl.col("serial") == pl.when(counts).then("serial").max().over(DECK_KEY)
        outcome = (
            pl.when(~counts & matches_any(self.log.removals))
            .then(pl.lit("removed"))
            .when(~counts.any().over(DECK_KEY))
            .then(pl.lit("outranked"))
            .when(~is_last)
            .then(pl.lit("superseded"))
            .when(pl.col("before").is_null())
            .then(pl.lit("new"))
            .when(pl.col("before") == pl.col("digest"))
            .then(pl.lit("unchanged"))
            .when(pl.col("core_before") == CORE_DIGEST)
            .then(pl.lit("completed"))
            .otherwise(pl.lit("changed"))
        )
        facts = "serial", "source", "source_id", "is_whole", "updated", "was_whole", "was_updated"
        return decks.select(*facts, outcome=outcome)

    def _enter_log(self) -> None:
        write_log(self.store.folder, self.log)
        self.is_logged = True


def _repeats(given: pl.DataFrame) -> pl.DataFrame:
    """Return the given decks that the store already held, in the form that `write_repeats` takes.

    Their order matters only for telling which input gave them, and between copies of one deck.
    """
    has_rivals = given.select(DECK_KEY).hash_rows().is_duplicated()
    order_group = pl.when(has_rivals).then("serial").otherwise(-1 - pl.col("input"))
    return given.with_columns(order_group=order_group).filter("is_repeat")
