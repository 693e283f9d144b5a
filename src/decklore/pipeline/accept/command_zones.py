"""Command zones, each resolved and judged once however many decks share it."""

from collections.abc import Sequence
from dataclasses import dataclass

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.rules import split_command_zone


@dataclass(frozen=True)
class Zone:
    commanders: list[Card]
    companion: Card | None
    unknown_names: list[str]


def resolve_zone(names: Sequence[str], companion_name: str | None, catalog: Catalog) -> Zone:
    found = {name: catalog.find_commanders(name) for name in names}
    unknown = [name for name, cards in found.items() if not cards]
    commanders, companion = split_command_zone([card for cards in found.values() for card in cards])
    if companion_name and not (companion := catalog.find(companion_name)):
        unknown.append(companion_name)
    return Zone(commanders, companion, unknown)
