"""Everything that speaks for or against adding a card to a deck, as numbers for the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from decklore.measures.recommend.neighbours import Deck, best, blends, find_neighbours
from decklore.measures.recommend.parts import (
    COSTS,
    ROLES,
    TYPES,
    CardFacts,
    Flags,
    Ids,
    Memory,
    Numbers,
    PairWeights,
    Pulls,
)

_CANDIDATES = 160
_COMMON_CARDS = 300
_KINDS_OF_GROUP = np.repeat(np.eye(3, dtype=np.float32), [len(TYPES), len(ROLES), len(COSTS)], 0)
_RECENT_YEARS = 0.15


@dataclass(frozen=True)
class View:
    """The corpus as one deck may see it. While the network learns, a deck must not see itself."""

    pulls: Pulls
    card_counts: Numbers
    usable: Flags
    """For each deck of the memory."""


class Evidence:
    def __init__(
        self, deck: Deck, view: View, facts: CardFacts, memory: Memory, pairs: PairWeights
    ) -> None:
        self._deck, self._view, self._facts = deck, view, facts
        self._memory, self._pairs = memory, pairs
        self._near = near = find_neighbours(deck, facts, memory, view.usable)
        self._linear, self._cubic = blends(deck, near, memory)
        self._votes = near.weights(3)
        self._usual = (self._votes @ near.plays)[:-1]
        self._shares = view.card_counts / (memory.eligible + 20)

        size = len(deck.cards)
        self._own = slice(size)
        self._common = near.cards[: size + _COMMON_CARDS]
        # What the deck would hold if it were like its neighbours, at its own size.
        scale = size / max(float(self._votes @ memory.sizes[near.decks]), 1)
        self._expected = self._usual[: len(self._common)] * scale
        self._surplus = -self._expected
        self._surplus[self._own] += 1

    @cached_property
    def first_guess(self) -> Numbers:
        """For every card a rough chance, which is 0 unless it is played and can be added."""
        rebuilt = (self._linear @ self._near.plays)[:-1]
        guess = 0.02 * self._shares
        guess[self._pairs.vocabulary] += 0.2 * np.maximum(self._view.pulls.totals(), 0)
        guess[self._near.cards] += 0.2 * np.maximum(rebuilt, 0) + 0.1 * self._usual
        guess[self._deck.cards] = 0
        return np.asarray(guess * self._facts.playable(self._deck.colours))

    def candidates(self) -> Ids:
        return best(self.first_guess, _CANDIDATES)

    def features(self, cards: Ids) -> Numbers:
        """A row for each card. Its first number is the log of the first guess."""
        plays = self._near.plays.take(self._near.columns[cards], axis=1)
        features = [
            _log(self.first_guess[cards]),
            *self._from_pairs(cards),
            *self._from_neighbours(plays),
            *self._from_neighbours_pairs(plays),
            *self._from_dates(cards, plays),
            *self._from_gaps(cards),
            *self._from_text(cards),
            *self._of_card(cards),
        ]
        of_deck = np.tile(np.fromiter(self._of_deck(), np.float32), (len(cards), 1))
        return np.hstack([np.array(features, np.float32).T, of_deck])

    def _from_pairs(self, cards: Ids) -> Iterator[Numbers]:
        pulls = self._view.pulls.columns(self._pairs.positions(cards))
        total = pulls.sum(axis=0)
        yield total
        yield _log(total)
        yield pulls.max(axis=0, initial=0)
        yield pulls.min(axis=0, initial=0)
        yield np.maximum(pulls, 0).sum(axis=0)
        yield np.maximum(pulls - 0.012, 0).sum(axis=0)
        surprise = 1 - self._usual[self._own]
        yield surprise @ pulls
        yield surprise @ (pulls * np.abs(pulls))

    def _from_neighbours(self, plays: Numbers) -> Iterator[Numbers]:
        near = self._near
        for blend in (self._linear, self._cubic):
            yield (rebuilt := blend @ plays)
            yield _log(rebuilt)
        for sharpness in (2, 6, 16):
            yield _log(near.weights(sharpness) @ plays)
        yield near.closeness[plays.argmax(axis=0)] * plays.max(axis=0)
        kin = near.kinship**3 * self._memory.weight[near.decks]
        yield _log(kin @ plays / (kin.sum() + 1))

    def _from_neighbours_pairs(self, plays: Numbers) -> Iterator[Numbers]:
        """How each card goes with the deck's own, in decks of this kind."""
        weight = self._memory.weight[self._near.decks]
        own = self._near.plays[:, self._own] * weight[:, None]
        together, own_counts, counts = own.T @ plays, own.sum(axis=0)[:, None], weight @ plays
        yield (together / (own_counts + 3)).max(axis=0, initial=0)
        jaccard = together / (own_counts + counts - together + 3)
        yield jaccard.max(axis=0, initial=0)
        share = (counts + 0.1) / len(weight)
        lifts = np.log((together / share + 4) / (own_counts + 4))
        yield lifts.sum(axis=0) / max(len(lifts), 1)
        yield lifts.max(axis=0, initial=0)

    def _from_dates(self, cards: Ids, plays: Numbers) -> Iterator[Numbers]:
        """A deck is of its time, and its owner opened some sets and not others."""
        facts, near, own = self._facts, self._near, self._deck.cards
        released, own_released = facts.released[cards], np.sort(facts.released[own])
        yield np.clip(released - own_released.max(initial=0), -2, 1)
        yield np.log1p(len(own) - np.searchsorted(own_released, released))
        could_play = self._votes @ (self._memory.newest[near.decks, None] >= released)
        yield could_play
        yield _log(self._votes @ plays / (could_play + 0.02))

        dates = self._memory.date[near.decks]
        recent = near.weights(6) * np.exp((dates - dates.max()) / _RECENT_YEARS) + 1e-9
        yield _log(recent @ plays / recent.sum())

        have = np.bincount(facts.release[own], minlength=facts.release.max() + 1)
        usual = np.bincount(facts.release[near.cards], self._usual, minlength=len(have))
        yield np.log1p(have[facts.release[cards]])
        yield _log(usual[facts.release[cards]] - self._votes @ plays + 0.3)
        era = np.exp(-np.abs(released[:, None] - facts.released[self._common]))
        yield era @ self._surplus / np.sqrt(era @ self._expected + 1)

    def _from_gaps(self, cards: Ids) -> Iterator[Numbers]:
        """Whether the deck is short of the card's type, role or cost, beside its neighbours."""
        groups, make_up = self._facts.groups[cards], self._memory.make_up[self._near.decks]
        have, usual = self._facts.groups[self._deck.cards].sum(axis=0), self._votes @ make_up
        spread = np.sqrt(usual + 1)
        for gaps in ((have - usual) / spread, (have - self._linear @ make_up) / spread):
            yield from ((groups * gaps) @ _KINDS_OF_GROUP).T
        yield from np.log1p((groups * have) @ _KINDS_OF_GROUP).T

    def _from_text(self, cards: Ids) -> Iterator[Numbers]:
        text = self._facts.text_of(cards).T
        yield (self._facts.text_of(self._deck.commanders) @ text).max(axis=0, initial=0)
        likeness = self._facts.text_of(self._common) @ text
        likeness *= self._common[:, None] != cards
        yield likeness[self._own].max(axis=0, initial=0)
        yield likeness[self._own].sum(axis=0) / max(len(self._deck.cards), 1)
        yield self._surplus @ likeness
        close = np.square(np.square(np.maximum(likeness, 0)))
        yield _log(close[self._own].sum(axis=0) + 0.03)
        yield _log(self._expected @ close + 0.03)

    def _of_card(self, cards: Ids) -> Iterator[Numbers]:
        groups = self._facts.groups[cards].astype(np.float32)
        yield np.log1p(self._view.card_counts[cards])
        yield _log(self._shares[cards])
        yield groups[:, -len(COSTS) :] @ np.array(COSTS, np.float32)
        yield np.bitwise_count(self._facts.identity[cards]).astype(np.float32)
        yield from groups[:, : len(TYPES)].T

    def _of_deck(self) -> Iterator[float]:
        near, own = self._near, self._deck.cards
        size, lands = max(len(own), 1), self._facts.groups[own, TYPES.index("Land")].sum()
        yield np.log(size)
        yield lands
        yield size - lands
        yield self._deck.colours.bit_count()
        yield near.closeness[0]
        yield near.closeness[:20].mean()
        yield np.log1p((near.kinship == 1).sum())
        yield self._usual[self._own].sum() / size
        fame = _log(self._shares[self._common])
        yield fame[self._own].sum() / size
        yield float(self._surplus @ fame) / size


def _log(values: Numbers) -> Numbers:
    return np.asarray(np.log(np.maximum(values, 0) + 0.003))
