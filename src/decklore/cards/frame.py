"""Converts the card list to a polars frame, and card ids in a frame to names."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa

from decklore.cards.card import Card
from decklore.cards.mana.costs import spell_turn

_LISTS = ("supertypes", "types", "subtypes", "keywords", "roles", "other_roles")
_TYPES = {
    **dict.fromkeys(("card_id", "turn"), pa.int32()),
    **dict.fromkeys(("mana_value", "price_usd", "price_eur"), pa.float64()),
    "released": pa.date32(),
    **dict.fromkeys(_LISTS, pa.list_(pa.string())),
    **dict.fromkeys(("can_lead", "is_game_changer", "is_land", "is_basic"), pa.bool_()),
}


def card_frame(cards: Sequence[Card]) -> pl.DataFrame:
    """Return the cards as a frame in which row i is the card whose `card_id` is i."""
    names = (*Card.__struct_fields__, "is_land", "is_basic")
    columns = {name: [getattr(card, name) for card in cards] for name in names}
    columns["turn"] = list(map(spell_turn, cards))
    # Arrow makes columns of lists many times faster than polars does.
    arrays = {name: pa.array(columns[name], _TYPES.get(name, pa.string())) for name in columns}
    return pl.DataFrame(pa.table(arrays))


def with_names(frame: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """Replace the column `card_id` with the names in `card`.

    The columns `other_id`, `card_a_id` and `card_b_id` are replaced in the same way.
    """
    columns = [name for name in ("card", "other", "card_a", "card_b") if f"{name}_id" in frame]
    return frame.with_columns(
        cards["name"].gather(frame[f"{name}_id"]).alias(name) for name in columns
    ).drop(f"{name}_id" for name in columns)
