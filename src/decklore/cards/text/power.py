"""Reads from a card's rules text and cost the marks of a strong deck that no bracket forbids."""

import re
from functools import cache

from decklore.cards.card import Card
from decklore.cards.text import patterns as p
from decklore.cards.text.normalise import front_lines, normal_text
from decklore.cards.text.patterns import EVERY, NUMBER_WORDS, TARGET, THREAT, any_of, python_pattern

POWER_KINDS = ("fast mana", "tutor", "free interaction")

_FASTEST_MANA_VALUE = 3
"""Mana that costs more than this to get does not speed up the first turns."""
_COUNTED_MANA = 4
"""A spell that adds mana by a count, such as one for each creature, is taken to add this much."""

_HEADING = re.compile(r"^(?:• |[\w ]+ — )")
_SYMBOL = r"\{[^}]*\}"
_ADDS = re.compile(
    rf"(?:^|\. |(?<=: ))add (?:(?P<symbols>(?:{_SYMBOL})+)|(?P<number>\w+) mana|an amount)"
    r"(?P<rest>[^.]*)"
)
_SLOW = python_pattern(
    any_of(
        p.ENTERS_TAPPED,
        "activate only (if|during)",
        "start your engines",
        "spend this mana only",
        "can't be spent",
        "spent to cast ~",
        "if ~ would enter, sacrifice …(lands|plains|island|swamp|mountain|forest)",
        "when ~ enters, sacrifice it unless",
    )
)
_QUICK_COST = re.compile(
    r"(?:(?:\{t\}|sacrifice ~|discard your hand|pay \w+ life|exile ~ from your hand)(?:, |$))+"
)

_SEARCHES = python_pattern(
    r"(?:search your|target players? (?:each )?search(?:es)? their) "
    r"(?:library|graveyard, hand,? and(?:/or)? library)[\w ,/]*? for (?P<wanted>…)"
)
_NO_CHOICE = python_pattern(
    rf"^[^,]*?(?:\bnamed\b|same name|that name)"
    rf"|^(?:[\w-]+ ){{0,6}}?(?:{p.LAND}|basic|gate|desert|cave|town|locus|sphere)\b(?<!nonland)"
)
_FINDS_OTHERWISE = python_pattern(
    r"(?:^|\n)(?:transmute|transfigure) |choose a card name\. exile…until you reveal a card with"
)

_COSTS_NO_MANA = python_pattern(
    any_of(
        r"(?:^|\n)(?:if [^,\n]*, )?you may [^{.\n]*(?:\{0\} )?rather than pay ~'s mana cost",
        "you may cast ~ without paying its mana cost",
        r"(?:^|\n)evoke—exile",
    )
)
_NO_MANA_SYMBOLS = re.compile(r"(?:\{0\}|\{./P\})+")
_INTERACTS = python_pattern(
    any_of(
        f"counter {TARGET}…(?:spell|abilit)",
        f"exile {TARGET}spell",
        "change (?:the|a) target|new targets for target",
        p.destroys(any_of(TARGET, EVERY), THREAT),
        p.bounces(TARGET),
        "owner puts it",
        "gain control of target …spell",
        p.FORCES_SACRIFICE,
        p.BURNS,
        p.SHRINKS_ONE,
        p.SHRINKS_MANY,
        "gains? …(?:indestructible|hexproof|protection)",
        "prevent all",
    )
)


@cache
def power_kinds(card: Card) -> tuple[str, ...]:
    """Return those of `POWER_KINDS` that a card is."""
    found = (is_fast_mana(card), is_tutor(card), is_free_interaction(card))
    return tuple(kind for kind, is_one in zip(POWER_KINDS, found, strict=True) if is_one)


def is_fast_mana(card: Card) -> bool:
    """Return whether a card gives more mana than it costs, in the turn in which it is played.

    A land counts as costing one, for the land that could be played in its place.
    """
    if "add " not in normal_text(card):
        return False
    lines = [_HEADING.sub("", line) for line in front_lines(card)]
    if any(_SLOW.search(line) for line in lines if "add " not in line):
        return False
    return any(_gains_mana(card, line) for line in lines)


def _gains_mana(card: Card, ability: str) -> bool:
    added = _ADDS.search(ability)
    if not added or not (card.mana_cost or card.is_land) or "{X}" in card.mana_cost:
        return False
    cost, is_activated, _ = ability[: added.end()].partition(": ")
    if cost == "exile ~ from your hand":
        return True
    if card.is_permanent:
        is_summoning_sick = "Creature" in card.types and "{t}" in cost
        if not is_activated or not _QUICK_COST.fullmatch(cost) or is_summoning_sick:
            return False
    elif is_activated:
        return False
    spent = 1 if card.is_land else card.mana_value
    if spent > _FASTEST_MANA_VALUE or (spent and _SLOW.search(ability)):
        return False
    return _amount(added, card) > spent


def _amount(added: re.Match[str], card: Card) -> int:
    """Return how much mana an ability adds. A permanent's count may still be 0 early in a game."""
    if "for each" in added["rest"] or not (added["symbols"] or added["number"] in NUMBER_WORDS):
        return 0 if card.is_permanent else _COUNTED_MANA
    return added["symbols"].count("{") if added["symbols"] else NUMBER_WORDS[added["number"]]


def is_tutor(card: Card) -> bool:
    """Return whether a card searches its owner's library for a choice of cards other than lands."""
    text = normal_text(card)
    searches = _SEARCHES.finditer(text) if "search" in text else ()
    chooses = any(not _NO_CHOICE.search(search["wanted"]) for search in searches)
    return chooses or bool(_FINDS_OTHERWISE.search(text))


def is_free_interaction(card: Card) -> bool:
    """Return whether a card can answer a spell or a threat on any turn, for no mana."""
    if "Instant" not in card.types and "Flash" not in card.keywords:
        return False
    text = normal_text(card)
    is_free = _NO_MANA_SYMBOLS.fullmatch(card.mana_cost) or _COSTS_NO_MANA.search(text)
    return bool(is_free and _INTERACTS.search(text))
