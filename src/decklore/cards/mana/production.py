"""Reads a card's mana abilities from its rules text. `deck_sources` applies them to a deck."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import MANA, mana_letters, mana_mask, parse_cost, union
from decklore.cards.mana.lands import played_faces
from decklore.cards.text.normalise import normalise
from decklore.cards.text.patterns import ADDS_MANA, MANA_OF_ANY_COLOUR, NUMBER_WORDS, QUOTED_ABILITY
from decklore.colours import COLOURS, LAND_TYPES

ANY_COLOUR = mana_mask(COLOURS)

# A fetch that costs up to two mana is played for its colours, and a more expensive one as ramp.
_MAX_FETCH_COST = 2

_MANA_OF_TYPE = {land_type.lower(): colour for land_type, colour in LAND_TYPES.items()}
_LAND_TYPE = "|".join(_MANA_OF_TYPE)
_QUOTED = re.compile(QUOTED_ABILITY)
# This matches an ability that a card grants to itself or to other cards. It skips one that goes to
# the tokens that the card makes, or that a land grants only to others.
_GRANTED = re.compile(
    r"^(?!other \w+s you control|.*graveyard, lands)"
    r'.*?(?:— ~ gains|(?<!\. it)(?<!\. they) ha(?:s|ve)(?: \w+ and)?) "(.*)"'
)
_ADDS = re.compile(rf"(?={ADDS_MANA})adds? ([^.]*)")
_ANY_TYPE = re.compile(r"mana of (any|that) type|type of mana|~'s last noted type")
_ANY_COLOUR = re.compile(MANA_OF_ANY_COLOUR)
_OWN_COLOURS = re.compile(r"commander's color identity|circled|among|exiled card|color of a perm")
_BY_CHANCE = re.compile(
    r"among|exiled card|drafted|color of a perm|unless any player|counter on it, instead"
    r"|only if ~ entered this turn\.|for each \w+ counter on"
)
_MIRRORS = re.compile(r"that an? (\w+) you control could produce")
_COPIES = re.compile(r"enter (the battlefield )?(tapped )?as a copy of any land")
_BECOMES = re.compile(rf"each land is an? ({_LAND_TYPE})|choose a basic land type\.")
_FETCHES = re.compile(
    rf"search your library for (?:up to \w+ )?([^.]*?(?:land|gate|{_LAND_TYPE})[^.]* cards?)\b"
    r"[^.]*, put [^.]*onto the battlefield"
)
_NEEDS = re.compile(r"activate only if [^.]*you control (an? [^.]*?)(?: with [^.]*)?\.")
_COUNTS = re.compile(r"add \{\w\} for each (\w+) you control")
_CYCLES = re.compile(rf"(basic land|{_LAND_TYPE})cycling ((?:\{{\w\}})+)")
_FILTERS = re.compile(
    r"(\{[1wubrg/]+\}), \{t\}: add ((?:\{[wubrg]\}\{[wubrg]\}(?:, (?:or )?)?)+)\."
)
_NEEDS_LANDS = re.compile(r"(?:only if|as long as) you control (\w+) or more lands")
_RESTRICTED = re.compile(r"spend this mana only|this mana can't be spent to cast")
_ONLY_FOR = re.compile(r"only to cast (.*?)(?:(,|,? and|,? or) (to )?(activate|that|unlock)|\.)")
_NOT_FOR = re.compile(r"can't be spent to cast (?:an? )?non(\w+)")
_SMALL_COST = re.compile(r"(\{[^e}]+\})+|pay \w+ life")
_STORED_COST = re.compile(r"remove a \w+ counter|pay \{e\}")
_COMES_STOCKED = re.compile(r"enters[^.]*(with [^.]*counters? on it|you get \{e\})|\bsunburst")


class Filter(NamedTuple):
    """A filter turns one mana into two. Each is given as the mask of the types that it may be."""

    takes: int
    gives: tuple[int, int]


class Ability(NamedTuple):
    mana: int
    """This is the mask of all the mana that the ability could give in any deck."""
    is_reliable: bool = True
    """A reliable ability takes no extra mana, sacrifice or luck, so it pays for a spell on time."""
    own_colours: bool = False
    """This is true if the ability gives only the colours of the deck's identity."""
    borrows: str = ""
    """This names the kind of land whose mana the ability gives by fetching or copying it."""
    needs: str = ""
    """This names the kind of permanent without which the ability gives nothing."""
    fewest_lands: int = 0
    only_for: str | None = None
    """This names the only kind of spell that the mana may pay for.

    It is None if the mana is unrestricted, and empty if it pays for no spell.
    """
    borrows_by: Literal["fetching", "cycling", "copying", "mirroring", ""] = ""
    """A mirroring land gives what another land on the battlefield could produce."""
    price: int = 0
    """This is the mana that it takes to fetch or to cycle."""
    filter: Filter | None = None
    is_by_chance: bool = False
    """This is true if the ability may give nothing even when its cost is paid."""
    is_free_when_new: bool = False
    """This is true if `needs` does not apply on the turn that the land enters."""
    is_for_all_lands: bool = False
    """This is true if each of the player's lands has the ability while this card is in play."""
    land_type: str = ""
    """This is the basic land type that comes with the ability, if the text grants one."""


@cache
def mana_abilities(card: Card) -> tuple[Ability, ...]:
    """Return the mana abilities in a card's text, adjusted to agree with `card.produces`."""
    produces = mana_mask(card.produces)
    read = [
        ability if ability.borrows else ability._replace(mana=(ability.mana or produces) & produces)
        for type_line, text in played_faces(card)
        for ability in dict.fromkeys(_read(text, type_line.split()))
    ]
    unexplained = produces & ~union(ability.mana for ability in read)
    if unexplained:
        read.append(Ability(unexplained, is_reliable=not read, is_by_chance=bool(read)))
    return tuple(read)


def produced_mana(
    rules_text: str, types: Sequence[str], subtypes: Sequence[str], listed: Sequence[str] = ()
) -> str:
    """Return all the mana that a face can make or, as a land, fetch, as letters of `WUBRGC`.

    `listed` is MTGJSON's `producedMana`. That covers both faces, reminder text, tokens and what an
    opponent is given, so it only settles the colours of abilities that the text does have.
    """
    abilities = list(_read(normalise(rules_text), [*types, *subtypes]))
    borrowed = union(ability.mana for ability in abilities if ability.borrows)
    # An ability that names no colour, such as "add mana equal to its cost", could give any.
    unnamed = mana_mask(MANA) if listed else 0
    made = union(ability.mana or unnamed for ability in abilities)
    if listed:
        made &= mana_mask(set(listed) & set(MANA))
    return mana_letters(made | borrowed)


def _read(text: str, types: Sequence[str]) -> Iterator[Ability]:
    """Yield the mana abilities of one face, given its normalised text and its types."""
    if typed := [LAND_TYPES[word] for word in types if word in LAND_TYPES]:
        yield Ability(mana_mask(typed))
    for line in text.splitlines():
        if _ADDS.search(line):
            yield from _adding(line, text)
        if "Land" in types:
            yield from _borrowing(_QUOTED.sub("", line))


def _adding(line: str, text: str) -> Iterator[Ability]:
    granted = _GRANTED.search(line)
    own = granted[1] if granted else _QUOTED.sub("", line)
    cost, _, effect = own.partition(": ") if ": " in own else ("", "", own)
    needs = _NEEDS.search(own) or _COUNTS.search(own)
    lands, mirrors = _NEEDS_LANDS.search(line), _MIRRORS.search(own)
    for sentence in effect.split(". "):
        if not (added := _ADDS.search(sentence)):
            continue
        mana = mana_mask(re.findall(r"\{([WUBRGC])\}", added[1].upper()))
        if _ANY_TYPE.search(added[1]):
            mana |= mana_mask(MANA)
        elif _ANY_COLOUR.search(added[1]):
            mana |= ANY_COLOUR
        # What a later sentence adds "instead" does not make the first one unreliable.
        wording = sentence if "instead" in effect else effect
        is_by_chance = bool(_BY_CHANCE.search(wording))
        yield Ability(
            mana,
            is_reliable=_is_cheap(cost, added[1], text) and not is_by_chance,
            own_colours=bool(_OWN_COLOURS.search(wording)),
            borrows=mirrors[1] if mirrors else "",
            needs=needs[1] if needs else "",
            fewest_lands=NUMBER_WORDS.get(lands[1], 0) if lands else 0,
            only_for=_restriction(effect),
            borrows_by="mirroring" if mirrors else "",
            filter=_filter(own),
            is_by_chance=is_by_chance,
            is_free_when_new="entered this turn or" in own,
            is_for_all_lands=bool(re.search(r'(^|, )lands you control have "', line)),
        )


def _filter(ability: str) -> Filter | None:
    if not (found := _FILTERS.fullmatch(ability)):
        return None
    pairs = re.findall(r"\{(\w)\}\{(\w)\}", found[2].upper())
    first, second = map(mana_mask, zip(*pairs, strict=True))
    return Filter(parse_cost(found[1].upper())[1][0], (first, second))


def _borrowing(line: str) -> Iterator[Ability]:
    if becomes := _BECOMES.search(line):
        if land_type := becomes[1]:
            mana = mana_mask(_MANA_OF_TYPE[land_type])
            yield Ability(mana, is_for_all_lands=True, land_type=land_type)
        else:
            yield Ability(ANY_COLOUR)
    if _COPIES.search(line):
        yield Ability(ANY_COLOUR, "graveyard" not in line, borrows="land", borrows_by="copying")
    for kind, cost in _CYCLES.findall(line):
        price = _mana_in(cost)
        is_prompt = price <= _MAX_FETCH_COST
        yield Ability(_named(kind), is_prompt, borrows=kind, borrows_by="cycling", price=price)
    cost, _, effect = line.rpartition(": ")
    if (cost or " enters" in line) and (fetches := _FETCHES.search(effect)):
        kind, price = fetches[1], _mana_in(cost)
        is_prompt = not cost or (effect.startswith("search") and price <= _MAX_FETCH_COST)
        yield Ability(_named(kind), is_prompt, borrows=kind, borrows_by="fetching", price=price)


def _named(kind: str) -> int:
    """Return the mask of the colours of the land types in a phrase, or of all if it has none."""
    named = [colour for land_type, colour in _MANA_OF_TYPE.items() if land_type in kind]
    return mana_mask(named) or ANY_COLOUR


def _is_cheap(cost: str, added: str, text: str) -> bool:
    """Return whether an ability gains mana, and otherwise costs only life or starting counters."""
    parts = cost.rpartition(" — ")[2].split(", ")
    is_stocked = _COMES_STOCKED.search(text)
    gain = NUMBER_WORDS.get(added.split()[0], added.split()[0].count("{")) or 1
    return gain > _mana_in(cost) and all(
        _SMALL_COST.fullmatch(part) or (is_stocked and _STORED_COST.match(part)) for part in parts
    )


def _mana_in(cost: str) -> int:
    return parse_cost(re.sub(r"\{[TQE]\}", "", cost.upper()))[0]


def _restriction(effect: str) -> str | None:
    if not _RESTRICTED.search(effect):
        return None
    found = _ONLY_FOR.search(effect) or _NOT_FOR.search(effect)
    return found[1] if found else ""
