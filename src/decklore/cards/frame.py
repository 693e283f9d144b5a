"""The card list as a frame."""

from collections.abc import Sequence

import polars as pl

from decklore.cards.card import Card

_TYPES: dict[str, pl.DataType] = {
    "card_id": pl.Int32(),
    "mana_value": pl.Float64(),
    "released": pl.Date(),
    **dict.fromkeys(("supertypes", "types", "subtypes", "keywords"), pl.List(pl.String)),
    **dict.fromkeys(("can_lead", "is_game_changer", "is_land", "is_basic"), pl.Boolean()),
}


def card_frame(cards: Sequence[Card]) -> pl.DataFrame:
    """Row i is `card_id` i."""
    return pl.DataFrame(
        pl.Series(name, [getattr(card, name) for card in cards], _TYPES.get(name, pl.String))
        for name in (*Card.__struct_fields__, "is_land", "is_basic")
    )


def with_names(frame: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """Turn `card_id` into `card`, and likewise `other_id`, `card_a_id` and `card_b_id`."""
    columns = [name for name in ("card", "other", "card_a", "card_b") if f"{name}_id" in frame]
    return frame.with_columns(
        cards["name"].gather(frame[f"{name}_id"]).alias(name) for name in columns
    ).drop(f"{name}_id" for name in columns)
