"""Loads lore.toml, which lists the cards and patterns that are planted in the invented world."""

from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct


class InventedSet(Struct):
    name: str
    released: date


class Substitutes(Struct):
    usual: str
    other: str


class PlantedCombo(Struct):
    first: str
    second: str


class KnownCombo(Struct):
    id: str
    cards: list[str]
    results: list[str]
    bracket_tag: str
    commander: str | None = None
    templates: dict[str, str] = {}
    """The Scryfall query for each generic card that the combo needs, keyed by its description."""
    prerequisite: str = ""


class InventedTag(Struct):
    text: str | None = None
    parent: str | None = None
    aliases: list[str] = []


class Archetype(Struct):
    name: str
    colour: str
    tribe: str
    words: list[str]
    triggers: list[str]
    effects: list[str]


class FillerKind(Struct):
    type: str
    nouns: list[str]
    effects: list[str]


class Tail(Struct):
    place_starts: list[str]
    place_ends: list[str]
    people: list[str]
    riders: list[str]
    kinds: list[FillerKind]


class Lore(Struct):
    banned: str
    rising: str
    falling: str
    unpriced: str
    game_changers: list[str]
    partners: tuple[str, str]
    sets: dict[str, InventedSet]
    staples: dict[str, float]
    substitutes: list[Substitutes]
    combos: list[PlantedCombo]
    known_combos: list[KnownCombo]
    tags: dict[str, InventedTag]
    prices: dict[str, float]
    flavour_names: dict[str, str]
    archetypes: list[Archetype]
    archetype_nouns: dict[str, str]
    commanders: dict[str, tuple[str, float]]
    deckless_commanders: dict[str, str]
    tail: Tail


LORE = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=Lore)
