"""Read each source's report of an event: its decks, their places, and whether results count.

Everything is inferred from what every source gives, so it holds for decks stored at any time.
"""

import polars as pl

RESULT_COLUMNS = (
    "event",
    "event_size",
    "standing",
    "last_standing",
    "wins",
    "losses",
    "draws",
    "swiss_rank",
)

IS_ENTRY = pl.any_horizontal(
    pl.col("event", "event_id", "event_size", "standing", "wins").is_not_null()
)

_SOURCE, _STANDING, _SIZE = pl.col("source"), pl.col("standing"), pl.col("event_size")
_WINS, _LOSSES = pl.col("wins"), pl.col("losses")
_MATCHES = _WINS + _LOSSES + pl.col("draws").fill_null(0)
_IS_ONLINE = pl.concat_str("source", "event", ignore_nulls=True).str.contains(
    "(?i)mtgo|magic online"
)
# Magic Online publishes points. Its losses are rounds less wins, so they run on after a drop.
_HAS_DERIVED_LOSSES = _SOURCE == "mtgo"
_PLAYERS_PER_DOUBLE_LOSS = 16
"""An event may have one more loss than wins for this many players, from double losses."""


def read_reports(entries: pl.DataFrame) -> pl.DataFrame:
    """Group entries into numbered reports, and correct the places and records that they state.

    `entries` holds rejected decks too, since they are part of the field. Added are `listed`,
    `is_league`, `is_complete`, and where results count, `top_quarter` and `matches`.
    """
    entries = _without_double_listings(_numbered(entries)).with_columns(
        is_league=_is_league().any().over("report"), listed=pl.len().over("report")
    )
    # TopDeck's rows are in no order. A place that it states comes with the end of its range.
    is_row_number = (_SOURCE == "topdeck") & pl.col("last_standing").is_null()
    entries = entries.with_columns(
        standing=pl.when(~pl.col("is_league") & ~is_row_number).then(_STANDING),
        event_size=pl.when(~pl.col("is_league")).then(_SIZE.max().over("report")),
    )
    entries = entries.with_columns(last_standing=_last_standing(), is_complete=_is_complete())
    is_complete = pl.col("is_complete")
    has_false_losses = _HAS_DERIVED_LOSSES | (is_complete & _has_spare_losses())
    return entries.with_columns(losses=pl.when(~has_false_losses).then(_LOSSES)).with_columns(
        top_quarter=pl.when(is_complete & _is_known(_STANDING)).then(_top_quarter()),
        matches=pl.when(is_complete & _is_known(_MATCHES) & ~_has_spare_wins()).then(_MATCHES),
    )


def _numbered(entries: pl.DataFrame) -> pl.DataFrame:
    """Number each `entry` and its `report`, by the event's id or else its name, date and size."""
    prefix = pl.col("source_id").str.extract("^(.+)/[^/]+$")
    url = pl.col("url").str.strip_chars_end("/")
    event_key = pl.coalesce(
        "event_id",
        url.str.extract(r"/event\?(?:.*&)?e=(\d+)"),
        pl.when(url.str.ends_with(prefix)).then(prefix),
    )
    described = pl.when(pl.col("event_key").is_null()).then(
        pl.struct("event", "updated", "event_size")
    )
    key = ["source", "format", "event_key", "described"]
    # Where that leaves two whole fields under one name, deal their places out in turn.
    is_several = pl.col("event_key").is_null() & (pl.len() % _SIZE == 0)
    fields = pl.when(is_several).then(pl.len() // _SIZE).otherwise(1)
    return (
        entries.with_columns(event_key=event_key)
        .with_columns(described=described)
        .sort("standing", "source", "source_id")
        .with_columns(field=(pl.int_range(pl.len()) % fields).over(key))
        .sort("source", "source_id")
        .with_row_index("entry")
        .with_columns(report=pl.col("entry").min().over(*key, "field"))
        .drop("described", "field")
    )


def _without_double_listings(entries: pl.DataFrame) -> pl.DataFrame:
    """Drop an entry that repeats a list and place, if its report has more decks than players."""
    is_overfull = (pl.len() > _SIZE.max()).over("report")
    is_repeat = ~pl.struct("report", "deck_id", "standing").is_first_distinct()
    is_known = pl.col("deck_id").is_not_null() & _STANDING.is_not_null()
    return entries.filter(~(is_overfull & is_repeat & is_known).fill_null(False))


def _is_league() -> pl.Expr:
    """Detect online leagues, which list only undefeated decks. A shop's league night is not one."""
    is_named = pl.col("event").str.contains(r"(?i)\bleague\b").fill_null(False)
    return is_named & (_IS_ONLINE | _SIZE.is_null() & (_LOSSES == 0).fill_null(False).all())


def _last_standing() -> pl.Expr:
    """Return the last place that an entry shares: four decks in 5th share 5th to 8th.

    A range that the source states takes precedence.
    """
    following = _STANDING.sort().search_sorted(_STANDING, "right")
    next_place = _STANDING.sort().gather(following, null_on_oob=True).over("report")
    tied = _STANDING + pl.len().over("report", "standing") - 1
    stated = pl.when(pl.col("last_standing") > _STANDING).then("last_standing")
    last = pl.min_horizontal(stated.fill_null(pl.min_horizontal(tied, next_place - 1)), _SIZE)
    return pl.when(_STANDING.is_not_null()).then(last).cast(pl.Int32)


def _is_complete() -> pl.Expr:
    """Detect the reports that list every player of their event."""
    # Without a count of players, the archive's size is that of standings which may be cut short.
    is_cut_short = _HAS_DERIVED_LOSSES & _has_spare_wins()
    return ((pl.col("listed") == _SIZE) & (_SIZE > 1) & ~is_cut_short).fill_null(False)


def _is_known(value: pl.Expr) -> pl.Expr:
    return value.is_not_null().all().over("report")


def _has_spare_losses() -> pl.Expr:
    """Detect two-player events with more losses than wins and rare double losses explain."""
    spare = (_LOSSES.sum() - _WINS.sum()).over("report")
    return (pl.col("format") == "duel") & (spare > pl.col("listed") // _PLAYERS_PER_DOUBLE_LOSS)


def _has_spare_wins() -> pl.Expr:
    """Detect two-player events with more wins than losses and byes explain."""
    is_spare = (_WINS.sum() - _LOSSES.sum() > 2 * _MATCHES.max()) & _LOSSES.is_not_null().any()
    return (pl.col("format") == "duel") & is_spare.over("report")


def _top_quarter() -> pl.Expr:
    """Return the part of an entry's shared places that lies in the top quarter of its field."""
    first, last = (_STANDING.rank(end).over("report") for end in ("min", "max"))
    return ((_SIZE / 4 - (first - 1)) / (last - first + 1)).clip(0, 1)
