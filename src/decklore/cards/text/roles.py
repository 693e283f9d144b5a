"""Gives cards the roles that deck builders count: land, ramp, draw, removal and board wipe."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from decklore.cards.card import Card
from decklore.cards.frame import card_frame
from decklore.cards.text import patterns as p
from decklore.cards.text.normalise import FACE_SEPARATOR, normalise, plain_text
from decklore.cards.text.patterns import EVERY, QUALITIES, TARGET, THREAT, any_of, polars_pattern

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
# With fewer, a card's tags are mostly about its name or set: what it does is still to be tagged.
_FEWEST_TAGS = 4


def with_roles(cards: Sequence[Card], tags: Mapping[str, Collection[str]]) -> list[Card]:
    """Return the cards with the roles that users see: from tags, or from text if untagged."""
    by_text = card_roles(card_frame(cards)).to_list()
    return [
        replace(card, roles=_seen_roles(card, read, tags.get(card.oracle_id or "", ())))
        for card, read in zip(cards, by_text, strict=True)
    ]


def _seen_roles(card: Card, by_text: list[str], tags: Collection[str]) -> tuple[str, ...]:
    if card.is_land or not tags:
        return tuple(by_text)
    roles = [role for role in _ROLE_TAGS if _is_tagged(role, card, by_text, tags)]
    return tuple(roles if roles or len(tags) >= _FEWEST_TAGS else by_text)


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
