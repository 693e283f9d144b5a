"""Each source's account of an event: its decks, their places, and whether its results can count.

Everything is inferred from what every source gives, so it holds for decks stored at any time.
"""

import polars as pl

RESULT_COLUMNS = ("event", "event_size", "standing", "last_standing", "wins", "losses", "draws")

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


def read_reports(decks: pl.DataFrame) -> pl.DataFrame:
    """Number the `report` of each entry, and make what it says true.

    `decks` holds rejected decks too, since they are part of the field. Added are `listed`,
    `is_league`, `is_complete`, and where results count, `top_quarter` and `matches`.
    """
    entries = _without_double_listings(_numbered(decks.filter(IS_ENTRY))).with_columns(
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
    """An event is known by its own id; without one, by its name, date and size."""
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
    """In a report of more decks than players, one list in one place is one entry."""
    is_overfull = (pl.len() > _SIZE.max()).over("report")
    is_repeat = ~pl.struct("report", "deck_id", "standing").is_first_distinct()
    is_known = pl.col("deck_id").is_not_null() & _STANDING.is_not_null()
    return entries.filter(~(is_overfull & is_repeat & is_known).fill_null(False))


def _is_league() -> pl.Expr:
    """An online league lists its undefeated decks. A shop's league night is a tournament."""
    is_named = pl.col("event").str.contains(r"(?i)\bleague\b").fill_null(False)
    return is_named & (_IS_ONLINE | _SIZE.is_null() & (_LOSSES == 0).fill_null(False).all())


def _last_standing() -> pl.Expr:
    """Four decks in 5th place share 5th to 8th, unless the source says otherwise."""
    following = _STANDING.sort().search_sorted(_STANDING, "right")
    next_place = _STANDING.sort().gather(following, null_on_oob=True).over("report")
    tied = _STANDING + pl.len().over("report", "standing") - 1
    stated = pl.when(pl.col("last_standing") > _STANDING).then("last_standing")
    last = pl.min_horizontal(stated.fill_null(pl.min_horizontal(tied, next_place - 1)), _SIZE)
    return pl.when(_STANDING.is_not_null()).then(last).cast(pl.Int32)


def _is_complete() -> pl.Expr:
    # Without a count of players, the archive's size is that of standings which may be cut short.
    is_cut_short = _HAS_DERIVED_LOSSES & _has_spare_wins()
    return ((pl.col("listed") == _SIZE) & (_SIZE > 1) & ~is_cut_short).fill_null(False)


def _is_known(value: pl.Expr) -> pl.Expr:
    return value.is_not_null().all().over("report")


def _has_spare_losses() -> pl.Expr:
    """Between two players every loss is a win, but for a rare double loss."""
    spare = (_LOSSES.sum() - _WINS.sum()).over("report")
    return (pl.col("format") == "duel") & (spare > pl.col("listed") // 16)


def _has_spare_wins() -> pl.Expr:
    """More wins without a loser than the byes of every round explain."""
    is_spare = (_WINS.sum() - _LOSSES.sum() > 2 * _MATCHES.max()) & _LOSSES.is_not_null().any()
    return (pl.col("format") == "duel") & is_spare.over("report")


def _top_quarter() -> pl.Expr:
    """The part of an entry's shared places that lies in the top quarter: a field's mean is 1/4."""
    first, last = (_STANDING.rank(end).over("report") for end in ("min", "max"))
    return ((_SIZE / 4 - (first - 1)) / (last - first + 1)).clip(0, 1)
