"""Influence, the strongest pairs and the synergy graph of a colour identity."""

import polars as pl

from decklore.cards.card import Card
from decklore.colours import IDENTITIES
from decklore.corpus.filters import Filters
from decklore.corpus.questions.selection import Selection
from decklore.corpus.window import Window
from decklore.store.published.database import Database

_PAIR_COLUMNS = (
    "card_a",
    "card_b",
    "strength",
    "influence",
    "lift",
    "together",
    "identity",
    "rests_on",
)


def home_identity(database: Database, format: str, card: Card) -> str:
    """Return the colour identity in which the most decks play a card."""
    played = database.rows(
        "select identity from popularity where format = ? and card = ? "
        "order by decks desc, identity",
        [format, card.name],
    )
    return played[0][0] if played else card.identity


def influence(database: Database, format: str, identity: str, card: Card) -> pl.DataFrame:
    return database.frame(
        """
        select if(card_a = $card, card_b, card_a) as card, influence, lift, together
        from influence
        where format = $format and identity = $identity and $card in (card_a, card_b)
        order by influence desc, card
        """,
        {"format": format, "identity": identity, "card": card.name},
    )


def strongest_pairs(
    database: Database,
    format: str,
    identity: str | None,
    *,
    lands: bool,
    limit: int,
    window: Window,
) -> pl.DataFrame:
    """List one identity's strongest pairs or, without one, each pair where it is strongest."""
    strong = pl.concat(
        Selection(database, Filters(format, each, window)).strongest_pairs(lands=lands)
        for each in ([identity] if identity else IDENTITIES)
    )
    return (
        strong.sort(
            "strength", "card_a", "card_b", "identity", descending=[True, False, False, False]
        )
        .unique(["card_a", "card_b"], keep="first", maintain_order=True)
        .select(_PAIR_COLUMNS)
        .head(limit)
    )
