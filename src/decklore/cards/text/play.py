"""Reads how a card plays in a game without an opponent: its costs, triggers and mana abilities.

Creatures are taken to attack unblocked. An ability that needs an opponent's action, a death or a
counter on a permanent is left out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from decklore.cards.card import Card, fixed_part
from decklore.cards.mana.costs import parse_cost
from decklore.cards.mana.lands import Condition
from decklore.cards.mana.production import ANY_COLOUR
from decklore.cards.text.effects import (
    EVERY,
    KIND,
    NUMBER,
    SELF,
    AddMana,
    Amount,
    Draw,
    Effect,
    ExtraLands,
    MakeTokens,
    Move,
    Zone,
    number,
    read_amount,
    read_condition,
    read_effects,
    read_mana,
)
from decklore.cards.text.normalise import front_lines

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
    """How many turns after a Saga enters."""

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


@dataclass
class Play:
    """What one card does. A permanent uses only one of its `sources` in a turn."""

    extra_mana: int = 0
    """The generic mana paid for X, a kicker or an equip cost."""
    sacrifices: list[Move] = field(default_factory=list)
    """The cards that casting it costs."""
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
        return bool(self.sources) or cheapens or any(map(_is_ramp, self.effects))

    @property
    def draws(self) -> bool:
        return any(
            isinstance(effect, Draw | Move)
            and effect.to == "hand"
            and (isinstance(effect, Draw) or effect.source != "battlefield")
            for effect in self.effects
        )

    @property
    def tutors(self) -> bool:
        return any(isinstance(one, Move) and one.source == "library" for one in self.effects)


_UNPAYABLE = Move("hand", "unreadable", "exile")
"""It stands for an additional cost that is not read, and names a kind that no card is of."""
_X = 2
"""The value chosen for X, except in the cost of a mana rock, where it is 1."""
_MOST_LOYALTY_SPENT = 3
_CHAPTERS = ("i", "ii", "iii", "iv", "v", "vi")
_MANA = r"(?:\{[^}tqex]+\})+"
_LABEL = re.compile(r"^(?![ivx, ]+ — )[a-z0-9' !-]+ — ")
_LAND_WORDS = re.compile(r"land|forest|plains|island|swamp|mountain|gate|permanent")
_NEEDS_TARGET = re.compile(r"\btarget (?!player|opponent|(?:land|permanent) card)")
_TRIGGER = re.compile(
    r"((?:when|whenever|at the beginning of) .*?), (?!(?:\w+, )*(?:or|and) )(?:if ([^,]*), )?(.*)"
)
_ATTACKS = r"(?:attacks?|deals? combat damage to (?:a player|an opponent|one or more players))"
_DIE = re.compile(
    r"roll a d(\d+)\. (?:you )?create a number of treasure tokens equal to the result"
)
_RESTRICTION = re.compile(r"spend this mana only (?:to cast (.*?)(?:,| or (?:to )?activate|\.))?")
_FREE_COST = re.compile(r"\{t\}|pay \d life|mill a card")
_CARD_COSTS: tuple[tuple[str, Zone], ...] = (
    (r"(?:sacrifice|exile) (?P<kind>~)", "battlefield"),
    (rf"(?:sacrifice|exile) (?:an?|another) (?P<kind>{KIND})(?: you control)?", "battlefield"),
    (r"discard your (?P<kind>hand)", "hand"),
    (rf"discard an? (?P<kind>(?:{KIND} )?card)", "hand"),
    (rf"exile (?:an? )?(?P<kind>~|{KIND} card) from your hand", "hand"),
    (r"exile target (?P<kind>land) card from a graveyard", "graveyard"),
)


@cache
def read_play(card: Card) -> Play:
    """Read the front face of a card that is cast. `cards/mana/` reads the mana of lands."""
    text = "\n".join(front_lines(card)).replace("\n•", " •")
    if not card.mana_cost and not card.is_land:
        return Play()
    play = Play(is_delayed="Creature" in card.types and "Haste" not in card.keywords)
    play.is_delayed |= "~ enters tapped." in text
    for line in _with_x_chosen(card, text, play).splitlines():
        if re.fullmatch(rf"{_MANA}: level 2|(level|station) \d.*|station", line):
            break
        line = _LABEL.sub("", line) if not line.startswith("choose") else line
        if not (_read_static(line, play) or _read_cost(line, play)):
            _read_ability(card, line, text, play)
    return Play(sacrifices=[_UNPAYABLE]) if _UNPAYABLE in play.sacrifices else play


def _is_ramp(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.to == "battlefield" and bool(_LAND_WORDS.search(effect.kind))
    return isinstance(effect, AddMana | MakeTokens | ExtraLands)


def _with_x_chosen(card: Card, text: str, play: Play) -> str:
    """Choose X and the number of kicks, and write the text as if they were printed."""
    symbols = card.mana_cost.partition(" // ")[0].count("{X}")
    kicker = re.search(r"multikicker \{(\d)\}", text)
    if (symbols or kicker) and " for each charge counter on ~" in text:
        play.extra_mana = int(kicker[1]) if kicker else symbols
        return text.replace(" for each charge counter on ~", "")
    chosen = re.sub(r"\bx\b", str(_X), text)
    if symbols and "where x" not in text and any(map(_effects, chosen.splitlines())):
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
        if not re.match(r"pay \w+ life", cost):
            paid = _card_cost("discard a card" if " or discard a card" in cost else cost)
            play.sacrifices.append(paid or _UNPAYABLE)
    return bool(found)


def _card_cost(cost: str) -> Move | None:
    for pattern, zone in _CARD_COSTS:
        if found := re.fullmatch(pattern, cost):
            to: Zone = "exile" if cost.startswith("exile") else "graveyard"
            if found["kind"] == "hand":
                return Move(zone, "card", to, EVERY)
            return Move(zone, found["kind"], to)
    return None


def _read_static(line: str, play: Play) -> bool:
    if found := re.match(rf"(?:you|each player) may play ({NUMBER}) additional lands? on", line):
        extra = (ExtraLands(number(found[1])),)
        play.abilities += [Ability("resolves", extra), Ability("turn", extra)]
    elif re.match(
        r'lands you control (have "\{t\}: add one mana of any color|are every basic land type)'
        r"|you may spend mana as though it were mana of any color\.",
        line,
    ):
        play.land_colours = ANY_COLOUR
    elif discount := _discount(line):
        play.discounts.append(discount)
    elif source := _shared_source(line):
        # The bonus comes on top of what the card makes by itself.
        if play.sources:
            play.abilities.append(Ability("turn", (source.makes,)))
        else:
            play.sources.append(source)
            play.is_delayed = True
    else:
        return False
    return True


def _discount(line: str) -> Discount | None:
    if found := re.fullmatch(r"affinity for (\w+)", line):
        return Discount(SELF, Amount(1, found[1]))
    if found := re.fullmatch(r"convoke|improvise", line.rpartition(", ")[2]):
        return Discount(SELF, Amount(1, "creature" if "convoke" in line else "artifact", "idle"))
    found = re.fullmatch(
        r"(?:the first |each )?(?P<kind>.*?)(?: you cast(?P<which>.*?)(?: each turn)?)? costs? "
        r"\{(?P<less>[\dx])\} less to cast(?:,? (?:for each|where x is) (?P<scale>.*?))?\.",
        line,
    )
    if not found or (found["which"] is None and found["kind"] not in (SELF, "spells")):
        return None
    times = 1 if found["less"] == "x" else int(found["less"])
    amount = read_amount(found["scale"], times) if found["scale"] else Amount(times)
    kind = found["kind"] + (found["which"] or "")
    kind = re.sub(r"spell that's (.*)", r"\1 spells", kind)
    return Discount(kind, amount) if amount and re.fullmatch(f"~|{KIND}", kind) else None


def _shared_source(line: str) -> Source | None:
    """Read mana that a card adds to other permanents, or lets them make."""
    if found := re.match(
        r"whenever enchanted (\w+) is tapped for mana, its controller adds an additional (.*)\.",
        line,
    ):
        mana = read_mana(found[2])
        return mana and Source(mana, condition=Condition(found[1]))
    if found := re.match(r'enchanted land has "\{t\}: add two mana', line):
        return Source(AddMana((ANY_COLOUR,)))
    if found := re.match(
        rf"whenever (?:you tap|a player taps) an? ({KIND}) for (mana|\{{c\}}), "
        r"(?:that player )?adds? (?:an additional )?([^.]*)\.",
        line,
    ):
        kind = found[1] if found[2] == "mana" else "colorless land"
        mana = read_mana(found[3])
        return mana and Source(mana._replace(amount=Amount(1, kind, "makers")))
    if found := re.match(r"if you tap a \w+ for mana, it produces (twice|three times)", line):
        return Source(AddMana((ANY_COLOUR,), Amount(1 if found[1] == "twice" else 2, "land")))
    if found := re.match(
        rf"(?:other |each |all )?({KIND})(?: you control)? ha(?:ve|s) (?:\w+ and )?"
        r'"\{t\}: add ([^.]*)\."',
        line,
    ):
        mana = None if found[1].startswith("enchanted") else read_mana(found[2])
        return mana and Source(mana._replace(amount=Amount(1, found[1], "idle")))
    return None


def _read_ability(card: Card, line: str, text: str, play: Play) -> None:
    if found := re.match(r"([iv, ]+) — (.*)", line):
        effects = _effects(_LABEL.sub("", found[2]))
        for chapter in map(_CHAPTERS.index, found[1].split(", ")) if effects else ():
            play.abilities.append(
                Ability("chapter" if chapter else "resolves", effects, chapter=chapter)
            )
    elif found := re.match(r"\[([+−]?)(\d+)\]: (.*)", line):
        is_minus, effects = found[1] == "−", _effects(found[3])
        if (
            effects
            and not play.abilities
            and (not is_minus or int(found[2]) <= _MOST_LOYALTY_SPENT)
        ):
            events: list[Event] = ["resolves"] if is_minus else ["resolves", "turn"]
            play.abilities += [Ability(event, effects) for event in events]
    elif found := _TRIGGER.fullmatch(line):
        _read_triggered(card, found, text, play)
    elif found := re.fullmatch(r'([^:".]*): (.*)', line):
        _read_activated(found[1], found[2], text, play)
    elif not card.is_permanent and not play.abilities and (effects := _effects(line)):
        if "•" in line or not _NEEDS_TARGET.search(text):
            play.abilities.append(Ability("resolves", effects))
    elif not card.is_permanent and play.abilities and "instead" not in line:
        first = play.abilities[0]
        play.abilities[0] = first._replace(effects=first.effects + _effects(line))


def _effects(text: str) -> tuple[Effect, ...]:
    """Read an effect or, if it has modes, the mode that ramps or else the first that is read."""
    text = re.sub(r"for each color among (.*?), add one mana of that color", _per_colour, text)
    text = re.sub(r"(for each [^,.]*), (create a treasure token)", r"\2 \1", text)
    text = _DIE.sub(lambda die: f"create {int(die[1]) // 2} treasure tokens", text)
    if "•" not in text:
        effects = tuple(read_effects(text))
        return effects if any(map(_is_gain, effects)) else ()
    modes = [_LABEL.sub("", mode.strip()) for mode in text.split("•")[1:]]
    read = [_effects(mode) for mode in modes if not _NEEDS_TARGET.search(mode)]
    if re.match(r"choose (one or more|any number)", text):
        return sum(read, ())
    return max(read, key=lambda mode: (any(map(_is_ramp, mode)), bool(mode)), default=())


def _per_colour(found: re.Match[str]) -> str:
    return f"add one mana of any color for each color among {found[1]}"


def _is_gain(effect: Effect) -> bool:
    if isinstance(effect, Move):
        return effect.source != "battlefield" and effect.to in ("hand", "battlefield", "top")
    return not isinstance(effect, Draw) or effect.to == "hand"


def _read_triggered(card: Card, found: re.Match[str], text: str, play: Play) -> None:
    trigger, proviso, effect = found.groups()
    condition = read_condition(proviso) if proviso else None
    if proviso and not condition and proviso != "you cast it":
        return
    if "combat damage" in trigger and trigger.startswith("whenever ~ "):
        effect = effect.replace("that many", str(fixed_part(card.power) or 0))
    elif re.match(r"whenever a creature you control deals combat damage", trigger) and (
        "that many treasure tokens" in effect
    ):
        trigger = "whenever you attack"
        effect = "create x treasure tokens, where x is the total power of creatures"
    if not (effects := _effects(effect)):
        return
    if (equip := re.search(r"^equip \{(\d)\}", text, re.MULTILINE)) and "equipped" in trigger:
        play.extra_mana, trigger = int(equip[1]), "whenever you attack"
    is_limited = "only once each turn" in effect
    for event, kind, needs in _events(trigger):
        ability = Ability(event, effects, kind, condition=condition or needs)
        play.abilities.append(ability._replace(is_once_a_turn=is_limited))
    if "sacrifice it unless it escaped" in text:
        leaves = Move("battlefield", SELF, "graveyard")
        play.abilities.append(Ability("resolves", (leaves,)))


def _events(trigger: str) -> Iterator[tuple[Event, str, Condition | None]]:
    trigger = re.sub(r"^when(ever)? ", "", trigger)
    if re.match(r"(~ enters|you cast ~)($| or| and)", trigger):
        yield "resolves", "", None
    if re.match(rf"~ (enters or )?{_ATTACKS}($| or)", trigger) or re.fullmatch(
        r"at the beginning of (your|each|each player's) (upkeep|draw step|end step|"
        r"(first|precombat) main phase)|at the beginning of combat on your turn",
        trigger,
    ):
        yield "turn", "", None
    elif found := re.fullmatch(rf"you attack|one or more ({KIND}) you control {_ATTACKS}", trigger):
        yield "turn", "", Condition(found[1] or "creature")
    elif found := re.fullmatch(rf"an? ({KIND}) you control {_ATTACKS}", trigger):
        yield "turn", found[1], None
    elif found := re.fullmatch(
        rf"(~ or another|another|an?|one or more(?: other)?) ({KIND}) you control"
        r"( with (?:power|mana value) \d+ or \w+)? enters?",
        trigger,
    ):
        if found[1].startswith(SELF):
            yield "resolves", "", None
        yield "enters", found[2] + (found[3] or ""), None
    elif re.fullmatch(r"(you cast your|a player casts their) second spell each turn", trigger):
        yield "second spell", "", None
    elif found := re.fullmatch(rf"you (?:cast(?: or copy)?|(play)) an? ({KIND})", trigger):
        yield "enters" if found[1] else "cast", found[2], None


def _read_activated(cost: str, effect: str, text: str, play: Play) -> None:
    if found := re.match(r"(exile target land card from a graveyard)\. (.*)", effect):
        cost, effect = f"{cost}, {found[1]}", found[2]
    paid = _activation(cost)
    proviso = re.search(r"activate only if (.*?)\.", effect)
    condition = read_condition(proviso[1]) if proviso else None
    if among := re.search(r"(add one mana of any color) among (.*?) you control", effect):
        effect, condition = among[1], Condition(among[2])
    if untaps := re.fullmatch(
        rf"untap (?:another |up to )?({NUMBER} )?target (land|forest|permanent)s?\.", effect
    ):
        mana = "{g}" if untaps[2] == "forest" else "mana of any color"
        effect, condition = f"add {untaps[1] or 'one '}{mana}", Condition(untaps[2])
    effects = _effects(effect)
    if paid is None or not effects or "put ~ on top" in effect or (proviso and not condition):
        return
    ability = paid._replace(effects=effects, condition=condition or paid.condition)
    if not isinstance(makes := effects[0], AddMana):
        # Giving up a mana rock or another permanent for a card is a play for the late game.
        is_ramp = any(map(_is_ramp, effects))
        if is_ramp or not (play.sources or any(one.kind != SELF for one in ability.sacrifices)):
            play.abilities.append(ability)
    elif ability.sacrifices or "~ doesn't untap during your untap step" in text:
        if len(makes.mana) > len(ability.mana_cost) and not _RESTRICTION.search(effect):
            play.abilities.append(_used_once(ability._replace(effects=(makes,))))
    elif ability.taps or "only once each turn" in effect or ability.condition:
        restricted = _RESTRICTION.search(effect)
        only_for = (restricted[1] or "") if restricted else None
        if "can't be spent" in effect:
            only_for = ""
        if len(makes.mana) > len(ability.mana_cost) or makes.amount.kind:
            play.sources.append(Source(makes, ability.mana_cost, ability.condition, only_for))


def _used_once(ability: Ability) -> Ability:
    if Move("hand", SELF, "exile") in ability.sacrifices:
        return ability._replace(event="from hand", sacrifices=())
    # A rock that does not untap is as good as gone once it has been tapped.
    spent = ability.sacrifices or (Move("battlefield", SELF, "exile"),)
    return ability._replace(event="once", sacrifices=spent)


def _activation(cost: str) -> Ability | None:
    """Read an activation cost into an ability with no effects, or None if it cannot be paid."""
    ability = Ability("activated", (), taps="{t}" in cost)
    for part in cost.split(", "):
        if re.fullmatch(_MANA, part):
            ability = ability._replace(mana_cost=parse_cost(part.upper())[1])
        elif sacrifice := _card_cost(part):
            ability = ability._replace(sacrifices=(*ability.sacrifices, sacrifice))
        elif found := re.fullmatch(rf"tap an untapped ({KIND}) you control", part):
            ability = ability._replace(condition=Condition(found[1]))
        elif not _FREE_COST.fullmatch(part):
            return None
    return ability
