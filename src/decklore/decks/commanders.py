"""Decides which cards may be a deck's commander, alone or as a pair."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from decklore.cards.card import Card
from decklore.cards.text.normalise import front_lines, normal_text, normalise
from decklore.colours import MASKS


def commander_label(commanders: Sequence[Card]) -> str:
    """Return the commanders' names, sorted and joined by `+` as in a `commander` column."""
    return " + ".join(sorted(card.name for card in commanders))


def commander_problem(commanders: Sequence[Card]) -> str | None:
    """Return a sentence on why these cards cannot lead a deck together, or None if they can."""
    match commanders:
        case []:
            return "The deck has no commander."
        case [only] if only.can_lead:
            return None
        case [only] if _is_background(only):
            return f"{only.name} is a Background: it needs a commander with Choose a Background."
        case [first, second] if can_pair(first, second):
            return None
    for card in commanders:
        if not card.can_lead and not _is_background(card):
            return f"{card.name} cannot be a commander."
    if len(commanders) > 2:
        return f"A deck has at most two commanders, not {commander_label(commanders)}."
    first, second = commanders
    return f"{first.name} and {second.name} cannot be commanders together: they are not partners."


def can_pair(first: Card, second: Card) -> bool:
    return first != second and (_accepts_partner(first, second) or _accepts_partner(second, first))


def possible_partners(cards: Iterable[Card]) -> dict[Card, list[Card]]:
    """Return each card that can be one of a pair, with the cards that it can be paired with."""
    leaders = [card for card in cards if card.can_lead or _is_background(card)]
    # Trying all pairs of thousands of leaders would be slow, and few have such an ability or type.
    abilities = ("partner", "friends forever", "choose a background", "doctor's companion")
    candidates = [
        card
        for card in leaders
        if _is_background(card) or _is_doctor(card) or _has(front_lines(card), *abilities)
    ]
    found: dict[Card, list[Card]] = {card: [] for card in candidates}
    for first, second in combinations(candidates, 2):
        if can_pair(first, second):
            found[first].append(second)
            found[second].append(first)
    return {card: partners for card, partners in found.items() if partners}


def _accepts_partner(leader: Card, other: Card) -> bool:
    if not leader.can_lead:
        return False
    lines = front_lines(leader)
    if _is_background(other) and _has(lines, "choose a background"):
        return True
    if not other.can_lead:
        return False
    if _has(lines, "doctor's companion") and _is_doctor(other):
        return True
    if _names_as_partner(leader, other):
        return _names_as_partner(other, leader)
    return bool(_partner_groups(leader) & _partner_groups(other))


def _names_as_partner(card: Card, other: Card) -> bool:
    ability = normalise(f"Partner with {other.front_name}", card.name, card.type_line)
    return ability in front_lines(card)


def _partner_groups(card: Card) -> set[str]:
    return {
        line.removeprefix("partner—").strip()
        for line in front_lines(card)
        if line in ("partner", "friends forever") or line.startswith("partner—")
    }


def _has(lines: Sequence[str], *abilities: str) -> bool:
    return any(line.startswith(abilities) for line in lines)


def _is_background(card: Card) -> bool:
    return "Background" in card.subtypes and "Legendary" in card.supertypes


def _is_doctor(card: Card) -> bool:
    # Card lists disagree on whether "Time Lord" is one subtype or two.
    return set(" ".join(card.subtypes).split()) == {"Time", "Lord", "Doctor"}


def commander_mask(commanders: Sequence[Card]) -> int:
    """Return the commanders' combined colour identity as a bit mask."""
    mask = 0
    for card in commanders:
        mask |= MASKS[card.identity]
    return mask


def spare_colours(commanders: Sequence[Card]) -> int:
    """Return how many further colours the commanders let the player choose."""
    return sum("choose a color before the game begins" in normal_text(card) for card in commanders)
