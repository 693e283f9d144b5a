"""Reads MTGJSON's AtomicCards and SetList files. Questions import it, so it avoids polars."""

from datetime import date
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from decklore.errors import InputError
from decklore.files import as_utf8, read_bytes

MAX_FILE_BYTES = 1 << 30

_Data = TypeVar("_Data")


class _Envelope(Struct, Generic[_Data]):
    data: _Data


class Translation(Struct, rename="camel", gc=False):
    name: str | None = None
    face_name: str | None = None


class Face(Struct, rename="camel", gc=False):
    """This is one face of a card. MTGJSON omits most missing facts, but has null for a few."""

    name: str
    type: str | None
    color_identity: list[str]
    layout: str | None = None
    side: str = "a"
    mana_value: float | None = None
    mana_cost: str = ""
    text: str = ""
    supertypes: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    subtypes: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    power: str | None = None
    toughness: str | None = None
    legalities: dict[str, str | None] = {}
    leadership_skills: dict[str, bool] = {}
    is_game_changer: bool = False
    identifiers: dict[str, str | None] = {}
    first_printing: str | None = None
    printings: list[str] = []
    original_release_date: date | None = None
    """This is the earliest date of a printing that came out on a different day from its set."""
    produced_mana: tuple[str, ...] | None = None
    foreign_data: tuple[Translation, ...] = ()


class CardSet(Struct, rename="camel"):
    code: str
    release_date: date | None = None
    type: str | None = None
    name: str | None = None


class PrintedFace(Struct, gc=False):
    """This is the part of a `Face` that says which sets have it."""

    identifiers: dict[str, str | None] = {}
    printings: list[str] = []


def read_atomic_cards(path: Path) -> dict[str, list[Face]]:
    return _read(path, _Envelope[dict[str, list[Face]]], "AtomicCards")


def read_printed_faces(path: Path) -> dict[str, list[PrintedFace]]:
    return _read(path, _Envelope[dict[str, list[PrintedFace]]], "AtomicCards")


def read_set_list(path: Path) -> list[CardSet]:
    return _read(path, _Envelope[list[CardSet]], "SetList")


def _read(path: Path, shape: type[_Envelope[_Data]], kind: str) -> _Data:
    content = as_utf8(read_bytes(path, MAX_FILE_BYTES))
    advice = f"Download {kind}.json from MTGJSON again."
    try:
        data = msgspec.json.decode(content, type=shape).data
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a whole {kind} file ({error}). {advice}") from error
    if not data:
        raise InputError(f"{path}: this {kind} file is empty. {advice}")
    return data
