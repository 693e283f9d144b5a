"""Link the matches that decks report to the entries of their events, and count each once."""

import polars as pl

_OTHER_SIDE = pl.col("result").replace({"win": "loss", "loss": "win"})
_DECK = ("source", "source_id", "deck_id")


def event_matches(
    listed: pl.DataFrame, entries: pl.DataFrame, repeats: dict[int, int]
) -> pl.DataFrame:
    """Return the rows of `matches`: both sides of each match between two accepted entries.

    `listed` has the decks of every report with their `rounds`, `entries` has those that were kept,
    and `repeats` maps any other `entry` to the kept one that stands for it.
    """
    opponents = listed.select("report", opponent="source_id", opponent_entry="entry")
    sides = (
        listed.filter(pl.col("rounds").list.len() > 0)
        .select("event_id", "report", "entry", "rounds")
        .explode("rounds")
        .unnest("rounds")
        .join(opponents, on=["report", "opponent"])
        .drop("opponent")
        .with_columns(pl.col("entry", "opponent_entry").replace(repeats))
    )
    # Either side is enough, since a corrected copy of a deck may have come without its matches.
    sides = pl.concat([sides, _other_sides(sides)])
    matches = (
        sides.filter(pl.col("entry") < pl.col("opponent_entry"))
        .sort(pl.all())
        .unique(["report", "round_number", "entry", "opponent_entry"], keep="first")
    )
    # Sources name and number rounds differently, so an event takes the matches of only one report.
    fullest = pl.col("report").mode().min().over("event_id")
    matches = matches.filter(pl.col("report") == fullest)
    decks = entries.select("entry", *_DECK)
    return (
        pl.concat([matches, _other_sides(matches)])
        .join(decks, on="entry")
        .join(decks.select(pl.all().name.prefix("opponent_")), on="opponent_entry")
        .sort("event_id", "round_number", "entry", "opponent_entry")
        .drop("report", "entry", "opponent_entry")
    )


def _other_sides(sides: pl.DataFrame) -> pl.DataFrame:
    return sides.with_columns(
        entry="opponent_entry",
        opponent_entry="entry",
        result=_OTHER_SIDE,
        games_won="games_lost",
        games_lost="games_won",
    )
