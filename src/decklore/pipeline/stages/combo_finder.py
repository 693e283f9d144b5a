"""Finds the known combos that each of many decks can run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.decks.combos import Combo, may_have_obstacle, obstacle
from decklore.decks.prerequisites import needs_several_opponents
from decklore.decks.rules import Deck
from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import Ints, row_range

_DECKS_AT_ONCE = 1_024


@dataclass(frozen=True)
class ComboFinder:
    """All the known combos as arrays, in which a combo is identified by its position."""

    ids: pl.Series
    brackets: Ints
    commander_brackets: Ints
    """The bracket of each combo in a deck whose commander is one of its cards."""
    card_ids: NDArray[np.int32]
    """The cards of the combos, a column each. A small combo repeats its cards to fill it."""
    conditional: dict[int, Combo]
    """The combos, by position, that need more than their cards, such as a certain commander."""
    multiplayer_ids: list[str]
    """The ids of the combos that need several opponents."""

    @classmethod
    def of(cls, combos: list[Combo]) -> "ComboFinder":
        width = max((len(combo.cards) for combo in combos), default=1)
        rows = [(list(combo.cards) * width)[:width] for combo in combos]
        return cls(
            pl.Series([combo.id for combo in combos], dtype=pl.String),
            np.array([combo.bracket or 1 for combo in combos], np.int64),
            np.array([combo.commander_bracket or combo.bracket or 1 for combo in combos], np.int64),
            np.array(rows, np.int32).reshape(len(combos), width).T.copy(),
            {position: combo for position, combo in enumerate(combos) if may_have_obstacle(combo)},
            [one.id for one in combos if any(map(needs_several_opponents, one.prerequisites))],
        )

    def rated(self, combos: Ints, leaders: NDArray[np.int32]) -> Ints:
        """Return the bracket of each combo, under the commanders in the same row of `leaders`."""
        pieces = self.card_ids[:, combos]
        is_led = ((pieces == leaders[:, 0]) | (pieces == leaders[:, 1])).any(axis=0)
        return np.where(is_led, self.commander_brackets[combos], self.brackets[combos])

    def held(self, plays: csr_array, plain_deck: Callable[[int], Deck]) -> tuple[Ints, Ints]:
        """Return two arrays that pair each deck's row with each combo that it can run."""
        found = [np.zeros((2, 0), np.int64)]
        for first in range(0, plays.shape[0] if len(self.ids) else 0, _DECKS_AT_ONCE):
            rows, combos = self._named(row_range(plays, slice(first, first + _DECKS_AT_ONCE)))
            found.append(np.array([rows + first, combos])[:, np.lexsort((combos, rows))])
        rows, combos = np.hstack(found)
        runs, deck = np.ones(len(rows), np.bool_), lru_cache(maxsize=1)(plain_deck)
        for entry in np.flatnonzero(np.isin(combos, list(self.conditional))):
            runs[entry] = not obstacle(self.conditional[combos[entry]], deck(int(rows[entry])))
        return rows[runs], combos[runs]

    def _named(self, plays: csr_array) -> tuple[Ints, Ints]:
        """Pair each deck's row with each combo whose cards it all has, by intersecting bitsets."""
        by_card = plays.T.tocsr()
        by_card.resize(by_card.shape[0], _DECKS_AT_ONCE)
        is_played, live = np.diff(by_card.indptr) > 0, np.arange(len(self.ids))
        for card_ids in self.card_ids:
            live = live[is_played[card_ids[live]]]
        bits = pack_rows(by_card).view(np.uint64)
        common = bits[self.card_ids[0, live]] & bits[self.card_ids[:2][-1, live]]
        # From here on, only the words that still hold a deck.
        at, words = np.nonzero(common)
        live, common = live[at], common[at, words]
        for card_ids in self.card_ids[2:]:
            common &= bits[card_ids[live], words]
            kept = np.flatnonzero(common)
            live, words, common = live[kept], words[kept], common[kept]
        at, places = np.divmod(np.flatnonzero(np.unpackbits(common.view(np.uint8))), 64)
        return 64 * words[at] + places, live[at]
