"""Reads which game events a card causes and which it gains from. A combo links the two."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.cards.text import patterns as p
from decklore.cards.text.normalise import plain_text

Ints = NDArray[np.int64]
Masks = NDArray[np.uint32]


class _GameEvent(NamedTuple):
    """A game event, as one pattern for cards that cause it and one for cards that gain from it."""

    causes: str
    uses: str


_AGAIN = r"(whenever[^,\n]*,|:).*"
_MUCH_MANA = p.any_of(p.ADDS_SEVERAL_MANA, p.ADDS_MANA_BY_COUNT)

_EVENTS = {
    "a permanent untaps": _GameEvent(
        rf"{p.UNTAPS}|untap (~|it|them|that)|\{{q\}}",
        rf"\{{t\}}[^:\n]*: .*({_MUCH_MANA}|create|copy|untap|damage to)"
        rf"|\{{t\}}.*{p.TAKES_EXTRA_TURN}"
        r"|tap an untapped|tapped for mana|you tap a …for mana|becomes? (un)?tapped",
    ),
    "spare mana": _GameEvent(
        rf"{_MUCH_MANA}|{_AGAIN}({p.MAKES_TREASURE}|untap …lands)|enters…untap …lands"
        f"|{p.MULTIPLIES_MANA}|{p.CHEAPENS_ABILITIES}",
        rf"\{{[0-9wubrgq]\}}[^:\n]*: .*(untap|{p.ADDS_COMBAT}|copy|exile…return"
        r"|return…(owner's hand|to the battlefield))|buyback",
    ),
    "a permanent enters again": _GameEvent(
        f"{p.FLICKERS}|{p.COPIES_PERMANENT}|return…(creature|permanent)s? you control to"
        "|return (target|enchanted) …card…to the battlefield",
        r"when ~ enters.*(untap|copy|exile…return|return…(graveyard|owner's hand)|exile …until)",
    ),
    "a token is made": _GameEvent(
        r"(whenever|:|at the beginning).*create…(creature token|token…copy)",
        f"whenever {p.CREATURE_ENTERS}"
        r"|sacrifice [a-z]+ (creature|artifact)[^:.\n]*:|tokens would be created|would create",
    ),
    "a permanent is sacrificed": _GameEvent(
        rf"{p.SACRIFICES_ANOTHER}(creature|artifact|permanent)[^:.\n]*:",
        r"persist|undying|dies, .*(return|create|untap|add )|cast ~ from your graveyard",
    ),
    "another combat": _GameEvent(
        p.ADDS_COMBAT,
        r"(attack|combat damage to a player|beginning of combat).*"
        r"(add |treasure|untap …lands|token…(copy|haste))",
    ),
    "a card is drawn": _GameEvent(
        f"{_AGAIN}({p.DRAWS_ONE}|{p.DRAWS_SEVERAL})|draws? (x|seven|cards equal|that many)",
        r"whenever (you|an opponent|a player) draws? a card|would draw a card while",
    ),
    "damage is dealt": _GameEvent(
        rf"{_AGAIN}deals? …damage|damage {p.TO_EACH_CREATURE}",
        r"whenever [^,\n]*(deals (noncombat )?damage|is dealt damage)|opponent loses life|lifelink",
    ),
    "life is gained": _GameEvent(
        rf"{_AGAIN}{p.GAINS_LIFE}|(have|gains?|has) lifelink", f"whenever {p.YOU_GAIN_LIFE}"
    ),
    "an opponent loses life": _GameEvent(
        rf"{_AGAIN}{p.DRAINS_LIFE}|loses? half",
        r"opponent (loses|would lose) life|life…lost this turn",
    ),
    "a counter is put": _GameEvent(
        rf"{_AGAIN}put …\+1/\+1 counter|proliferate|undying|enters with an additional",
        r"whenever…counters? (is|are) put|whenever you put…counter|remove …counters? from ~:"
        r"|persist|put a -1/-1 counter on ~:",
    ),
    "an opponent mills": _GameEvent(
        p.MILLS_OTHERS,
        r"put into an opponent's graveyard|would mill|put into their graveyard|(is|are) milled",
    ),
    "the library empties": _GameEvent(
        r"(exile|reveal)…(top of your library until|all cards from your library)|exile your library"
        r"|repeat this process|draws? cards equal to…library",
        r"library…you win the game",
    ),
    "a spell is copied": _GameEvent(p.COPIES_SPELL, r"cast or copy|copy target …spell"),
    "another turn": _GameEvent(
        p.TAKES_EXTRA_TURN,
        r"(whenever|:|enters|at the beginning).*(return|cast|copy|exile) …(instant|sorcery)"
        r"…(graveyard|hand)",
    ),
    "a land enters": _GameEvent(
        rf"{p.PUTS_OUT_LAND}|{p.PLAYS_EXTRA_LANDS}|return …\bland…hand|play lands from",
        rf"whenever [^,\n]*{p.LAND_ENTERS}",
    ),
    "a card is discarded": _GameEvent(
        rf"{_AGAIN}discards? |discard (a|your) (card|hand)[^:\n]*:|each player discards",
        r"whenever (you|an opponent) discards?",
    ),
}


class Mechanics(NamedTuple):
    """The events that each card causes and uses. A card has one mask, with a bit for each event."""

    causes: Masks
    uses: Masks

    @classmethod
    def of(cls, cards: pl.DataFrame) -> "Mechanics":
        text = plain_text(cards)
        causes, uses = zip(*_EVENTS.values(), strict=True)
        return cls(_matches(text, causes), _matches(text, uses))

    def feeds(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Return whether card a causes an event that card b uses."""
        return np.asarray(self.causes[a] & self.uses[b] != 0)

    def are_mirrors(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Return whether each card uses an event that only the other causes.

        Such cards have similar wording, but one cannot stand in for the other.
        """
        only_a, only_b = self.causes[a] & ~self.causes[b], self.causes[b] & ~self.causes[a]
        return np.asarray((only_a & self.uses[b] != 0) & (only_b & self.uses[a] != 0))


def _matches(text: pl.Series, patterns: tuple[str, ...]) -> Masks:
    masks = np.zeros(len(text), np.uint32)
    for bit, pattern in enumerate(patterns):
        masks[text.str.contains(p.polars_pattern(pattern)).to_numpy()] |= 1 << bit
    return masks
