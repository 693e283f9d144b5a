"""Generates the invented cards, grouped by the part that each plays in decks."""

import re
import uuid
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import cycle, islice, product
from random import Random

from decklore.colours import COLOURS, IDENTITIES, MASKS, identity_of
from decklore.demo.lore import LORE, Archetype, FillerKind
from decklore.errors import InputError

BASIC_LANDS = {
    "W": "Plains", "U": "Island", "B": "Swamp", "R": "Mountain", "G": "Forest", "C": "Wastes",
}  # fmt: skip
FIRST_SET = next(iter(LORE.sets))

_FEWEST_TAIL_CARDS = 900
_PLACES = [start + end for start, end in product(LORE.tail.place_starts, LORE.tail.place_ends)]


@dataclass(frozen=True)
class InventedCard:
    """A card of the invented world. In a two-faced card, `//` separates the faces in each field."""

    name: str
    cost: str
    type_line: str
    text: str
    set_code: str = FIRST_SET

    @classmethod
    def parse(cls, line: str) -> "InventedCard":
        return cls(*(field.strip() for field in line.split("|")))

    @cached_property
    def identity(self) -> str:
        return identity_of(re.findall(r"\{([WUBRG])\}", self.cost + self.text))

    @cached_property
    def oracle_id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.name))

    @property
    def is_land(self) -> bool:
        return "Land" in self.type_line.partition("//")[0]

    @property
    def released(self) -> date:
        return LORE.sets[self.set_code].released

    def fits(self, identity: str) -> bool:
        return not MASKS[self.identity] & ~MASKS[identity]


@dataclass(frozen=True)
class InventedLeader:
    """A commander or a pair of partners."""

    cards: tuple[InventedCard, ...]
    archetype: str
    share: float

    @cached_property
    def identity(self) -> str:
        return identity_of("".join(card.identity for card in self.cards))

    @property
    def names(self) -> list[str]:
        return sorted(card.name for card in self.cards)


class CardPool:
    """All the invented cards, grouped by their role.

    `tail_size` is the number of filler cards. It also sets the number of rare commanders.
    """

    def __init__(self, tail_size: int) -> None:
        parse, random = InventedCard.parse, Random(0)
        self.basics = [_basic_land(name, colour) for colour, name in BASIC_LANDS.items()]
        self.staples = {parse(line): share for line, share in LORE.staples.items()}
        self.substitutes = [(parse(pair.usual), parse(pair.other)) for pair in LORE.substitutes]
        self.combos = [(parse(combo.first), parse(combo.second)) for combo in LORE.combos]
        self.archetypes = {theme.name: _archetype_cards(theme, random) for theme in LORE.archetypes}
        self.tail = _tail(tail_size, random)
        """The filler cards, each with its weight in a random draw."""
        self.leaders = _popular_leaders()
        self.leaders += _rare_leaders(
            max(len(IDENTITIES), tail_size // 30), 1 - sum(each.share for each in self.leaders)
        )
        self.deckless_leaders = [
            _leader(line, archetype, 0) for line, archetype in LORE.deckless_commanders.items()
        ]

    def all(self) -> list[InventedCard]:
        groups = [
            self.basics,
            self.staples,
            *self.substitutes,
            *self.combos,
            *self.archetypes.values(),
            *(leader.cards for leader in self.leaders + self.deckless_leaders),
            self.tail,
        ]
        return [card for group in groups for card in group]


def _basic_land(name: str, colour: str) -> InventedCard:
    type_line = "Basic Land" if colour == "C" else f"Basic Land — {name}"
    return InventedCard(name, "", type_line, f"{{T}}: Add {{{colour}}}.")


def _cost(mana_value: int, identity: str) -> str:
    pips = [f"{{{colour}}}" for colour in identity if colour in COLOURS]
    generic = mana_value - len(pips)
    return "".join([f"{{{generic}}}", *pips] if generic > 0 else pips)


def _with_number(text: str, number: int) -> str:
    return re.sub(r"\bN\b", str(number), text)


def _archetype_cards(archetype: Archetype, random: Random) -> list[InventedCard]:
    names = product(archetype.words, LORE.archetype_nouns.items())
    abilities = product((2, 3, 4), archetype.triggers, archetype.effects)
    return [
        InventedCard(
            f"{word} {noun}",
            _cost(number + random.randint(-1, 2), archetype.colour),
            f"Creature — {archetype.tribe}" if card_type == "Creature" else card_type,
            _with_number(f"{trigger}, {effect}.", number),
        )
        for (word, (noun, card_type)), (number, trigger, effect) in zip(
            names, abilities, strict=False
        )
    ]


def _commander(name: str, cost: str, archetype: Archetype) -> InventedCard:
    text = _with_number(f"{archetype.triggers[0]}, {archetype.effects[0]} and draw a card.", 2)
    if name in LORE.partners:
        text += ";;Partner (You can have two commanders if both have partner.)"
    return InventedCard(name, cost, f"Legendary Creature — {archetype.tribe} Noble", text)


def _leader(line: str, archetype: str, share: float) -> InventedLeader:
    name, cost = line.split(" | ")
    [theme] = (each for each in LORE.archetypes if each.name == archetype)
    return InventedLeader((_commander(name, cost, theme),), archetype, share)


def _popular_leaders() -> list[InventedLeader]:
    alone = (_leader(line, *facts) for line, facts in LORE.commanders.items())
    leaders = {leader.names[0]: leader for leader in alone}
    first, second = (leaders.pop(name) for name in LORE.partners)
    pair = InventedLeader(first.cards + second.cards, first.archetype, first.share + second.share)
    return [*leaders.values(), pair]


def _rare_leaders(count: int, total_share: float) -> list[InventedLeader]:
    random = Random(1)
    names = random.sample(list(product(LORE.tail.people, _PLACES)), count)
    leaders = []
    for (person, place), identity in zip(names, cycle(IDENTITIES), strict=False):
        archetype = random.choice([each for each in LORE.archetypes if each.colour in identity])
        card = _commander(f"{person} of {place}", _cost(random.randint(3, 6), identity), archetype)
        leaders.append(InventedLeader((card,), archetype.name, total_share / count))
    return leaders


def _tail(size: int, random: Random) -> dict[InventedCard, float]:
    nouns = [(noun, kind) for kind in LORE.tail.kinds for noun in kind.nouns]
    names = list(product(_PLACES, nouns))
    if not _FEWEST_TAIL_CARDS <= size <= len(names):
        raise InputError(f"a world has {_FEWEST_TAIL_CARDS} to {len(names):,} cards in its tail.")
    random.shuffle(names)
    colours = cycle(f"{COLOURS}CC")
    tail = {}
    for rank, (place, (noun, kind)) in enumerate(islice(names, size)):
        mana_value = random.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7))
        card = _tail_card(f"{place} {noun}", kind, next(colours), mana_value, random)
        # Zipf's law, and cheap cards are played more.
        tail[card] = 1 / ((rank + 100) * (1 if card.is_land else mana_value + 1))
    return tail


def _tail_card(
    name: str, kind: FillerKind, colour: str, mana_value: int, random: Random
) -> InventedCard:
    is_land = kind.type == "Land"
    abilities = [random.choice(kind.effects), "" if is_land else random.choice(LORE.tail.riders)]
    if abilities[1].endswith(".") and kind.type not in ("Instant", "Sorcery"):
        abilities[1] = f"When {name} enters, {abilities[1][0].lower()}{abilities[1][1:]}"
    text = ";;".join(_with_number(each, random.randint(2, 4)) for each in abilities if each)
    return InventedCard(
        name,
        "" if is_land else _cost(mana_value, colour),
        kind.type,
        text.replace("{M}", f"{{{colour}}}"),
        random.choices(list(LORE.sets), weights=(10, 5, 2, 2, 1))[0],
    )
