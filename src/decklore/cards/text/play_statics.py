"""Reads the static abilities that bear on mana: discounts, extra lands and shared mana."""

import re

from decklore.cards.mana.costs import parse_cost
from decklore.cards.mana.lands import Condition
from decklore.cards.mana.production import ANY_COLOUR
from decklore.cards.text.effects import (
    KIND,
    NUMBER,
    SELF,
    AddMana,
    Amount,
    ExtraLands,
    number,
    read_amount,
    read_mana,
)
from decklore.cards.text.play import Ability, Discount, Play, Source


def read_static(line: str, play: Play) -> bool:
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
    if found := re.fullmatch(rf"({KIND}) you cast have affinity for (\w+)\.", line):
        return Discount(found[1], Amount(1, found[2]))
    if found := re.match(rf"({KIND}) you cast cost ((?:\{{[wubrg]\}})+) less to cast\.", line):
        return Discount(found[1], Amount(0), parse_cost(found[2].upper())[1])
    granted = re.fullmatch(rf"({KIND}) you cast have (?:convoke|improvise)\.", line)
    if granted or re.fullmatch(r"convoke|improvise", line.rpartition(", ")[2]):
        helpers = Amount(1, "creature" if "convoke" in line else "artifact", "idle")
        return Discount(granted[1] if granted else SELF, helpers)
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
    if found := re.match(r"if you tap a (basic )?\w+ for mana, it produces (twice|three)", line):
        amount = Amount(1 if found[2] == "twice" else 2, f"{found[1] or ''}land")
        return Source(AddMana((ANY_COLOUR,), amount))
    if found := re.match(
        r'(?:enchanted|equipped) creature [^"]*"\{t\}: add ([^.]*)\.'
        r'(?: spend this mana only to cast spells\.)?"',
        line,
    ):
        mana = read_mana(found[1])
        if mana and not mana.amount.kind:
            return Source(mana._replace(amount=Amount(1, "creature", "idle", most=1)))
    if found := re.match(
        rf"(?:other |each |all )?({KIND})(?: you control)? ha(?:ve|s) (?:\w+ and )?"
        r'"\{t\}: add ([^.]*)\."',
        line,
    ):
        mana = None if found[1].startswith("enchanted") else read_mana(found[2])
        return mana and Source(mana._replace(amount=Amount(1, found[1], "idle")))
    return None
