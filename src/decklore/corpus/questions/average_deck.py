"""Makes the average deck of some of a commander's lists, as the build does for all of them."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.decks.rules import copy_limit
from decklore.measures import PRIOR_DECKS
from decklore.measures.commanders.average_deck import average_decks, deck_summaries, land_counts
from decklore.measures.commanders.inclusion import commander_counts, commander_inclusion
from decklore.measures.counting import shrunk_share
from decklore.measures.matrix import DeckMatrix, legal_cards
from decklore.resources import query
from decklore.store.published.database import Database


def average_deck(
    database: Database, format: str, decks: DeckMatrix, copies: csr_array, *, as_played: bool
) -> pl.DataFrame:
    """Return `card`, `quantity` and `type`. Only with `as_played` may a card be banned today."""
    cards = database.frame(query("average_deck_cards"), {"format": format})
    played, eligible = (cards[name].to_numpy() for name in ("decks", "eligible_decks"))
    cards = cards.with_columns(
        copy_limit=np.array([copy_limit(card) for card in database.catalog.cards]),
        is_legal=legal_cards(cards, format) | as_played,
        chance=shrunk_share(played, eligible, 0, PRIOR_DECKS),
    )
    counts = commander_inclusion(commander_counts(decks, cards), cards)
    with_lands = decks.decks.with_columns(lands=land_counts(decks.decks, copies, cards))
    others = counts.filter(~pl.col("leads")).select("commander", "card_id", "chance", "weight")
    slots = average_decks(deck_summaries(with_lands, counts), others, cards)
    return with_names(slots, cards).select("card", "quantity", "type")
