"""Deciding which cards a deck may add under the rules and the player's limits."""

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
"""The number of extra cards to consider under a bracket, which may rule some of the best out."""


@dataclass(frozen=True)
class Candidates:
    deck: Deck
    limits: Limits
    evidence: Evidence
    scores: Scores

    def __iter__(self) -> Iterator[Card]:
        """Yield the cards that may be added, likeliest first. Basic lands are left out."""
        return filter(self.allows, self.ranked())

    def ranked(self) -> Iterator[Card]:
        """Yield every card that has a chance, likeliest first, whether it may be added or not."""
        return map(self.evidence.catalog.cards.__getitem__, self.scores.ranked)

    def chance(self, card: Card) -> float:
        return float(self.scores.chances[card.card_id])

    def allows(self, card: Card) -> bool:
        """Return whether this card alone could be added.

        Two such cards may still exceed a limit.
        """
        limits = self.limits
        return (
            limits.can_get(card)
            and card not in limits.exclude
            and (limits.only is None or card in limits.only or card in limits.keep)
            and (card.is_basic or card not in self.deck.cards)
            and self.deck.allows(card)
            and not (card.is_banned(limits.format) or stays_outside(card))
            and not barred_effect(card, limits.bracket)
            and self._suits_companion(card)
            and not any(self._completes(combo, card) for combo in self._nearly_barred_combos)
            and not self._gives_useless_mana(card)
            and (card.is_basic or not self.breaks_combo(card))
        )

    def breaks_combo(self, card: Card) -> bool:
        """Return whether adding the card would stop one of the deck's combos from working.

        Some combos need a library without basic lands, for example. A basic land is tested as if
        many copies were added.
        """
        if not self._conditional_combos:
            return False
        copies = self.deck.cards.get(card, 0) + (DECK_SIZE if card.is_basic else 1)
        with_card = replace(self.deck, cards={**self.deck.cards, card: copies})
        return any(obstacle(combo, with_card) for combo in self._conditional_combos)

    def best(
        self, count: int, is_wanted: Callable[[Card], bool], beside: Sequence[Card] = ()
    ) -> list[Card]:
        """Return the likeliest wanted cards that can all be added along with `beside`."""
        spare = _SPARE_CARDS if self.limits.bracket else 0
        likeliest = islice(filter(is_wanted, self), count + spare)
        return list(self.within_bracket(likeliest, beside))[:count]

    def within_bracket(self, cards: Iterable[Card], beside: Sequence[Card] = ()) -> Iterator[Card]:
        """Yield each card that fits the bracket with the deck, `beside` and earlier cards."""
        cards = list(cards)
        conflicts = possible_conflicts(self.deck, [*cards, *beside], self.evidence, self.limits)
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

    def _completes(self, combo: Combo, card: Card) -> bool:
        return not obstacle(combo, replace(self.deck, cards={**self.deck.cards, card: 1}))

    @cached_property
    def _conditional_combos(self) -> list[Combo]:
        held = self.evidence.held_combos(self.deck)
        return [combo for combo in held if any(map(is_testable, combo.prerequisites))]

    @cached_property
    def _nearly_barred_combos(self) -> list[Combo]:
        """List the combos above the bracket that the deck would complete with one generic card.

        The deck has all of such a combo's named cards, and lacks only, say, any sacrifice outlet.
        """
        combos, bracket = self.evidence.combos, self.limits.bracket
        named = (
            combos.among([c.card_id for c in self.deck.cards], self.deck.commanders)
            if combos and bracket
            else []
        )
        return [c for c in named if c.is_barred(bracket) and c.templates and obstacle(c, self.deck)]

    def _suits_companion(self, card: Card) -> bool:
        if not (companion := self.deck.companion):
            return True
        return card != companion and bool(ways_to_comply(companion, card) & self._companion_way)

    @cached_property
    def _companion_way(self) -> int:
        """Return the bit for the way of meeting the companion's condition that the deck should
        follow.

        Some conditions can be met in several ways, such as by sharing any one card type. Of the
        ways that the deck still meets, this picks the one that allows the most likely cards.
        """
        companion = self.deck.companion
        assert companion
        # -1 has every bit set. A deck that already breaks the condition leaves every way open.
        ways = reduce(and_, (ways_to_comply(companion, card) for card in self.deck.cards), -1) or -1
        likely = np.argsort(-self.scores.chances)[:_LIKELY_CARDS].tolist()
        uses: Counter[int] = Counter()
        for card_id in likely:
            open_ways = ways & ways_to_comply(companion, self.evidence.catalog.cards[card_id])
            uses.update(1 << bit for bit in range(open_ways.bit_length()) if open_ways >> bit & 1)
        return max(uses, key=uses.__getitem__, default=ways)
