"""Reduces a deck to the number of cards of each kind, where a kind is a combination of groups."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from decklore.odds.errors import ImpossibleError, OddsError, check_range, did_you_mean, error_at
from decklore.odds.game import MAX_SIZE
from decklore.odds.parser import group_key
from decklore.odds.syntax import Kind, Name


@dataclass(frozen=True)
class Decklist:
    """A deck given as a list of individual cards, rather than as the sizes of groups.

    Attributes:
        copies: The copies of each card that is shuffled.
        find: Gives the cards that a name in a query stands for, or raises `OddsError`.
        assumptions: Sentences to add to those of every answer.
    """

    copies: Mapping[str, int]
    find: Callable[[str], Collection[str]]
    assumptions: Sequence[str] = ()


DeckContents: TypeAlias = Mapping[str, int] | Decklist
"""A deck, given either as the size of each group or as a `Decklist`."""


def kinds_of(deck: DeckContents, size: int, names: Iterable[Name]) -> dict[Kind, int]:
    """Count the deck's cards of each kind. Only the groups in `names` distinguish two cards."""
    decklist = deck if isinstance(deck, Decklist) else _from_groups(deck, size)
    members: dict[str, Collection[str]] = {}
    for name in names:
        if name.key not in members:
            try:
                members[name.key] = decklist.find(name.text)
            except OddsError as error:
                raise error_at(name.source, name.start, name.end, str(error)) from None
    kinds: Counter[Kind] = Counter()
    for card, copies in decklist.copies.items():
        check_range(f"The copies of {card!r}", copies, 0, MAX_SIZE)
        kinds[frozenset(key for key in members if card in members[key])] += copies
    return dict(+kinds)


def group_kind(group: str) -> Kind:
    """Split the name of an overlap, such as `land & blue`, into the keys of its groups."""
    return frozenset(map(group_key, group.split("&")))


def _from_groups(groups: Mapping[str, int], size: int) -> Decklist:
    kinds = _separate(groups)
    total = sum(kinds.values())
    if total > size:
        raise ImpossibleError(
            f"The groups hold {total:,} cards, but the deck has only {size:,}. "
            "If some cards are in two groups, say how many, as in `land&blue=12`."
        )
    kinds[frozenset()] = size - total
    labels = {kind: "&".join(sorted(kind)) for kind in kinds}
    known = dict.fromkeys(name.strip() for group in groups for name in group.split("&"))

    def find(name: str) -> set[str]:
        found = {labels[kind] for kind in kinds if group_kind(name) <= kind}
        if not found:
            hint = did_you_mean(name, known) or f"Give its size, as in `{name}=4`."
            raise OddsError(f"There is no group {name!r}. {hint}")
        return found

    return Decklist({labels[kind]: copies for kind, copies in kinds.items()}, find)


def _separate(groups: Mapping[str, int]) -> dict[Kind, int]:
    """Convert group sizes that include their overlaps into the sizes of disjoint kinds."""
    kinds: dict[Kind, int] = {}
    for group in sorted(groups, key=lambda group: -len(group_kind(group))):
        kind, size = group_kind(group), groups[group]
        check_range(f"The size of {group!r}", size, 0, MAX_SIZE)
        if "" in kind:
            raise OddsError(f"A name is missing from the group {group!r}.")
        if kind in kinds:
            raise OddsError(f"The group {group!r} is given twice.")
        shared = sum(copies for other, copies in kinds.items() if kind < other)
        if shared > size:
            raise ImpossibleError(
                f"{group!r} has {size} cards, but its overlaps with other groups hold {shared}."
            )
        kinds[kind] = size - shared
    return kinds
