"""The cards that a deck must lose, and those that it would miss least."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

from decklore.advice.candidates import Candidates
from decklore.advice.evidence import ENOUGH_DECKS, Evidence
from decklore.cards.card import Card, without_reminders
from decklore.decks.brackets import GAME_CHANGERS_ALLOWED, barred_effect
from decklore.decks.rules import DECK_SIZE, copy_limit, find_problems

_THEME_CARDS = 8
_KIND_CARDS = 3
_LEAST_SPELLS = 50
_CLEARLY_BETTER = 2
_STAPLE_SHARE = 0.1


class Cuts:
    def __init__(self, candidates: Candidates, evidence: Evidence) -> None:
        self._candidates, self._evidence, self._deck = candidates, evidence, candidates.deck
        self.scores = candidates.keep_scores()
        self._weakest_first = sorted(
            self.scores,
            key=lambda card: (self.scores[card], evidence.shares.get(card.name, 0.0), card.name),
        )
        self.required = self._required()
        """Why each card has to go."""
        self.unjudged = [
            card for card in self._weakest_first if self._is_new(card) and card not in self.required
        ]
        self._alike = Counter(
            pair.card for pair in evidence.substitutes if pair.other in self._deck.cards
        )
        themes = self._themes()
        self.expendable = [
            card
            for card in self._weakest_first
            if card not in self.required
            and card not in self.unjudged
            and copy_limit(card) == 1
            and card not in evidence.paired
            and not any(_has_theme(card, theme) for theme in themes)
        ]
        """Those that nothing speaks for but their score, weakest first."""

    def weakest(self, add_scores: Sequence[float]) -> list[Card]:
        """Spells clearly worse than the adds that they make room for, one for each.

        No role falls below its usual range. An unfinished deck has room already.
        """
        spells = sum(copies for card, copies in self._deck.cards.items() if not card.is_land)
        if self._deck.size < DECK_SIZE and spells < _LEAST_SPELLS:
            return []
        spare = self._evidence.role_counts()
        spare.subtract({norm.role: norm.low for norm in self._evidence.norms})
        spare.subtract(role for card in self.required for role in self._evidence.roles(card))
        # Room for what the deck is over by, then for the adds; the required cuts make some.
        bars = [inf] * max(0, self._deck.size - DECK_SIZE)
        bars += [score / _CLEARLY_BETTER for score in add_scores[len(bars) :]]
        del bars[: len(self.required)]
        cuts: list[Card] = []
        for card in self.expendable:
            if len(cuts) == len(bars) or self.scores[card] >= bars[len(cuts)]:
                break
            roles = self._evidence.roles(card)
            if not self._has_a_place(card) and all(spare[role] > 0 for role in roles):
                spare.subtract(roles)
                cuts.append(card)
        return cuts

    def _has_a_place(self, card: Card) -> bool:
        """It is mana, a staple, or one of a kind that the player collects. It may be swapped."""
        return (
            has_land_face(card)
            or self._evidence.shares.get(card.name, 0.0) >= _STAPLE_SHARE
            or (self._alike[card] >= _KIND_CARDS and not self._evidence.roles(card))
        )

    def _required(self) -> dict[Card, str]:
        required = {
            problem.card: problem.detail
            for problem in find_problems(self._deck, self._candidates.format)
            if problem.card in self.scores and not problem.excused
        }
        return dict(self._beyond_bracket(required)) | required

    def _beyond_bracket(self, illegal: dict[Card, str]) -> Iterator[tuple[Card, str]]:
        bracket = self._candidates.bracket
        if bracket is None:
            return
        changers = []
        for card in self._weakest_first:
            if effect := barred_effect(card, bracket):
                yield card, f"Bracket {bracket} allows no {effect}."
            elif card.is_game_changer and card not in illegal:
                changers.append(card)
        allowed = GAME_CHANGERS_ALLOWED[bracket]
        excess = len(changers) + sum(c.is_game_changer for c in self._deck.commanders) - allowed
        changers.sort(key=lambda card: card in self._evidence.paired)
        for card in changers[: int(max(0, excess))]:
            yield card, f"A Game Changer: bracket {bracket} allows {allowed or 'none'}."

    def _is_new(self, card: Card) -> bool:
        """Most of the corpus is older than the card, so its absence says nothing."""
        median, decks = self._evidence.median_date, self._evidence.decks.get(card.name, 0)
        return bool(median and card.released and card.released > median and decks < ENOUGH_DECKS)

    def _themes(self) -> list[str]:
        """Types and keywords that the commander names and the deck is full of.

        They matter where the corpus has too few decks to know what the commander is about.
        """
        if self._evidence.basis.commander_decks >= ENOUGH_DECKS:
            return []
        counts = Counter(word for card in self.scores for word in {*card.subtypes, *card.keywords})
        return [
            word
            for word, count in counts.items()
            if count >= _THEME_CARDS
            and any(_mentions(card, word) for card in self._deck.commanders)
        ]


def has_land_face(card: Card) -> bool:
    return card.is_land or (card.layout == "modal_dfc" and "Land" in card.type_line)


def _has_theme(card: Card, theme: str) -> bool:
    return theme in card.subtypes or theme in card.keywords or _mentions(card, theme)


def _mentions(card: Card, word: str) -> bool:
    # The plural of Elf is Elves.
    stem = re.escape(word.removesuffix("f"))
    return bool(re.search(rf"\b{stem}(f|ves|e?s)?\b", without_reminders(card.rules_text), re.I))
