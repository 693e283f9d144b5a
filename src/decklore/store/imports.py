"""Writing one import into the raw store. It only ever adds."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from decklore.decks.record import RawDeck
from decklore.store.batches import SCHEMA, as_table, digest_of, index_of
from decklore.store.copies import DECK_KEY, choose, is_erased, matches_any, with_source_key
from decklore.store.log import Import, Input, read_log, write_log
from decklore.store.raw import RawStore, in_batches
from decklore.store.repeats import write_repeats


class ImportWriter:
    """Use it while holding the folder's lock.

    The import enters the log with the first thing that it changes. One that gives only files that
    earlier imports gave, and changes nothing, leaves no trace.
    """

    def __init__(self, store: RawStore, replace: bool) -> None:
        self.store, self.log = store, read_log(store.folder)
        self.copies_before = store.copies().filter("is_sound", ~is_erased(self.log))
        self._before = choose(self.copies_before, self.log)
        self._held = set(self.copies_before["digest"])
        self._earlier_files = {one.sha256 for entry in self.log.imports for one in entry.inputs}
        # The batches remember numbers that a deleted log has forgotten.
        last = max([self.log.last_number, *self.copies_before["entry"].unique()])
        self.entry = Import(number=last + 1, replace=replace)
        self.log.entries.append(self.entry)
        self.is_logged = False
        self.deck_count = 0
        self._given = [index_of(SCHEMA.empty_table()).with_columns(is_repeat=False)]

    def add_input(self, one: Input) -> None:
        self.entry.inputs.append(one)
        if self.is_logged or one.sha256 not in self._earlier_files:
            self.enter_log()

    def add_decks(self, decks: Iterable[RawDeck]) -> Counter[str]:
        """Store those that the store does not hold, and count them all by source."""
        sources: Counter[str] = Counter()
        for batch in in_batches(decks):
            digests = list(map(digest_of, batch))
            table = as_table(batch, digests, "import", self.entry.number, self.deck_count)
            self.deck_count += len(batch)
            sources.update(deck.source for deck in batch)
            is_repeat, is_fresh = [], []
            for deck, digest in zip(batch, digests, strict=True):
                is_barred = not self.entry.replace and self.log.bars(deck)
                is_repeat.append(digest in self._held)
                is_fresh.append(not is_repeat[-1] and not is_barred)
                if is_fresh[-1]:
                    self._held.add(digest)
            self._given.append(index_of(table).with_columns(is_repeat=pl.Series(is_repeat)))
            if any(is_fresh):
                if not self.is_logged:
                    self.enter_log()
                self.store.write(table.filter(is_fresh))
        return sources

    def finish(self) -> pl.DataFrame:
        """Complete the import, and say what became of each deck given.

        Beside its index, each has an `outcome`, and `was_whole` and `was_updated` of the copy that
        counted before.
        """
        given = with_source_key(pl.concat(self._given)).with_columns(is_sound=True)
        stored = given.filter(pl.col("digest").is_in(list(self._held)))
        copies = pl.concat(
            [self.copies_before.drop("batch", "row"), stored.drop("is_repeat")], how="diagonal"
        )
        outcomes = self._outcomes(given, choose(copies, self.log))
        if self.is_logged or outcomes["outcome"].is_in(["new", "changed"]).any():
            self.enter_log()
            if given["is_repeat"].any():
                write_repeats(self.store.folder, self.entry.number, given.filter("is_repeat"))
            self.entry.finished = True
            self.enter_log()
        return outcomes

    def _outcomes(self, given: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
        before = self._before.select(
            *DECK_KEY, before="digest", was_whole="is_whole", was_updated="updated"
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
            .otherwise(pl.lit("changed"))
        )
        return decks.with_columns(outcome=outcome).sort("serial")

    def enter_log(self) -> None:
        write_log(self.store.folder, self.log)
        self.is_logged = True
