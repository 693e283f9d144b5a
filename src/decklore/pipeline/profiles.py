"""The build step for how cards and commanders are played: shares, norms and average decks."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.decks.rules import DECK_SIZE, copy_limit
from decklore.measures.average_deck import average_decks
from decklore.measures.inclusion import inclusion
from decklore.measures.matrix import Ints, legal_cards
from decklore.measures.norms import role_norms
from decklore.pipeline.accepted import Accepted
from decklore.store.publish import Staging

_COUNTS = ("card_id", "decks", "eligible_decks")


def add_profiles(staging: Staging, accepted: Accepted) -> None:
    copy_limits = np.array([copy_limit(card) for card in accepted.catalog.cards])
    cards = accepted.cards.with_columns(copy_limit=copy_limits)
    all_lands = _land_counts(accepted, copy_limits)
    for format, decks in accepted.by_format().items():
        shares, played = inclusion(decks, cards)
        lands = all_lands[decks.decks["deck_id"]]
        is_basic = cards["is_basic"].gather(played["card_id"])
        tables = {
            "card_shares": shares.filter(pl.col("decks") > 0).select(*_COUNTS, "share"),
            "commander_cards": played.select("commander", *_COUNTS, "inclusion", "synergy"),
            "role_norms": role_norms(decks, cards["roles"], lands),
            "average_decks": average_decks(
                decks.decks.with_columns(lands=lands),
                played,
                cards.with_columns(is_legal=legal_cards(cards, format), chance=shares["chance"]),
            ),
        }
        internal = {
            "internal.eligible_decks": shares.select("card_id", "eligible_decks"),
            "internal.commander_picks": played.filter(~is_basic, ~pl.col("leads")).select(
                "commander", "card_id", "chance", "usual_chance"
            ),
        }
        named = {table: with_names(rows, cards) for table, rows in tables.items()}
        for table, rows in (named | internal).items():
            staging.insert(table, rows.with_columns(format=pl.repeat(format, pl.len())))


def _land_counts(accepted: Accepted, copy_limits: Ints) -> pl.Series:
    """Each deck's hundred less its spells, which holds for a list without quantities too.

    Null if such a list has a spell of which a deck may play several.
    """
    plays, is_spell = accepted.matrix.plays, ~accepted.cards["is_land"].to_numpy()
    copies = csr_array((accepted.quantities.clip(1), plays.indices, plays.indptr), plays.shape)
    several = plays @ (is_spell & (copy_limits > 1)).view(np.uint8) > 0
    lands = pl.Series(DECK_SIZE - copies @ is_spell.astype(np.int16)).cast(pl.Float64).clip(0)
    return lands.set(pl.Series(several) & ~accepted.matrix.decks["has_quantities"], None)
