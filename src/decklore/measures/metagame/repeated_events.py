"""Find the reports, and the entries, that describe the same event or the same deck in it.

Players keep a list for weeks, so a list that two events share proves little. A repeat has most of
its lists in the same places, within days, and as a rule in a field of the same size.
"""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class RepeatSettings:
    """How closely two reports must agree to be taken for the same event."""

    days_apart: int = 2
    """Their dates may differ by this many days, as sites use their own time zones."""
    agreeing_share: float = 0.7
    """This share of the shorter report's entries must be in the other."""
    entries_within_source: int = 4
    """Two reports from one source need this many matching entries, and the same date."""
    lists_despite_size: int = 4
    """Reports of different sizes still match if this many lists are in the same places."""
    loose_days_apart: int = 1
    """A deck without an event repeats another of the same list within this many days."""


SETTINGS = RepeatSettings()


def _other(name: str) -> pl.Expr:
    return pl.col(f"{name}_other")


_IS_SAME_LIST = pl.col("deck_id") == _other("deck_id")
_IS_REJECTED = pl.col("deck_id").is_null()
_MAY_BE_SAME_COMMANDER = (pl.col("commander") == _other("commander")).fill_null(True)
_PLACES_OVERLAP = (pl.col("standing") <= _other("last_standing")) & (
    _other("standing") <= pl.col("last_standing")
)
_DAYS_APART = (pl.col("played") - _other("played")).dt.total_days().abs()
_COMPARED = ("entry", "report", "deck_id", "commander", "standing", "last_standing")


def main_reports(
    reports: pl.DataFrame, entries: pl.DataFrame, settings: RepeatSettings
) -> dict[int, int]:
    """Map each report that repeats another to the best report of its event.

    Reports are numbered best first. `entries` include rejected decks, which may be any list of
    their commander.
    """
    agreeing = _PLACES_OVERLAP.fill_null(_IS_SAME_LIST.fill_null(True))
    counts = (
        _comparable_entries(
            _candidate_reports(reports, entries, settings), entries.select(_COMPARED)
        )
        .filter(agreeing)
        .group_by("report", "report_other")
        .agg(
            pl.exclude(*_COMPARED, *(f"{name}_other" for name in _COMPARED)).first(),
            agreeing=pl.min_horizontal(pl.col("entry").n_unique(), _other("entry").n_unique()),
            same_lists=_IS_SAME_LIST.sum(),
            placed_lists=pl.col("deck_id").filter(_IS_SAME_LIST & _PLACES_OVERLAP).n_unique(),
        )
    )
    agree, lengths = pl.col("agreeing"), pl.col("listed", "listed_other")
    within_source = (agree >= settings.entries_within_source) & (_DAYS_APART == 0)
    sizes_agree = (pl.col("event_size") == _other("event_size")).fill_null(True)
    is_alike = (agree >= settings.agreeing_share * pl.min_horizontal(lengths)) & (
        sizes_agree | (pl.col("placed_lists") >= settings.lists_despite_size)
    )
    repeats = counts.filter(
        is_alike | pl.col("has_same_key"),
        (pl.col("source") != _other("source")) | within_source & ~pl.col("is_league"),
    ).sort(
        [
            "has_same_key",
            agree / pl.max_horizontal(lengths),
            "same_lists",
            _DAYS_APART,
            "report",
            "report_other",
        ],
        descending=[True, True, True, False, False, False],
    )

    # An event takes one report from each other source, unless the two also repeat each other.
    events: dict[int, set[int]] = {}
    source_of = dict(reports.select("report", "source").iter_rows())
    pairs = repeats.select("report", "report_other").rows()
    known = set(pairs)
    for report, other in pairs:
        ours, theirs = events.get(report, {report}), events.get(other, {other})
        rivals = ((a, b) for a in ours for b in theirs if source_of[a] == source_of[b])
        if all((max(pair), min(pair)) in known for pair in rivals):
            events |= dict.fromkeys(ours | theirs, ours | theirs)
    return {report: min(event) for report, event in events.items() if report != min(event)}


def _comparable_entries(pairs: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Pair the entries of each two reports whose commanders are the same or unknown."""
    ours = pairs.join(entries, on="report")
    theirs = entries.select(pl.all().name.suffix("_other"))
    is_unknown = pl.col("commander").is_null()
    # Three joins, because one on the reports alone would pair all entries of two large fields.
    return pl.concat(
        [
            ours.join(
                theirs.with_columns(commander="commander_other"), on=["report_other", "commander"]
            ),
            ours.filter(is_unknown).join(theirs, on="report_other"),
            ours.filter(~is_unknown).join(
                theirs.filter(_other("commander").is_null()), on="report_other"
            ),
        ]
    )


def _candidate_reports(
    reports: pl.DataFrame, entries: pl.DataFrame, settings: RepeatSettings
) -> pl.DataFrame:
    """Pair the reports of one kind that share a list within days, the higher number first."""
    lists = entries.select("report", "deck_id", "played").drop_nulls("deck_id").unique()
    facts = reports.select(
        "report", "source", "event_key", "event_size", "is_league", "played", "listed"
    )
    has_same_key = (pl.col("event_key") == _other("event_key")).fill_null(False)
    return (
        _same_list_within(lists, lists, settings.days_apart)
        .filter(pl.col("report") > _other("report"))
        .select("report", "report_other")
        .unique()
        .join(facts, on="report")
        .join(facts, left_on="report_other", right_on="report", suffix="_other")
        .with_columns(has_same_key=has_same_key & (pl.col("source") != _other("source")))
        .filter(
            # A report with neither a size nor the name may still be a league's.
            (pl.col("is_league") == _other("is_league"))
            | pl.col("event_size").is_null() & _other("event_size").is_null(),
        )
    )


def repeated_entries(repeats: pl.DataFrame, kept: pl.DataFrame) -> dict[int, int]:
    """Map each entry of a further report to the kept entry of its event that it repeats."""
    is_same_commander = pl.col("commander") == _other("commander")
    fits = _PLACES_OVERLAP.fill_null(True)
    # Sites mistype lists and places. In a whole field, even an unlike deck is somebody listed.
    likeness = pl.coalesce(
        pl.when(_IS_SAME_LIST & fits).then(7),
        # Players copy lists, so a rejected deck in the right place beats the list in another.
        pl.when(is_same_commander & fits & _other("deck_id").is_null()).then(6),
        pl.when(_MAY_BE_SAME_COMMANDER & fits & _other("deck_id").is_null()).then(5),
        pl.when(_IS_SAME_LIST).then(4),
        pl.when(is_same_commander & fits).then(3),
        pl.when(_MAY_BE_SAME_COMMANDER & fits).then(2),
        pl.when(_other("is_complete") & fits).then(1),
    )
    pairs = (
        repeats.select("event_id", "is_complete", *_COMPARED)
        .join(kept.select("event_id", "is_complete", *_COMPARED), on="event_id", suffix="_other")
        .select("entry", "entry_other", "report", likeness=likeness, is_rejected=_IS_REJECTED)
        .drop_nulls()
        # A rejected deck must not take the match of an accepted one.
        .sort("is_rejected", -pl.col("likeness"), "entry", "entry_other")
    )
    return _one_to_one(pairs.select("entry", "entry_other", "report"))


def repeated_decks(loose: pl.DataFrame, kept: pl.DataFrame, settings: RepeatSettings) -> list[int]:
    """Return the `entry` of each deck without an event that another source already reported."""
    columns = ("entry", "deck_id", "played")
    pairs = _same_list_within(
        loose.select(*columns, "source"), kept.select(columns), settings.loose_days_apart
    ).sort("played", "played_other", "entry", "entry_other")
    return list(_one_to_one(pairs.select("entry", "entry_other", "source")))


def _same_list_within(rows: pl.DataFrame, others: pl.DataFrame, days: int) -> pl.DataFrame:
    """Join the rows that have the same list at most `days` apart, or that are both undated."""
    shifts = pl.DataFrame({"shift": range(-days, days + 1)})
    return (
        rows.join(shifts, how="cross")
        .filter(pl.col("played").is_not_null() | (pl.col("shift") == 0))
        .with_columns(day=pl.col("played") + pl.duration(days="shift"))
        .join(
            others.with_columns(day="played"),
            on=["deck_id", "day"],
            suffix="_other",
            nulls_equal=True,
        )
    )


def _one_to_one(candidates: pl.DataFrame) -> dict[int, int]:
    """Match entries to what they repeat, from rows of `(entry, other, reporter)`, best first.

    An entry repeats one other at most, and no two entries of one reporter repeat the same.
    """
    found: dict[int, int] = {}
    taken = set()
    for entry, other, reporter in candidates.iter_rows():
        if entry not in found and (other, reporter) not in taken:
            found[entry] = other
            taken.add((other, reporter))
    return found
