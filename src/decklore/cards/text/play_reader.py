"""Reads how a card plays in a game without an opponent: its costs, triggers and mana abilities.

Creatures are taken to attack unblocked. An ability that needs an opponent's action, a death or
counters from another card is left out.
"""

import re
from functools import cache

from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA
from decklore.cards.mana.lands import Condition
from decklore.cards.text.effects import (
    NUMBER,
    AddCounters,
    AddMana,
    Draw,
    Effect,
    MakeTokens,
    Move,
    number,
)
from decklore.cards.text.normalise import front_lines, normal_faces
from decklore.cards.text.play import Ability, Play
from decklore.cards.text.play_abilities import (
    LABEL,
    MANA_COST,
    ability_effects,
    card_cost,
    read_ability,
)
from decklore.cards.text.play_statics import read_static
from decklore.cards.text.rewording import reworded, with_tally

_UNPAYABLE = Move("hand", "unreadable", "exile")
"""It stands for an additional cost that is not read, and names a kind that no card is of."""
_X = 2
"""The value chosen for X, except in the cost of a mana rock, where it is 1."""


@cache
def read_play(card: Card) -> Play:
    """Read the front face of a card that is cast. `cards/mana/` reads the mana of lands."""
    if not card.mana_cost and not card.is_land:
        return Play()
    text = reworded(card, "\n".join(front_lines(card)).replace("\n•", " •"))
    if card.is_permanent and not card.is_land and (tallied := with_tally(text)):
        play = _read_text(card, tallied)
        # Counters that nothing here can add would make a card look modelled when it is not.
        if any(isinstance(one, AddCounters) for one in play.effects) and (play.ramps or play.draws):
            return play
    return _read_text(card, text)


def _read_text(card: Card, text: str) -> Play:
    play = Play(is_delayed="Creature" in card.types and "Haste" not in card.keywords)
    play.is_delayed |= "~ enters tapped." in text
    for line in _with_x_chosen(card, text, play).splitlines():
        if re.fullmatch(rf"{MANA_COST}: level 2|(level|station) \d.*|station", line):
            break
        line = LABEL.sub("", line) if not line.startswith("choose") else line
        if equip := re.fullmatch(r"equip \{(\d)\}", line):
            is_worn = play.sources or any(one.event == "turn" for one in play.abilities)
            play.extra_mana += int(equip[1]) if is_worn else 0
        if not (read_static(line, play) or _read_cost(line, play)):
            read_ability(card, line, text, play)
    if not card.is_land:
        _read_land_on_the_back(card, text, play)
        play.abilities = [
            _with_own_mana_lost(ability, play)
            for ability in play.abilities
            if ability.sacrifices
            or play.sacrifices
            or not any(map(_measures_a_loss, ability.effects))
        ]
    if (aura := re.search(r"^enchant ([a-z ]*creature)", text, re.MULTILINE)) and (
        play.abilities or play.sources
    ):
        play.target = Condition(aura[1])
    return Play(sacrifices=[_UNPAYABLE]) if _UNPAYABLE in play.sacrifices else play


def _read_land_on_the_back(card: Card, text: str, play: Play) -> None:
    """Read the mana of a card that turns into a land once the player has enough creatures."""
    found = re.search(
        rf"(?:end step, if you control|you attack with) ({NUMBER}) or more (creatures|artifacts), "
        r"transform ~\.",
        text,
    )
    type_line, back = normal_faces(card)[-1]
    if found and "Land" in type_line:
        land = Play()
        for line in back.splitlines():
            read_ability(card, line, back, land)
        condition = Condition(found[2], number(found[1]))
        play.sources += [source._replace(condition=condition) for source in land.sources]
        play.is_delayed = True


def _with_own_mana_lost(ability: Ability, play: Play) -> Ability:
    """A permanent's mana is in the pool already, so tapping it for something else costs that."""
    if ability.event != "activated" or not ability.taps:
        return ability
    made = max((len(one.makes.mana) - len(one.mana_cost) for one in play.sources), default=0)
    return ability._replace(mana_cost=ability.mana_cost + (ANY_MANA,) * made)


def _measures_a_loss(effect: Effect) -> bool:
    return isinstance(effect, AddMana | MakeTokens | Draw) and effect.amount.measure.startswith(
        "lost"
    )


def _with_x_chosen(card: Card, text: str, play: Play) -> str:
    """Choose X and the number of kicks, and write the text as if they were printed."""
    symbols = card.mana_cost.partition(" // ")[0].count("{X}")
    kicker = re.search(r"multikicker \{(\d)\}", text)
    if (symbols or kicker) and " for each charge counter on ~" in text:
        play.extra_mana = int(kicker[1]) if kicker else symbols
        return text.replace(" for each charge counter on ~", "")
    chosen = re.sub(r"\bx\b", str(_X), text)
    if symbols and "where x" not in text and any(map(ability_effects, chosen.splitlines())):
        play.extra_mana = symbols * _X
        return chosen
    return text


def _read_cost(line: str, play: Play) -> bool:
    """Read a card that must be given up for the spell to be cast, or to be of any use."""
    found = re.match(
        r"as an additional cost to cast ~, (?!you may)(.*?)(?: or pay .*)?\.$"
        r"|if ~ would enter, you may (.*) instead\."
        r"|when ~ enters, you may (exile .* from your hand)\.$",
        line,
    )
    if found:
        # "Nonartifact, nonland" is one kind of card, and not a choice of two.
        cost = found[found.lastindex or 0].replace(", non", " non")
        paid = card_cost("discard a card" if " or discard a card" in cost else cost)
        if not paid and (instead := re.search(r" or pay \{(\d)\}\.$", line)):
            play.extra_mana += int(instead[1])
        elif not re.match(r"pay \w+ life", cost):
            play.sacrifices.append(paid or _UNPAYABLE)
    return bool(found)
