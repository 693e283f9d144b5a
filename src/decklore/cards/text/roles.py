"""Gives cards the roles that deck builders count: land, ramp, draw, removal and so on."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from decklore.cards.card import Card
from decklore.cards.frame import card_frame
from decklore.cards.tags import FEWEST_TAGS
from decklore.cards.text import patterns as p
from decklore.cards.text.abilities import card_abilities
from decklore.cards.text.functions import card_functions
from decklore.cards.text.normalise import FACE_SEPARATOR, normalise, plain_text
from decklore.cards.text.patterns import EVERY, QUALITIES, TARGET, THREAT, any_of, polars_pattern
from decklore.cards.text.power import is_tutor

_RAMP = (
    p.ADDS_MANA,
    p.PUTS_OUT_LAND,
    p.PLAYS_EXTRA_LANDS,
    p.MAKES_TREASURE,
    p.MULTIPLIES_MANA,
    r"\{t\}: untap (target|two target|x target) (land|forest)",
)
_DRAW = (
    r"\bdraw (\w+|up to \w+|that many) (additional )?cards?\b",
    r"\bdraw cards\b",
    r"(target player|each player)[^.\n]* draws (\w+ )?(additional )?cards",
    r"each player[^.\n]* draws? an? (additional )?card",
    p.PLAYS_FROM_EXILE,
    r"(reveal|look at) the top …of your library[^\n]*put "
    r"(that card|two of them|one pile|the rest) into your hand",
    r":[^\n]*exile the top card of your library[^\n]*put that card into your hand",
    r"(whenever|at the beginning of)[^\n]*\binvestigate",
    r"you become the monarch",
)
_REMOVAL = (
    p.destroys(TARGET, THREAT),
    p.bounces(TARGET),
    p.TUCKS,
    p.BURNS,
    p.SHRINKS_ONE,
    p.FIGHTS,
    p.FORCES_SACRIFICE,
    p.PACIFIES,
    f"enchanted {THREAT} …{p.LOSES_ABILITIES}",
)
_WIPE = (
    p.destroys(EVERY, THREAT),
    p.bounces(EVERY),
    # One damage to each creature kills too few to count.
    f"([2-9x]|[0-9][0-9]|that much) damage {p.TO_EACH_CREATURE}",
    f"damage (equal … {p.TO_EACH_CREATURE}|{p.TO_EACH_CREATURE}… equal)",
    p.SHRINKS_MANY,
    p.FORCES_MASS_SACRIFICE,
)
# The patterns above would misread this wording, so it is taken out first.
_DECOYS = (
    r"(when|whenever|if) (you|an opponent|a player)( would)? draws?[^,\n]*,",
    r"(^|\n)[^\n:]*discard ~: [^\n]*",
    r"draw a card, then discard a card|discard a card(:|\. if you do,) draw a card",
    rf"\b(target|all|each) {QUALITIES}{THREAT}s? (cards?|spells?|you (control|own))\b",
    rf"exile {TARGET}{THREAT}[^\n]*return (it|that card|them|those cards) to the battlefield",
    r"\{[1-9]\}(, \{t\})?(, sacrifice ~)?: add (one mana|\{.\}[., ])",
    "prevent …",
    "its controller (may search|creates) …",
)
_REPEATS = r"(whenever|at the beginning of|:)[^\n]*draw a card|draw a card for "


_RECURRED_KINDS = (
    "any", "permanent", "nonland", "creature", "artifact", "enchantment", "instant", "sorcery",
)  # fmt: skip


class _RoleTags(NamedTuple):
    """The Scryfall tags that stand for one role. A renamed tag keeps its old names as aliases."""

    sure: set[str]
    broad: set[str]
    """These give the role too, but beside a `doubtful` tag only if the card's text agrees."""
    doubtful: set[str]


_ROLE_TAGS = {
    # Giving an opponent a land, or returning any permanent, is tagged as ramp.
    "ramp": _RoleTags({"mana-rock", "mana-dork"}, {"ramp"}, {"removal", "reanimate"}),
    "draw": _RoleTags({"impulsive-draw"}, {"draw"}, {"cantrip", "loot", "rummage"}),
    "removal": _RoleTags({"spot-removal"}, {"removal"}, {"sweeper"}),
    "wipe": _RoleTags({"sweeper"}, set(), set()),
}


class _RoleSigns(NamedTuple):
    tags: set[str]
    functions: set[str]
    """These give the role to a card with too few tags to go by."""


# The broad tag for recursion is not used, since it covers cards that only bring themselves back.
_OTHER_ROLE_SIGNS = {
    "counterspell": _RoleSigns({"counterspell"}, {"counters a spell"}),
    "protection": _RoleSigns(
        {"protects-permanent", "protects-creature", "protects-all"},
        {"protects one", "protects many"},
    ),
    "recursion": _RoleSigns(
        {
            *(f"{way}-{kind}" for way in ("reanimate", "regrowth") for kind in _RECURRED_KINDS),
            "cast-from-graveyard",
        },
        {"reanimates", "returns to hand"},
    ),
}


def with_roles(cards: Sequence[Card], tags: Mapping[str, Collection[str]]) -> list[Card]:
    """Return the cards with the roles that users see: from tags, or from text if untagged."""
    frame = card_frame(cards)
    by_text = card_roles(frame).to_list()
    functions = card_functions(card_abilities(frame))[0].group_by("card_id").agg("function")
    functions_of = dict(functions.iter_rows())
    found = []
    for card, read in zip(cards, by_text, strict=True):
        own_tags = tags.get(card.oracle_id or "", ())
        others = _other_roles(card, functions_of.get(card.card_id, ()), own_tags)
        found.append(replace(card, roles=_seen_roles(card, read, own_tags), other_roles=others))
    return found


def _other_roles(card: Card, functions: Collection[str], tags: Collection[str]) -> tuple[str, ...]:
    """Return a card's `OTHER_ROLES`. Tutors are read from the text alone, as `check` reads them."""
    if card.is_land:
        return ()
    is_tagged = len(tags) >= FEWEST_TAGS
    roles = [
        role
        for role, signs in _OTHER_ROLE_SIGNS.items()
        if not signs.tags.isdisjoint(tags)
        or (not is_tagged and not signs.functions.isdisjoint(functions))
    ]
    return ("tutor", *roles) if is_tutor(card) else tuple(roles)


def _seen_roles(card: Card, by_text: list[str], tags: Collection[str]) -> tuple[str, ...]:
    if card.is_land or not tags:
        return tuple(by_text)
    roles = [role for role in _ROLE_TAGS if _is_tagged(role, card, by_text, tags)]
    return tuple(roles if roles or len(tags) >= FEWEST_TAGS else by_text)


def _is_tagged(role: str, card: Card, by_text: list[str], tags: Collection[str]) -> bool:
    sure, broad, doubtful = (not names.isdisjoint(tags) for names in _ROLE_TAGS[role])
    if role in by_text:
        return sure or broad or (role == "draw" and "card-advantage" in tags)
    # The tag for drawing covers cards that only replace themselves, which the text tells apart.
    text = normalise(card.rules_text, card.name, card.type_line, keep_reminders=True)
    replaces_itself = role == "draw" and "draw a card" in text
    return sure or (broad and not doubtful and not replaces_itself)


def card_roles(cards: pl.DataFrame) -> pl.Series:
    """Return each card's roles, a list drawn from `land`, `ramp`, `draw`, `removal` and `wipe`.

    They come from rules text, so an oddly worded card can be missed. A land has no other role.
    """
    text, is_land = pl.col("text"), pl.col("is_land")
    overloads = text.str.contains(p.OVERLOAD)
    has_role = {
        "ramp": _says(_RAMP, text),
        "draw": _says(_DRAW, _without_cantrips(text)),
        "removal": _says(_REMOVAL, text),
        "wipe": _says(_WIPE, text) | (overloads & _says(_REMOVAL, text)),
    }
    roles = [pl.when(is_land).then(pl.lit("land"))] + [
        pl.when(~is_land & says).then(pl.lit(role)) for role, says in has_role.items()
    ]
    # A land on a spell's back is played as the turn's land, which is no ramp.
    land_on_back = (pl.col("layout") == "modal_dfc") & pl.col("type_line").str.contains("// .*Land")
    front = text.str.split(FACE_SEPARATOR).list.first()
    return (
        cards.with_columns(text=plain_text(cards))
        .with_columns(pl.when(land_on_back).then(front).otherwise(text))
        .select("is_land", text.str.replace_all(polars_pattern(any_of(*_DECOYS)), " "))
        .select(roles=pl.concat_list(roles).list.drop_nulls())
        .to_series()
    )


def _says(patterns: tuple[str, ...], text: pl.Expr) -> pl.Expr:
    return text.str.contains(polars_pattern(any_of(*patterns)))


def _without_cantrips(text: pl.Expr) -> pl.Expr:
    """Drop a one-off "draw a card": it replaces the card itself, which is no card advantage."""
    repeats = text.str.replace_all(r"sacrifice ~[^\n:]*:", "").str.contains(_REPEATS)
    return pl.when(repeats).then(text).otherwise(text.str.replace("draw a card", ""))
