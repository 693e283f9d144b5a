"""The cards that could join a deck, best first."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from math import inf
from operator import and_

import numpy as np

from decklore.cards.card import Card
from decklore.colours import IDENTITIES, MASKS
from decklore.decks.brackets import GAME_CHANGERS_ALLOWED, barred_effect, check_bracket
from decklore.decks.commanders import commander_mask
from decklore.decks.companions import ways_to_comply
from decklore.decks.rules import Deck, stays_outside
from decklore.measures.recommend import Recommender

_FULL_CARDS = 20
_MOST_PRIOR_WEIGHT = 0.25


class Candidates:
    """The recommender's view of one deck, held to what its player may and can add."""

    def __init__(
        self,
        cards: Sequence[Card],
        model: Recommender,
        usual_chances: Mapping[int, float],
        game_changers: Sequence[int],
        format: str,
        deck: Deck,
        owned: Collection[Card] | None = None,
        bracket: int | None = None,
    ) -> None:
        check_bracket(bracket)
        self.format, self.deck, self.bracket = format, deck, bracket
        self._cards, self._game_changers = cards, game_changers
        self._model, self._owned = model, owned
        self.others = [card for card in deck.cards if card not in deck.commanders]
        """The deck without its commanders."""
        self._mask = MASKS[deck.identity] if deck.commanders else commander_mask(self.others)
        leaders, others = ([c.card_id for c in part] for part in (deck.commanders, self.others))
        # The model knows only printed colours, so a chosen one has to come from the cards.
        printed = self._mask == commander_mask(deck.commanders)
        self._ids = (leaders, others) if printed else ([], others + leaders)
        self._scores = model.scores(*self._ids)
        if len(others) < _FULL_CARDS:
            self._shrink(usual_chances, _MOST_PRIOR_WEIGHT * (1 - len(others) / _FULL_CARDS))

    def __iter__(self) -> Iterator[Card]:
        return filter(self.allows, map(self._cards.__getitem__, self._ranked))

    def score(self, card: Card) -> float:
        return max(0.0, float(self._scores[card.card_id]))

    def keep_scores(self) -> dict[Card, float]:
        """The score of each of `others` as if it were left out; 0 where there is no evidence."""
        scores = np.nan_to_num(self._model.keep_scores(*self._ids), neginf=0)
        return dict(zip(self.others, scores.tolist(), strict=False))

    def reasons(self, cards: list[Card], limit: int) -> list[list[Card]]:
        """For each card, those in the deck that call for it, strongest first."""
        found = self._model.reasons(*self._ids, [card.card_id for card in cards], limit)
        return [[self._cards[card_id] for card_id in ids] for ids in found]

    def allows(self, card: Card) -> bool:
        return self._fits(card) and (not card.is_game_changer or self._has_room_for(card))

    def _shrink(self, usual: Mapping[int, float], weight: float) -> None:
        """Towards inclusion: with few cards to go on, the model would copy a deck or two."""
        ids, chances = list(usual), np.array(list(usual.values()))
        self._scores[ids] = self._scores[ids].clip(0) ** (1 - weight) * chances**weight

    @cached_property
    def _ranked(self) -> list[int]:
        ids = np.flatnonzero(self._scores > 0)
        if self._owned is not None:
            ids = ids[np.isin(ids, [card.card_id for card in self._owned])]
        ranked: list[int] = ids[np.argsort(-self._scores[ids], kind="stable")].tolist()
        return ranked

    def _fits(self, card: Card) -> bool:
        return (
            (self._owned is None or card in self._owned)
            and card not in self.deck.cards
            and not MASKS[card.identity] & ~self._mask
            and not (card.is_basic or card.is_banned(self.format) or stays_outside(card))
            and not barred_effect(card, self.bracket)
            and self._suits_companion(card)
            # A fetch land has no colour identity, but may find only lands of other colours.
            and (not card.is_land or not card.produces or bool(self.useful_mana(card)))
        )

    def useful_mana(self, card: Card) -> set[str]:
        return set(card.produces) & {*IDENTITIES[self._mask], "C"}

    def _suits_companion(self, card: Card) -> bool:
        if not (companion := self.deck.companion):
            return True
        return card != companion and bool(ways_to_comply(companion, card) & self._companion_ways)

    @cached_property
    def _companion_ways(self) -> int:
        assert self.deck.companion
        ways = (ways_to_comply(self.deck.companion, card) for card in self.deck.cards)
        return reduce(and_, ways, -1) or -1

    def _has_room_for(self, game_changer: Card) -> bool:
        return self._game_changer_room == inf or game_changer in self._best_game_changers

    @cached_property
    def _game_changer_room(self) -> float:
        held = sum(card.is_game_changer for card in self.deck.cards)
        return GAME_CHANGERS_ALLOWED[self.bracket or 5] - held

    @cached_property
    def _best_game_changers(self) -> list[Card]:
        """Only as many as there is room for, so that taking all the advice keeps the bracket."""
        fitting = filter(self._fits, map(self._cards.__getitem__, self._game_changers))
        return sorted(fitting, key=self.score, reverse=True)[: max(0, int(self._game_changer_room))]
