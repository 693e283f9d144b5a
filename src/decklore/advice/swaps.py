"""Like-for-like swaps: a card that does the same job and suits the deck better."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from decklore.advice.candidates import Candidates
from decklore.advice.cuts import Cuts, has_land_face
from decklore.advice.evidence import Evidence
from decklore.cards.card import Card

_RIVAL_ADDS = 30
"""A swap must gain half of what the last of this many adds scores."""

_LANDS_CONSIDERED = 30
_BASIC_TYPES = frozenset({"Plains", "Island", "Swamp", "Mountain", "Forest"})
_SPEEDS_UP = ("Sorcery",), ("Instant",)
_ALWAYS_TAPPED = re.compile(r"^[\w ,'-]+ enters( the battlefield)? tapped\.", re.MULTILINE)
_PLAIN_COLOURS = re.compile(r"^\(?\{T\}(, Pay 1 life)?: Add (?!\{C\}\.)", re.MULTILINE)
_STRINGS_ATTACHED = re.compile(
    r"Spend this mana only|Activate only|any (color that|type)|opponent creates|, sacrifice "
)


class Swap(Struct):
    cut: str
    add: str
    reason: str


Option = tuple[Card, Card, str]


def find_swaps(
    candidates: Candidates, evidence: Evidence, cuts: Cuts, leaving: Sequence[Card], limit: int
) -> list[Swap]:
    """For the cards that are leaving; then up to `limit` for others that gain most by it."""
    least_gain = min(map(candidates.score, islice(candidates, _RIVAL_ADDS)), default=0) / 2

    def gain(option: Option) -> float:
        return candidates.score(option[1]) - cuts.scores[option[0]]

    def is_worth_it(option: Option) -> bool:
        old = option[0]
        if old in cuts.required:
            return candidates.score(option[1]) > least_gain
        if old in leaving:
            return gain(option) > 0
        return old in cuts.expendable and gain(option) > max(least_gain, cuts.scores[old])

    options = [*_substitutes(candidates, evidence, leaving), *_untapped_lands(candidates)]
    ranked = sorted(filter(is_worth_it, options), key=lambda o: (o[0] not in leaving, -gain(o)))
    swaps, used = [], set[Card]()
    for old, new, reason in ranked:
        if used.isdisjoint((old, new)) and (old in leaving or limit > 0):
            limit -= old not in leaving
            used |= {old, new}
            swaps.append(Swap(old.name, new.name, reason))
    return swaps


def _substitutes(
    candidates: Candidates, evidence: Evidence, leaving: Sequence[Card]
) -> Iterator[Option]:
    """A card that may stay makes way only for one of higher quality, and a land not even then."""
    for option in evidence.substitutes:
        old, new = option.card, option.other
        if (
            (old in leaving or (option.is_upgrade and not old.is_land))
            and candidates.allows(new)
            and set(evidence.roles(old)) <= set(evidence.roles(new))
            and _keeps_its_place(old, new)
            and _keeps_mana(old, new, candidates)
        ):
            yield old, new, f"The same job (similarity {option.score:.2f})."


def _untapped_lands(candidates: Candidates) -> Iterator[Option]:
    lands = islice((card for card in candidates if card.is_land), _LANDS_CONSIDERED)
    untapped = [land for land in lands if _is_untapped_source(land)]
    for old in candidates.others:
        is_dual = old.is_land and len(candidates.useful_mana(old) - {"C"}) > 1
        # A land that searches for others may be there as ramp.
        if is_dual and _ALWAYS_TAPPED.search(old.rules_text) and "Search" not in old.rules_text:
            for new in untapped:
                stays_fetchable = _BASIC_TYPES.intersection(old.subtypes) <= set(new.subtypes)
                if stays_fetchable and _keeps_mana(old, new, candidates):
                    yield old, new, "The same colours, and it can enter untapped."


def _is_untapped_source(land: Card) -> bool:
    """It gives its colours for any spell, whatever else is in play."""
    text = land.rules_text
    has_catch = _ALWAYS_TAPPED.search(text) or _STRINGS_ATTACHED.search(text)
    return bool(_PLAIN_COLOURS.search(text) and not has_catch)


def _keeps_its_place(old: Card, new: Card) -> bool:
    """Among the deck's types and on its curve."""
    return (
        (not set(old.types).isdisjoint(new.types) or (old.types, new.types) == _SPEEDS_UP)
        and old.is_land == new.is_land
        and has_land_face(old) <= has_land_face(new)
        and -3 <= new.mana_value - old.mana_value <= 1
    )


def _keeps_mana(old: Card, new: Card, candidates: Candidates) -> bool:
    mana, new_mana = candidates.useful_mana(old), candidates.useful_mana(new)
    return mana - {"C"} <= new_mana and bool(new_mana or not mana)
