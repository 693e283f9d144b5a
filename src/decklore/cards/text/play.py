"""What a card does in a game without an opponent: its costs, triggers and mana abilities."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from decklore.cards.mana.lands import Condition
from decklore.cards.text.effects import (
    SELF,
    AddMana,
    Amount,
    BecomeMonarch,
    Draw,
    Effect,
    ExtraLands,
    MakeSources,
    MakeTokens,
    Move,
    Untap,
)

_LAND_WORDS = re.compile(r"land|forest|plains|island|swamp|mountain|gate|permanent")

Event = Literal[
    "resolves",
    "turn",
    "chapter",
    "enters",
    "cast",
    "second spell",
    "activated",
    "once",
    "from hand",
]


class Ability(NamedTuple):
    event: Event
    """`turn` is once in each later turn. `once` is a mana ability that uses its card up."""
    effects: tuple[Effect, ...]
    kind: str = ""
    """What must enter or be cast. For `turn`, the ability triggers for each attacker of it."""
    mana_cost: tuple[int, ...] = ()
    sacrifices: tuple[Move, ...] = ()
    """The cards that it costs."""
    condition: Condition | None = None
    taps: bool = False
    is_once_a_turn: bool = False
    chapter: int = 0
    """How many turns after the card enters."""
    counters: int = 0
    """The counters that it costs."""
    is_loyalty: bool = False
    only_for: str | None = None
    """The kind of spell that the mana of a `once` ability is restricted to."""

    @property
    def is_static(self) -> bool:
        return all(isinstance(effect, ExtraLands) for effect in self.effects)


class Source(NamedTuple):
    """One way in which a permanent makes mana in every turn."""

    makes: AddMana
    mana_cost: tuple[int, ...] = ()
    condition: Condition | None = None
    only_for: str | None = None
    """The kind of spell that its mana is restricted to; empty if it pays for no spell."""
    mirrors: bool = False
    """It makes only the types of mana that the player can make without it."""


class Discount(NamedTuple):
    kind: str
    amount: Amount
    symbols: tuple[int, ...] = ()
    """The coloured symbols that it removes from a cost."""


@dataclass
class Play:
    """What one card does. A permanent uses only one of its `sources` in a turn."""

    extra_mana: int = 0
    """The generic mana paid for X, a kicker or an equip cost."""
    sacrifices: list[Move] = field(default_factory=list)
    """The cards that casting it costs."""
    target: Condition | None = None
    """What an Aura needs in play before it can be cast."""
    sources: list[Source] = field(default_factory=list)
    is_delayed: bool = False
    """Its mana and its tap abilities wait for the next turn."""
    abilities: list[Ability] = field(default_factory=list)
    discounts: list[Discount] = field(default_factory=list)
    land_colours: int = 0
    """The mask of the mana that it lets every land make."""

    @property
    def effects(self) -> list[Effect]:
        return [effect for ability in self.abilities for effect in ability.effects]

    @property
    def ramps(self) -> bool:
        cheapens = any(discount.kind != SELF for discount in self.discounts)
        return bool(self.sources) or cheapens or any(map(is_ramp, self.effects))

    @property
    def draws(self) -> bool:
        return any(map(_is_draw, self.effects))

    @property
    def tutors(self) -> bool:
        return any(isinstance(one, Move) and one.source == "library" for one in self.effects)


def is_ramp(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.to == "battlefield" and bool(_LAND_WORDS.search(effect.kind))
    return isinstance(effect, AddMana | MakeTokens | MakeSources | ExtraLands | Untap)


def _is_draw(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.to == "hand" and effect.source != "battlefield"
    return isinstance(effect, BecomeMonarch) or (isinstance(effect, Draw) and effect.to == "hand")
