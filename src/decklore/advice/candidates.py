"""The cards that could join a deck."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import islice
from operator import and_

import numpy as np

from decklore.advice.choose.conflicts import possible_conflicts
from decklore.advice.context import Evidence
from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.mana.production import mana_abilities
from decklore.decks.brackets import barred_effect
from decklore.decks.combos import Combo, obstacle
from decklore.decks.companions import ways_to_comply
from decklore.decks.prerequisites import is_testable
from decklore.decks.rules import Deck, stays_outside
from decklore.measures.recommend import Scores

_LIKELY_CARDS = 300
_SPARE_CARDS = 60
"""To stand in for those that a bracket keeps out."""


@dataclass(frozen=True)
class Candidates:
    deck: Deck
    limits: Limits
    evidence: Evidence
    scores: Scores

    def __iter__(self) -> Iterator[Card]:
        """All but basic lands, likeliest first."""
        chances = self.scores.chances
        ids = np.flatnonzero(chances > 0)
        ranked = ids[np.argsort(-chances[ids], kind="stable")].tolist()
        return filter(self.allows, map(self.evidence.catalog.cards.__getitem__, ranked))

    def chance(self, card: Card) -> float:
        return float(self.scores.chances[card.card_id])

    def allows(self, card: Card) -> bool:
        """Whether it could be added by itself. Two cards together may still pass a limit."""
        limits = self.limits
        return (
            limits.can_get(card)
            and card not in limits.exclude
            and (card.is_basic or card not in self.deck.cards)
            and self.deck.allows(card)
            and not (card.is_banned(limits.format) or stays_outside(card))
            and not barred_effect(card, limits.bracket)
            and self._suits_companion(card)
            and not any(self._starts(combo, card) for combo in self._dormant_combos)
            and not self._gives_useless_mana(card)
            and (card.is_basic or not self.breaks_combo(card))
        )

    def breaks_combo(self, card: Card) -> bool:
        """Some combos need a library without basic lands, say. A basic land may come many times."""
        if not self._picky_combos:
            return False
        copies = self.deck.cards.get(card, 0) + (DECK_SIZE if card.is_basic else 1)
        with_card = replace(self.deck, cards={**self.deck.cards, card: copies})
        return any(obstacle(combo, with_card) for combo in self._picky_combos)

    def best(
        self, count: int, is_wanted: Callable[[Card], bool], beside: Sequence[Card] = ()
    ) -> list[Card]:
        """The likeliest of a kind that can all join the deck, with `beside`."""
        likeliest = islice(
            filter(is_wanted, self), count + _SPARE_CARDS * bool(self.limits.bracket)
        )
        return list(self.within_bracket(likeliest, beside))[:count]

    def within_bracket(self, cards: Iterable[Card], beside: Sequence[Card] = ()) -> Iterator[Card]:
        """Each of the cards in turn that can join the deck, with `beside` and those before it."""
        cards = list(cards)
        conflicts = possible_conflicts(
            self.deck, [*cards, *beside], self.evidence, self.limits.bracket
        )
        taken = {*self.deck.with_companion, *beside}
        for card in cards:
            if all(
                len(one.cards & taken - {card}) < one.most for one in conflicts if card in one.cards
            ):
                taken.add(card)
                yield card

    def _gives_useless_mana(self, card: Card) -> bool:
        if not card.produces:
            return False
        abilities = mana_abilities(card) if self.deck.identity == "C" else ()
        if abilities and all(ability.own_colours for ability in abilities):
            return True
        # A fetch land has no colour identity, but may find only lands of other colours.
        return card.is_land and {*self.deck.identity, "C"}.isdisjoint(card.produces)

    def _starts(self, combo: Combo, card: Card) -> bool:
        return not obstacle(combo, replace(self.deck, cards={**self.deck.cards, card: 1}))

    @cached_property
    def _picky_combos(self) -> list[Combo]:
        held = self.evidence.held_combos(self.deck)
        return [combo for combo in held if any(map(is_testable, combo.prerequisites))]

    @cached_property
    def _dormant_combos(self) -> list[Combo]:
        """Barred combos of which the deck has every named card, and lacks one of some kind."""
        combos, bracket = self.evidence.combos, self.limits.bracket
        named = combos.among([c.card_id for c in self.deck.cards]) if combos and bracket else []
        return [c for c in named if c.is_barred(bracket) and c.templates and obstacle(c, self.deck)]

    def _suits_companion(self, card: Card) -> bool:
        if not (companion := self.deck.companion):
            return True
        return card != companion and bool(ways_to_comply(companion, card) & self._companion_way)

    @cached_property
    def _companion_way(self) -> int:
        """One way to meet the condition, as a bit: of those still open, the one with most cards."""
        companion = self.deck.companion
        assert companion
        ways = reduce(and_, (ways_to_comply(companion, card) for card in self.deck.cards), -1) or -1
        likely = np.argsort(-self.scores.chances)[:_LIKELY_CARDS].tolist()
        uses = Counter(
            1 << bit
            for card in map(self.evidence.catalog.cards.__getitem__, likely)
            for open_ways in [ways & ways_to_comply(companion, card)]
            for bit in range(open_ways.bit_length())
            if open_ways >> bit & 1
        )
        return max(uses, key=uses.__getitem__, default=ways)
