"""Which copy of a deck counts: a pure function of the stored copies and the log.

A frame of copies has the columns of a batch's index, and `source_key`.
"""

from collections.abc import Sequence

import polars as pl

from decklore.cards.card import DECK_SIZE
from decklore.decks.record import CLOCK_SLACK, FIRST_DAY, PRECON_SOURCE, source_key
from decklore.measures.keys import is_repeated
from decklore.store.raw.log import Log, Removal

DECK_KEY = ["source_key", "source_id"]

FEWEST_NAMES = 60
"""A list without quantities that has fewer names is taken for a fragment."""

CORE_DIGEST_BITS = 32
CORE_DIGEST = pl.col("digest") % (1 << CORE_DIGEST_BITS)
"""Copies of one deck share this part of the digest if they differ only in Swiss rank or matches.

Formats 1 and 2 stored neither, so their copy of a deck is recognised in the one that gains them.
"""

IS_IMPORTED = pl.col("origin") == "import"
IS_CRAWLED = pl.col("origin") == "crawl"
ARRIVAL = [pl.col("entry"), IS_CRAWLED, pl.col("serial")]
"""Sorts copies into the order in which they came.

A crawled copy's `entry` is the log's last at that time, so it follows what that entry imported.
"""

POSSIBLE_DAY = pl.when(
    pl.col("updated").is_between(FIRST_DAY, pl.col("stored_at").dt.date() + CLOCK_SLACK)
).then("updated")
"""A copy's date, unless it cannot be true."""

# `//` and `&` can join partners too, but far more often stand in one card's name.
_JOINED_PARTNERS = r"[+|;]|[^/]/[^/]"


def is_whole() -> pl.Expr:
    """Return an expression for whether a raw deck looks complete, judged without a card list."""
    commanders, quantities = pl.col("commanders"), pl.col("quantities")
    leaders = commanders.list.len() + commanders.list.join("").str.contains(_JOINED_PARTNERS)
    copies = quantities.list.sum()
    is_full = (
        pl.when(copies > 0)
        .then(copies + leaders >= DECK_SIZE)
        .otherwise(quantities.list.len() + leaders >= FEWEST_NAMES)
    )
    return (leaders > 0) & is_full


def with_source_key(copies: pl.DataFrame) -> pl.DataFrame:
    keys = {name: source_key(name) for name in copies["source"].unique()}
    return copies.with_columns(source_key=pl.col("source").replace(keys))


def choose(copies: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Choose the one copy of each deck that the build uses, with one spelling for each source."""
    counting = without_withdrawn(copies, log).filter(~_is_removed(log))
    best = best_copies(_without_overruled(counting, log))
    names = counting.group_by("source_key", "source", "entry", "origin").agg(pl.min("serial"))
    # The plain spelling if there is one, since that is how a crawl and the build know a source.
    names = names.sort(pl.col("source") != pl.col("source_key"), *ARRIVAL)
    spelling = dict(names.select("source_key", "source").reverse().iter_rows())
    return best.with_columns(source=pl.col("source_key").replace(spelling))


def best_copies(copies: pl.DataFrame) -> pl.DataFrame:
    """Keep each deck's best copy: complete over partial, dated over undated, then the latest."""
    has_rivals = _may_have_rivals(copies)
    rivals = copies.filter(has_rivals).filter(
        ~_is_superseded_in_format_1(), ~_is_corrected_precon()
    )
    rivals = rivals.sort("is_whole", POSSIBLE_DAY, *ARRIVAL, "is_sound")
    return pl.concat([copies.filter(~has_rivals), rivals.unique(DECK_KEY, keep="last")])


def _is_corrected_precon() -> pl.Expr:
    """Mark each downloaded precon that has a later copy. Its date is only its release."""
    is_published = IS_CRAWLED & (pl.col("source_key") == PRECON_SOURCE)
    last = pl.when(is_published).then("serial").max().over(DECK_KEY)
    return is_published & (pl.col("serial") < last)


def _is_superseded_in_format_1() -> pl.Expr:
    """Mark each copy from store format 1 but a deck's last, which is the one that format used."""
    is_format_1 = pl.col("origin") == "format 1"
    last = pl.when(is_format_1).then("serial").max().over("source", "source_id")
    return is_format_1 & (pl.col("serial") < last)


def arrival_ranks(decks: pl.DataFrame, copies: pl.DataFrame) -> pl.Series:
    """Rank the decks by when they were first stored. An unchanged import keeps a deck's rank."""
    # A merge may drop an earlier crawled copy, and that must change no table.
    kept = copies.filter(_may_have_rivals(copies), ~IS_CRAWLED).select("digest", "entry", "serial")
    firsts = kept.sort("entry", "serial").unique("digest", keep="first")
    came = decks.select("digest", "origin", "entry", "serial").join(
        firsts, on="digest", how="left", suffix="_first", maintain_order="left"
    )
    came = came.with_columns(
        pl.when(IS_IMPORTED).then(pl.coalesce(f"{name}_first", name)).otherwise(name).alias(name)
        for name in ("entry", "serial")
    )
    return came.select(arrival=pl.arg_sort_by(ARRIVAL).arg_sort()).to_series()


def _may_have_rivals(copies: pl.DataFrame) -> pl.Series:
    """Mark the copies of decks that may have several. The rest, which are most, need no sorting."""
    return is_repeated(copies.select(DECK_KEY).hash_rows())


def without_withdrawn(copies: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Drop the copies from undone or removed imports, and those left by an interrupted erasure."""
    return copies.filter(~_of_imports(log.withdrawn) & ~is_erased(log))


def _is_removed(log: Log) -> pl.Expr:
    """Mark the copies that a removal covers, except those from a later `import --replace`."""
    return pl.any_horizontal(
        False,
        *(
            matches(removal) & ~(_is_correction(log) & (pl.col("entry") > removal.number))
            for removal in log.removals
        ),
    )


def _without_overruled(copies: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Drop the copies that an `import --replace` overruled, even if stored again since."""
    corrections = copies.filter(_is_correction(log)).group_by(DECK_KEY).agg(last=pl.max("entry"))
    if corrections.is_empty():
        return copies
    is_correction = IS_IMPORTED & (pl.col("entry") == pl.col("last"))
    is_overruled = (pl.col("entry") < pl.col("last")).any() & ~is_correction.any()
    return (
        copies.join(corrections, on=DECK_KEY, how="left")
        .filter(~is_overruled.over("digest"), ~is_overruled.over(*DECK_KEY, CORE_DIGEST))
        .drop("last")
    )


def _is_correction(log: Log) -> pl.Expr:
    return _of_imports({one.number for one in log.imports if one.replace})


def _of_imports(numbers: set[int]) -> pl.Expr:
    return IS_IMPORTED & pl.col("entry").is_in(list(numbers))


def matches(removal: Removal) -> pl.Expr:
    if removal.source is None:
        return IS_IMPORTED & (pl.col("entry") == removal.import_number)
    of_source = pl.col("source_key") == removal.source
    if removal.source_id is None:
        return of_source
    return of_source & (pl.col("source_id") == removal.source_id)


def matches_any(removals: Sequence[Removal]) -> pl.Expr:
    return pl.any_horizontal(False, *map(matches, removals))


def is_erased(log: Log) -> pl.Expr:
    return pl.any_horizontal(
        False, *(matches(one) & (pl.col("entry") < one.number) for one in log.erasures)
    )


def worth_keeping(copies: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Return the copies that a merge keeps: imported ones, and a crawled deck's latest and best.

    Erased copies are never kept.
    """
    copies = copies.filter(~is_erased(log))
    crawled = copies.filter(IS_CRAWLED)
    latest = crawled.sort(ARRIVAL).unique(DECK_KEY, keep="last")
    # A removed deck keeps the copy that would count, for the day that the removal is undone.
    rivals = copies.filter(pl.col("source_id").is_in(crawled["source_id"].implode()))
    counting = best_copies(_without_overruled(without_withdrawn(rivals, log), log))
    return pl.concat([copies.filter(~IS_CRAWLED), latest, best_copies(crawled), counting])
