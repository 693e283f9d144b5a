"""Makes the rows of the tables `sets` and `printings` from what MTGJSON says of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from decklore.cards.card import Card
from decklore.cards.mtgjson import CardSet, PrintedFace

SET_CARD_SCHEMA = pl.Schema(
    {
        "card": pl.String(),
        "oracle_id": pl.String(),
        "set_code": pl.String(),
        "rarity": pl.String(),
        # A printing has this only if it came out on another day than its set.
        "own_date": pl.Date(),
    }
)
_KEY = ["card", "oracle_id", "set_code"]
_RARITIES = ("common", "uncommon", "rare", "mythic")


class Printings(NamedTuple):
    sets: pl.DataFrame
    printings: pl.DataFrame


def atomic_set_cards(
    atomic: Mapping[str, list[PrintedFace]], downloaded: pl.DataFrame
) -> pl.DataFrame:
    """List AtomicCards' printings in `SET_CARD_SCHEMA`, with any downloaded rarities and dates."""
    rows = [
        (name, face.identifiers.get("scryfallOracleId"), code)
        for name, faces in atomic.items()
        for face in faces
        for code in face.printings
    ]
    listed = pl.DataFrame(rows, dict.fromkeys(_KEY, pl.String), orient="row")
    return listed.join(downloaded, on=_KEY, how="left", nulls_equal=True)


def make_printings(
    set_cards: pl.DataFrame, card_sets: Sequence[CardSet], cards: Sequence[Card]
) -> Printings:
    """Make a row for each set, and one for each card in each set.

    `set_cards` has `SET_CARD_SCHEMA`. Of two `card_sets` with one code, the later counts.
    """
    by_code = {each.code: each for each in card_sets}
    sets = pl.DataFrame(
        [(each.code, each.name, each.release_date, each.type) for each in by_code.values()],
        {"set_code": pl.String, "name": pl.String, "released": pl.Date, "type": pl.String},
        orient="row",
    )
    known = pl.DataFrame(
        [(card.name, card.oracle_id, card.released) for card in cards],
        {"card": pl.String, "known_id": pl.String, "first_released": pl.Date},
        orient="row",
    )
    rarity, released = pl.col("rarity").str.to_lowercase(), pl.col("released")
    rarity_rank = rarity.replace_strict(_RARITIES, range(len(_RARITIES)), default=len(_RARITIES))
    printings = (
        set_cards.join(known, on="card")
        # A playtest card can share a real card's name.
        .filter((pl.col("oracle_id") == pl.col("known_id")).fill_null(True))
        .join(sets.select("set_code", "released"), on="set_code", how="left")
        .with_columns(rarity, released=pl.coalesce("own_date", released))
        .sort(rarity_rank, "rarity", nulls_last=True)
        .group_by("card", "set_code")
        .agg(pl.col("rarity", "first_released").first(), released.min())
        .with_columns(
            # A set that keeps growing has its opening date, which can be before the card's own.
            pl.when(released < pl.col("first_released"))
            .then("first_released")
            .otherwise(released)
            .alias("released"),
            is_new=(released == pl.col("first_released")).fill_null(False),
        )
    )
    return Printings(
        sets.sort("set_code"), printings.drop("first_released").sort("card", "set_code")
    )
