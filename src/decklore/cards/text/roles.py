"""The jobs that deck builders count: lands, ramp, card draw, spot removal and board wipes."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from decklore.cards.card import Card
from decklore.cards.frame import card_frame
from decklore.cards.text.normalise import ascii_pattern, plain_text

# Words within one sentence.
_GAP = r"[^.\n]*"
_THREAT = r"(creature|artifact|enchantment|planeswalker|permanent)"
_LAND = r"(land|forest|plains|island|swamp|mountain)"
_QUALITIES = r"([\w/-]+,? ){0,4}?"
_TARGET = rf"(up to \w+ |any number of |two |three |x |another )?(other )?target {_QUALITIES}"
_EVERY = rf"(all|each) {_QUALITIES}"
_SHRINKS = r"gets? [+-]\w+/-[1-9x]"

_RAMP = (
    r"\badds? (\{|\w+ mana|an amount|an additional|that much|mana|\w+ \{)",
    rf"search(es)? (your|their) library for {_GAP}{_LAND}{_GAP}(\. [^.\n]*)?onto the battlefield",
    rf"(put|return) {_GAP}\bland cards?{_GAP} (on)?to the battlefield",
    r"play (an|two|up to \w+) additional lands?",
    r"(^|[^s] )create [^.\n]*(treasure|gold|powerstone) token",
    r"(produces|produce) (twice|three times) as much",
    r"\{t\}: untap (target|two target|x target) (land|forest)",
)
_DRAW = (
    r"\bdraw (\w+|up to \w+|that many) (additional )?cards?\b",
    r"\bdraw cards\b",
    r"(target player|each player)[^.\n]* draws (\w+ )?(additional )?cards",
    r"each player[^.\n]* draws? an? (additional )?card",
    rf"exile the top {_GAP}of your library[^\n]*you may play",
    rf"(reveal|look at) the top {_GAP}of your library[^\n]*put "
    r"(that card|two of them|one pile|the rest) into your hand",
    r":[^\n]*exile the top card of your library[^\n]*put that card into your hand",
    r"(whenever|at the beginning of)[^\n]*\binvestigate",
    r"you become the monarch",
)
_REMOVAL = (
    rf"(destroy|exile) {_TARGET}{_THREAT}",
    rf"(return|put) {_TARGET}{_THREAT}{_GAP}(owner's|owners') (hand|library|libraries)",
    rf"owner of {_TARGET}{_THREAT}{_GAP} (shuffles|puts) it",
    rf"damage {_GAP}(to|among) (any (other )?target|{_TARGET}(creature|planeswalker))",
    r"damage divided as you choose",
    rf"target creature{_GAP} {_SHRINKS}",
    rf"-1/-1 counters? on {_TARGET}creature",
    r"\bfights? (up to \w+ |another )?(other )?target",
    rf"(opponent|player) sacrifices (an?|two) {_QUALITIES}{_THREAT}",
    rf"enchanted {_THREAT} (can't attack(,| or) block|doesn't untap)",
    rf"enchanted {_THREAT} {_GAP}loses all (other )?(card types|abilities)",
)
_WIPE = (
    rf"(destroy|exile) {_EVERY}{_THREAT}",
    rf"(return|put) {_EVERY}{_THREAT}{_GAP}(owner's|owners') (hand|library|libraries)",
    rf"([2-9x]|[0-9][0-9]|that much) damage to each {_QUALITIES}creature",
    rf"damage (equal {_GAP} to each {_QUALITIES}creature|to each {_QUALITIES}creature{_GAP} equal)",
    rf"(all|each) {_QUALITIES}creatures?{_GAP} {_SHRINKS}",
    rf"creatures (your opponents control|target player controls) {_SHRINKS}",
    rf"-1/-1 counters? on each {_QUALITIES}creature",
    rf"each (player|opponent){_GAP} sacrifices (all {_QUALITIES}{_THREAT}|the rest)",
    rf"each player{_GAP} sacrifices (x|three|four|six|thirteen) creatures",
)
# Wording that the patterns above would misread, taken out first.
_DECOYS = (
    r"(when|whenever|if) (you|an opponent|a player)( would)? draws?[^,\n]*,",
    r"(^|\n)[^\n:]*discard ~: [^\n]*",
    r"draw a card, then discard a card|discard a card(:|\. if you do,) draw a card",
    rf"\b(target|all|each) {_QUALITIES}{_THREAT}s? (cards?|spells?|you (control|own))\b",
    rf"exile {_TARGET}{_THREAT}[^\n]*return (it|that card|them|those cards) to the battlefield",
    r"\{[1-9]\}(, \{t\})?(, sacrifice ~)?: add (one mana|\{.\}[., ])",
    rf"prevent {_GAP}",
    rf"its controller (may search|creates) {_GAP}",
)
_REPEATS = r"(whenever|at the beginning of|:)[^\n]*draw a card|draw a card for "


class _Tagging(NamedTuple):
    """Scryfall's tags for a role. A renamed tag keeps its old names as aliases."""

    sure: set[str]
    broad: set[str]
    """These give the role too, but beside a `doubtful` tag only if the card's text agrees."""
    doubtful: set[str]


_TAGGINGS = {
    # Giving an opponent a land, or returning any permanent, is tagged as ramp.
    "ramp": _Tagging({"mana-rock", "mana-dork"}, {"ramp"}, {"removal", "reanimate"}),
    "draw": _Tagging({"impulsive-draw"}, {"draw"}, {"cantrip", "loot", "rummage"}),
    "removal": _Tagging({"spot-removal"}, {"removal"}, {"sweeper"}),
    "wipe": _Tagging({"sweeper"}, set(), set()),
}
# With fewer, a card's tags are mostly about its name or set: what it does is still to be tagged.
_FEWEST_TAGS = 4


def with_roles(cards: Sequence[Card], tags: Mapping[str, Collection[str]]) -> list[Card]:
    """The cards with the roles that users see: by their tags, or by their text if untagged."""
    by_text = card_roles(card_frame(cards)).to_list()
    return [
        replace(card, roles=_seen_roles(card, read, tags.get(card.oracle_id or "", ())))
        for card, read in zip(cards, by_text, strict=True)
    ]


def _seen_roles(card: Card, by_text: list[str], tags: Collection[str]) -> tuple[str, ...]:
    if card.is_land or not tags:
        return tuple(by_text)
    roles = [role for role in _TAGGINGS if _is_tagged(role, card, by_text, tags)]
    return tuple(roles if roles or len(tags) >= _FEWEST_TAGS else by_text)


def _is_tagged(role: str, card: Card, by_text: list[str], tags: Collection[str]) -> bool:
    sure, broad, doubtful = (not names.isdisjoint(tags) for names in _TAGGINGS[role])
    if role in by_text:
        return sure or broad or (role == "draw" and "card-advantage" in tags)
    # The tag for drawing covers cards that only replace themselves, which the text tells apart.
    replaces_itself = role == "draw" and "draw a card" in card.rules_text.lower()
    return sure or (broad and not doubtful and not replaces_itself)


def card_roles(cards: pl.DataFrame) -> pl.Series:
    """For each card, a list drawn from `land`, `ramp`, `draw`, `removal` and `wipe`.

    Read from types and rules text, so an oddly worded card can be missed. A land is only a land.
    """
    text, is_land = pl.col("text"), pl.col("is_land")
    overloads = text.str.contains(r"(^|\n)overload ")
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
    front = text.str.split("\n//\n").list.first()
    return (
        cards.with_columns(text=plain_text(cards))
        .with_columns(pl.when(land_on_back).then(front).otherwise(text))
        .select("is_land", text.str.replace_all(_any_of(_DECOYS), " "))
        .select(roles=pl.concat_list(roles).list.drop_nulls())
        .to_series()
    )


def _says(patterns: tuple[str, ...], text: pl.Expr) -> pl.Expr:
    return text.str.contains(_any_of(patterns))


def _any_of(patterns: tuple[str, ...]) -> str:
    return ascii_pattern("|".join(patterns))


def _without_cantrips(text: pl.Expr) -> pl.Expr:
    """Drop a one-off "draw a card": it replaces the card itself, which is no card advantage."""
    repeats = text.str.replace_all(r"sacrifice ~[^\n:]*:", "").str.contains(_REPEATS)
    return pl.when(repeats).then(text).otherwise(text.str.replace("draw a card", ""))
