"""Checks the condition that each companion puts on the hundred cards of its deck."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from decklore.cards.card import Card
from decklore.cards.text.normalise import front_lines
from decklore.cards.text.patterns import QUOTED_ABILITY

_CARD_TYPES = (
    "Artifact", "Battle", "Creature", "Enchantment", "Instant", "Kindred", "Planeswalker", "Sorcery"
)  # fmt: skip
_ANYTHING = (1 << len(_CARD_TYPES)) - 1
_KAHEERA_TYPES = frozenset({"Cat", "Elemental", "Nightmare", "Dinosaur", "Beast"})
_ACTIVATED_KEYWORDS = re.compile(
    r"^(\w*cycling|craft|crew|embalm|encore|equip|eternalize|fortify|level up|ninjutsu|outlast"
    r"|reconfigure|reinforce|saddle|scavenge|station|transfigure|transmute|unearth)\b",
    re.MULTILINE,
)


def is_companion(card: Card) -> bool:
    return any(line.startswith("companion —") for line in front_lines(card))


def is_barred(companion: Card) -> bool:
    """Return whether a card is banned as a companion only, which no card list records."""
    return companion.name == "Lutri, the Spellchaser"


def ways_to_comply(companion: Card, card: Card, quantity: int = 1) -> int:
    """Return a mask with a bit for each way in which a card meets a companion's condition.

    A deck meets the condition if all its cards have a bit in common. Only Umori has several ways,
    one for each card type.
    """
    title = companion.name.partition(",")[0].split()[0]
    if title == "Umori" and not card.is_land:
        return sum(1 << bit for bit, kind in enumerate(_CARD_TYPES) if kind in card.types)
    if title == "Lutri":
        return _ANYTHING if card.is_land or quantity == 1 else 0
    return _ANYTHING if title not in _CONDITIONS or _CONDITIONS[title](card) else 0


def offenders(companion: Card, cards: Mapping[Card, int]) -> list[Card]:
    """Return the fewest cards that a deck must lose to meet its companion's condition."""
    ways = {card: ways_to_comply(companion, card, quantity) for card, quantity in cards.items()}
    return min(
        ([card for card in cards if not ways[card] >> bit & 1] for bit in range(len(_CARD_TYPES))),
        key=len,
    )


def _repeats_a_symbol(card: Card) -> bool:
    symbols = Counter(re.findall(r"\{[^}]+\}", card.mana_cost))
    return any(count > 1 for count in symbols.values())


def _has_activated_ability(card: Card) -> bool:
    text = re.sub(QUOTED_ABILITY, "", "\n".join(front_lines(card)))
    makes_mana = card.is_land and bool(card.produces)
    return makes_mana or ":" in text or bool(_ACTIVATED_KEYWORDS.search(text))


def _suits_kaheera(card: Card) -> bool:
    return (
        "Creature" not in card.types
        or "Changeling" in card.keywords
        or not _KAHEERA_TYPES.isdisjoint(card.subtypes)
    )


_CONDITIONS: dict[str, Callable[[Card], bool]] = {
    "Gyruda": lambda card: card.mana_value % 2 == 0,
    "Jegantha": lambda card: not _repeats_a_symbol(card),
    "Kaheera": _suits_kaheera,
    "Keruga": lambda card: card.is_land or card.mana_value >= 3,
    "Lurrus": lambda card: not card.is_permanent or card.mana_value <= 2,
    "Obosh": lambda card: card.is_land or card.mana_value % 2 == 1,
    "Yorion": lambda card: False,
    "Zirda": lambda card: not card.is_permanent or _has_activated_ability(card),
}
