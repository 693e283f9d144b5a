"""The facts about cards and command zones that screening looks up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.colours import MASKS
from decklore.decks import rules
from decklore.decks.companions import is_companion
from decklore.measures.matrix import Flags
from decklore.pipeline.step_cache import StepRunner


@dataclass(frozen=True)
class CardRules:
    """What the deck-building rules need to know of every card, as arrays indexed by `card_id`."""

    catalog: Catalog
    masks: NDArray[np.uint8]
    """Each card's colour identity, with one bit for each colour."""
    limits: NDArray[np.int16]
    """The most copies of each card that a deck may have."""
    outside: Flags
    """Whether a card is kept outside the deck, and so does not count towards its size."""
    companions: Flags
    any_number: Flags
    """Whether a deck may have any number of the card, although it is not a basic land."""
    banned: Flags
    """Whether each card is banned: the first row is for Commander, the second for Duel."""
    released: NDArray[np.int32]
    _ids: dict[str, int] = field(default_factory=dict)

    def card_id(self, name: str) -> int:
        """Return a name's `card_id`, or -1 if it is unknown. Batches share most of their names."""
        if name not in self._ids:
            card = self.catalog.find(name)
            self._ids[name] = card.card_id if card else -1
        return self._ids[name]

    @classmethod
    def of(cls, catalog: Catalog, runner: StepRunner | None = None) -> "CardRules":
        arrays: dict[str, Any] = (runner or StepRunner()).once(_rule_arrays, catalog)
        return cls(catalog, **arrays)


def _rule_arrays(catalog: Catalog) -> dict[str, NDArray[Any]]:
    cards = catalog.cards
    limits = np.array([rules.copy_limit(card) for card in cards], dtype=np.int16)
    return {
        "masks": np.array([MASKS[card.identity] for card in cards], dtype=np.uint8),
        "limits": limits,
        "outside": np.array([rules.stays_outside(card) for card in cards]),
        "companions": np.array([is_companion(card) for card in cards]),
        "any_number": (limits == rules.ANY_NUMBER) & ~np.array([card.is_basic for card in cards]),
        "banned": np.array(
            [[card.is_banned(game) for card in cards] for game in ("commander", "duel")]
        ),
        "released": pl.Series([card.released for card in cards], dtype=pl.Date)
        .to_physical()
        .fill_null(0)
        .to_numpy(),
    }


@dataclass(frozen=True)
class Zone:
    """A command zone, which is resolved and judged once however many decks share it."""

    commanders: list[Card]
    companion: Card | None
    unknown_names: list[str]


def resolve_zone(names: Sequence[str], companion_name: str | None, catalog: Catalog) -> Zone:
    found = {name: catalog.find_commanders(name) for name in names}
    unknown = [name for name, cards in found.items() if not cards]
    commanders, companion = rules.split_command_zone(
        [card for cards in found.values() for card in cards]
    )
    if companion_name and not (companion := catalog.find(companion_name)):
        unknown.append(companion_name)
    return Zone(commanders, companion, unknown)
