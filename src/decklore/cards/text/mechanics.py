"""What a card's rules make happen, and what they gain from: the two ends of a combo."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.cards.text.normalise import plain_text

Ints = NDArray[np.int64]
Masks = NDArray[np.uint32]


class _Event(NamedTuple):
    """Patterns for the text that causes it and the text that uses it. `…` stays in a sentence."""

    causes: str
    uses: str


_AGAIN = r"(whenever[^,\n]*,|:).*"
_MUCH_MANA = r"add (\{.\}\{|x |two|three|an amount|that much)|add …for each|for each…add"
_FLICKER = r"exile…(then |\. )return…to the battlefield"

_EVENTS = {
    "a permanent untaps": _Event(
        r"untap (~|it|them|that|target|another|all|each|enchanted|equipped|up to|two|x)|\{q\}",
        rf"\{{t\}}[^:\n]*: .*({_MUCH_MANA}|create|copy|untap|extra turn|damage to)"
        r"|tap an untapped|tapped for mana|you tap a …for mana|becomes? (un)?tapped",
    ),
    "spare mana": _Event(
        rf"{_MUCH_MANA}|{_AGAIN}(create…treasure|untap …lands)|enters…untap …lands"
        r"|as much of that mana|abilities…cost…less",
        r"\{[0-9wubrgq]\}[^:\n]*: .*(untap|additional combat|copy|exile…return"
        r"|return…(owner's hand|to the battlefield))|buyback",
    ),
    "a permanent enters again": _Event(
        rf"{_FLICKER}|token…cop(y|ies) of|enter…as a copy|return…(creature|permanent)s? you control"
        r" to|return (target|enchanted) …card…to the battlefield",
        r"when ~ enters.*(untap|copy|exile…return|return…(graveyard|owner's hand)|exile …until)",
    ),
    "a token is made": _Event(
        r"(whenever|:|at the beginning).*create…(creature token|token…copy)",
        r"whenever (a|another|one or more) [^,\n]*(creature|token)[^,\n]* enters?"
        r"|sacrifice [a-z]+ (creature|artifact)[^:.\n]*:|tokens would be created|would create",
    ),
    "a permanent is sacrificed": _Event(
        r"sacrifice (a|an|another) (creature|artifact|permanent)[^:.\n]*:",
        r"persist|undying|dies, .*(return|create|untap|add )|cast ~ from your graveyard",
    ),
    "another combat": _Event(
        r"additional combat",
        r"(attack|combat damage to a player|beginning of combat).*"
        r"(add |treasure|untap …lands|token…(copy|haste))",
    ),
    "a card is drawn": _Event(
        rf"{_AGAIN}draws? (a|that many) card|draws? (x|seven|cards equal|that many)",
        r"whenever (you|an opponent|a player) draws? a card|would draw a card while",
    ),
    "damage is dealt": _Event(
        rf"{_AGAIN}deals? …damage|damage to each creature",
        r"whenever [^,\n]*(deals (noncombat )?damage|is dealt damage)|opponent loses life|lifelink",
    ),
    "life is gained": _Event(
        rf"{_AGAIN}you gain …life|(have|gains?|has) lifelink", r"whenever you gain life"
    ),
    "an opponent loses life": _Event(
        rf"{_AGAIN}(opponent|player) loses …life|loses? half",
        r"opponent (loses|would lose) life|life…lost this turn",
    ),
    "a counter is put": _Event(
        rf"{_AGAIN}put …\+1/\+1 counter|proliferate|undying|enters with an additional",
        r"whenever…counters? (is|are) put|whenever you put…counter|remove …counters? from ~:"
        r"|persist|put a -1/-1 counter on ~:",
    ),
    "an opponent mills": _Event(
        r"(player|opponent) mills",
        r"put into an opponent's graveyard|would mill|put into their graveyard|(is|are) milled",
    ),
    "the library empties": _Event(
        r"(exile|reveal)…(top of your library until|all cards from your library)|exile your library"
        r"|repeat this process|draws? cards equal to…library",
        r"library…you win the game",
    ),
    "a spell is copied": _Event(
        r"copy (target|that|the next|it|~)", r"cast or copy|copy target …spell"
    ),
    "another turn": _Event(
        r"extra turn",
        r"(whenever|:|enters|at the beginning).*(return|cast|copy|exile) …(instant|sorcery)"
        r"…(graveyard|hand)",
    ),
    "a land enters": _Event(
        r"put …land card…onto the battlefield|return …land…(hand|battlefield)|play lands from"
        r"|additional land",
        r"whenever a land…enters",
    ),
    "a card is discarded": _Event(
        rf"{_AGAIN}discards? |discard (a|your) (card|hand)[^:\n]*:|each player discards",
        r"whenever (you|an opponent) discards?",
    ),
}


class Mechanics(NamedTuple):
    """For each card, a bit for each event."""

    causes: Masks
    uses: Masks

    @classmethod
    def of(cls, cards: pl.DataFrame) -> "Mechanics":
        text = plain_text(cards)
        causes, uses = zip(*_EVENTS.values(), strict=True)
        return cls(_matches(text, causes), _matches(text, uses))

    def feeds(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Whether card a causes an event that card b uses."""
        return np.asarray(self.causes[a] & self.uses[b] != 0)

    def are_mirrors(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        """Whether each uses what only the other causes: alike in words, but not in job."""
        only_a, only_b = self.causes[a] & ~self.causes[b], self.causes[b] & ~self.causes[a]
        return np.asarray((only_a & self.uses[b] != 0) & (only_b & self.uses[a] != 0))


def _matches(text: pl.Series, patterns: tuple[str, ...]) -> Masks:
    masks = np.zeros(len(text), np.uint32)
    for bit, pattern in enumerate(patterns):
        masks[text.str.contains(pattern.replace("…", r"[^.\n]*")).to_numpy()] |= 1 << bit
    return masks
