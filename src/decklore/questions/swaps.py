"""Like-for-like swaps: a card that does the same job and suits the deck better."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from decklore.cards.card import Card
from decklore.questions.candidates import Candidates
from decklore.questions.cuts import Cuts, has_land_face
from decklore.questions.evidence import Evidence

_LEAST_RATIO = 2
_LEAST_GAIN = 0.1
"""As a part of the best add's score."""


class Swap(Struct):
    cut: str
    add: str
    similarity: float


def find_swaps(
    candidates: Candidates,
    evidence: Evidence,
    cuts: Cuts,
    leaving: Collection[Card],
    limit: int,
) -> list[Swap]:
    """For the cards that are leaving; then up to `limit` for others that gain most by it."""
    best = next(map(candidates.score, candidates), 0)
    options = defaultdict(list)
    for old, new, similarity in evidence.substitutes():
        if old in cuts.required:
            is_better = True
        elif old in cuts.expendable:
            score = cuts.scores[old]
            bar = max(_LEAST_RATIO * score, 0 if old in leaving else score + _LEAST_GAIN * best)
            is_better = candidates.score(new) > bar
        else:
            continue
        if is_better and candidates.allows(new) and _is_alike(old, new, candidates, evidence):
            options[old].append((new, similarity))

    def gain(old: Card) -> float:
        return max(candidates.score(new) for new, _ in options[old]) - cuts.scores[old]

    staying = sorted(options.keys() - leaving, key=lambda old: (-gain(old), old.name))
    swaps: dict[Card, Swap] = {}
    for old in [*leaving, *staying]:
        free = [(new, similarity) for new, similarity in options[old] if new not in swaps]
        if free and (old in leaving or (limit := limit - 1) >= 0):
            new, similarity = max(free, key=lambda option: candidates.score(option[0]) * option[1])
            swaps[new] = Swap(old.name, new.name, similarity)
    return list(swaps.values())


def _is_alike(old: Card, new: Card, candidates: Candidates, evidence: Evidence) -> bool:
    """The new card keeps the old one's roles, colours of mana and place on the curve."""
    if old.is_land != new.is_land or (has_land_face(old) and not has_land_face(new)):
        return False
    colours, new_colours = (candidates.useful_mana(card) for card in (old, new))
    return (
        set(evidence.roles(old)) <= set(evidence.roles(new))
        and colours - {"C"} <= new_colours
        and bool(new_colours or not (colours and old.is_land))
        and -2 <= new.mana_value - old.mana_value <= 1
    )
