"""Choosing the themes that a brew or a plan follows, and favouring their cards."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

from decklore.advice.aims.tilt import Tilt
from decklore.advice.choose.goal import Quota
from decklore.advice.context import Themes
from decklore.cards.card import Card
from decklore.decks.rules import Deck


@dataclass(frozen=True)
class ThemeAimSettings:
    fewest_cards: int = 18
    """The number of spells of a theme that was asked for, which a deck should have."""
    least_weight: float = 0.1
    """A spell counts towards that number if it has this weight in the theme."""
    penalty: float = 0.8
    """The penalty for each spell by which a deck falls short of `fewest_cards`."""
    most_cards: int = 32
    """A new deck should have no more than this of a theme that is not its commander's usual."""
    fewest_own_cards: int = 15
    """With no theme asked for, a new deck should have this many spells of its first theme."""
    soft_penalty: float = 0.3
    """The penalty for each card by which a deck misses `most_cards` or `fewest_own_cards`."""
    boost: float = 0.15
    """In a theme that was asked for, the top card's chance rises by this part of the way to 1."""
    own_odds: float = 0.4
    """A card's odds are multiplied by 1 + this · √(its weight in a followed theme)."""
    rival_odds: float = 6
    """A card's odds are divided by up to 1 + this · √(its weight in a theme not followed)."""
    second_share: float = 0.25
    """A brew follows its commander's second theme too, if that has this share."""


SETTINGS = ThemeAimSettings()


@dataclass(frozen=True)
class ThemeAim:
    themes: Themes
    followed: Sequence[str]
    asked: str | None
    """The theme that the player asked for, which is then the only one followed."""

    @classmethod
    def for_plan(cls, deck: Deck, themes: Themes, asked: str | None) -> "ThemeAim":
        return cls(themes, [asked] if asked else list(themes.of_deck(deck)), asked)

    @classmethod
    def for_brew(cls, start: Deck, themes: Themes, asked: str | None) -> "ThemeAim":
        """Follow the theme asked for, or else one or two of the given cards' or the commander's."""
        if asked:
            return cls(themes, [asked], asked)
        return cls(themes, _main_themes(themes.of_deck(start) or themes.of_commander), None)

    @cached_property
    def spells(self) -> frozenset[Card]:
        """The spells that count as the asked theme's, in any colours."""
        return self._spells_of(self.asked) if self.asked else frozenset()

    def plan_quotas(self) -> list[Quota]:
        includes = self.spells.__contains__
        quota = Quota("theme", includes, SETTINGS.fewest_cards, SETTINGS.penalty)
        return [quota] if self.asked else []

    def brew_quotas(self) -> list[Quota]:
        """Ask for enough of the first theme, but leave room for what suits the commander."""
        if not self.followed:
            return []
        includes = self._spells_of(self.followed[0]).__contains__
        if not self.asked:
            return [Quota("theme", includes, SETTINGS.fewest_own_cards, SETTINGS.soft_penalty)]
        if self.asked in _main_themes(self.themes.of_commander):
            return self.plan_quotas()
        room = Quota("room for the rest", includes, 0, SETTINGS.soft_penalty, SETTINGS.most_cards)
        return [*self.plan_quotas(), room]

    def tilt(self) -> Tilt:
        """Favour the followed themes' cards over those of the commander's other themes."""
        if not self.followed:
            return Tilt()
        own = self._strengths(self.followed)
        rivals = self._strengths({*self.themes.of_commander} - {*self.followed})

        def odds(card: Card) -> float:
            mine = own.get(card, 0)
            # Any deck needs lands, ramp, draw and removal, so they suffer half as much.
            rival = max(0, rivals.get(card, 0) - 2 * mine) / (2 if card.roles else 1)
            return (1 + SETTINGS.own_odds * mine) / (1 + SETTINGS.rival_odds * rival)

        boosts = {card: SETTINGS.boost * own[card] for card in self.spells}
        return Tilt(odds, boosts)

    def realised(self, deck: Deck) -> list[str]:
        """Name the followed themes that a finished deck shows, or else those that it shows instead.

        Limits can rule out a commander's theme, as a low bracket does for one of combos.
        """
        if self.asked:
            return [self.asked]
        shown = self.themes.of_deck(deck)
        return [name for name in self.followed if name in shown] or _main_themes(shown)

    def _spells_of(self, theme: str) -> frozenset[Card]:
        weights = self.themes.weights(theme).items()
        return frozenset(
            card for card, weight in weights if weight >= SETTINGS.least_weight and not card.is_land
        )

    def _strengths(self, themes: Collection[str]) -> dict[Card, float]:
        """Map each card to the root of its highest weight in any of the themes."""
        strengths: dict[Card, float] = {}
        for theme in themes:
            for card, weight in self.themes.weights(theme).items():
                strengths[card] = max(strengths.get(card, 0), sqrt(weight))
        return strengths


def _main_themes(shares: Mapping[str, float]) -> list[str]:
    """Name the first theme, and the second if it is a large one."""
    names = list(shares)
    return names[:1] + [name for name in names[1:2] if shares[name] >= SETTINGS.second_share]
