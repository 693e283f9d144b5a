"""What the deck-building rules need of every card, as arrays by `card_id`."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.cards.catalog import Catalog
from decklore.colours import MASKS
from decklore.decks import rules
from decklore.decks.companions import is_companion
from decklore.measures.matrix import Flags


@dataclass(frozen=True)
class CardRules:
    catalog: Catalog
    masks: NDArray[np.uint8]
    limits: NDArray[np.int16]
    outside: Flags
    companions: Flags
    any_number: Flags
    """Any number of copies, though not a basic land."""
    banned: Flags
    """A row for Commander and one for Duel Commander."""
    released: NDArray[np.int32]
    _ids: dict[str, int] = field(default_factory=dict)

    def card_id(self, name: str) -> int:
        """-1 for an unknown name. Remembered, since every batch has much the same names."""
        if name not in self._ids:
            card = self.catalog.find(name)
            self._ids[name] = card.card_id if card else -1
        return self._ids[name]

    @classmethod
    def of(cls, catalog: Catalog) -> "CardRules":
        cards = catalog.cards
        limits = np.array([rules.copy_limit(card) for card in cards], dtype=np.int16)
        return cls(
            catalog=catalog,
            masks=np.array([MASKS[card.identity] for card in cards], dtype=np.uint8),
            limits=limits,
            outside=np.array([rules.stays_outside(card) for card in cards]),
            companions=np.array([is_companion(card) for card in cards]),
            any_number=(limits == rules.ANY_NUMBER) & ~np.array([card.is_basic for card in cards]),
            banned=np.array(
                [[card.is_banned(game) for card in cards] for game in ("commander", "duel")]
            ),
            released=pl.Series([card.released for card in cards], dtype=pl.Date)
            .to_physical()
            .fill_null(0)
            .to_numpy(),
        )
