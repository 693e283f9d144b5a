"""Reads the other names of cards from alias files and from the printings in MTGJSON's files."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from decklore.cards.catalog import Catalog
from decklore.cards.names import is_name_of, name_key
from decklore.errors import InputError
from decklore.files import as_utf8, decode, read_bytes

MAX_FILE_BYTES = 16 << 20

GODZILLA_SERIES = {
    "Anguirus, Armored Killer": "Gemrazer",
    "Babygodzilla, Ruin Reborn": "Pollywog Symbiote",
    "Battra, Dark Destroyer": "Dirge Bat",
    "Bio-Quartz Spacegodzilla": "Brokkos, Apex of Forever",
    "Biollante, Plant Beast Form": "Nethroi, Apex of Death",
    "Destoroyah, Perfect Lifeform": "Everquill Phoenix",
    "Dorat, the Perfect Pet": "Sprite Dragon",
    "Ghidorah, King of the Cosmos": "Illuna, Apex of Wishes",
    "Gigan, Cyberclaw Terror": "Gyruda, Doom of Depths",
    "Godzilla, Doom Inevitable": "Yidaro, Wandering Monster",
    "Godzilla, King of the Monsters": "Zilortha, Strength Incarnate",
    "Godzilla, Primeval Champion": "Titanoth Rex",
    "King Caesar, Ancient Guardian": "Huntmaster Liger",
    "King Caesar, Awoken Titan": "Snapdax, Apex of the Hunt",
    "Mechagodzilla, the Weapon": "Crystalline Giant",
    "Mothra's Giant Cocoon": "Mysterious Egg",
    "Mothra, Supersonic Queen": "Luminous Broodmoth",
    "Rodan, Titan of Winged Fury": "Vadrok, Apex of Thunder",
    "Spacegodzilla, Death Corona": "Void Beckoner",
    "Spacegodzilla, Void Invader": "Void Beckoner",
}
"""These flavour names are known without any download.

Ikoria's series of reskins is closed, and for years one of them was its card's only name on paper.
"""

_HEADER_WITHIN = 10
_LONGEST_LINE = 10_000


class _Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]


def has_alias_header(text: str) -> bool:
    return _find_header(text.split("\n", _HEADER_WITHIN)) is not None


def read_aliases(path: Path) -> dict[str, str]:
    """Read a table with the columns `alias` and `name`.

    Without a header, a tab separates the two.
    """
    lines = decode(read_bytes(path, MAX_FILE_BYTES)).split("\n")
    header = _find_header(lines) or _Header(0, "\t", ["alias", "name"])
    aliases = {}
    for number, line in enumerate(lines[header.line :], start=header.line + 1):
        if line.startswith("#") or not re.search(r"\w", line):
            continue
        cells = _cells(line, header.delimiter)
        if [cell.lower() for cell in cells] == header.columns:
            continue
        if header.columns == ["alias", "name"]:
            cells = list(filter(None, cells))
        row = dict(zip(header.columns, cells, strict=False))
        if any(cells[len(header.columns) :]) or not (row.get("alias") and row.get("name")):
            raise InputError(
                f"{path}, line {number}: write the alias, a tab and the card's name. "
                "In a CSV file, quote a name that holds a comma."
            )
        aliases[row["alias"]] = row["name"]
    return aliases


def with_own_aliases(catalog: Catalog, aliases: Mapping[str, str]) -> Catalog:
    """Return the catalog with a user's aliases added. They outrank every name but a card's own."""
    own = {}
    for alias, name in aliases.items():
        key, card = name_key(alias), catalog.find(name)
        is_taken = key in catalog.index and is_name_of(catalog.cards[catalog.index[key]], key)
        if key and card and not is_taken:
            own[key] = card.card_id
    if not own:
        return catalog
    return msgspec.structs.replace(catalog, index={**catalog.index, **own})


def _find_header(lines: list[str]) -> _Header | None:
    for number, line in enumerate(lines[:_HEADER_WITHIN], start=1):
        for delimiter in "\t,;|":
            columns = _cells(line.lower(), delimiter)
            if "alias" in columns and "name" in columns:
                return _Header(number, delimiter, columns)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        return []
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


class _Printings(Struct, rename="camel", gc=False):
    """This shape fits one printing, and also a set or deck that holds printings."""

    name: str = ""
    language: str | None = None
    flavor_name: str | None = None
    face_flavor_name: str | None = None
    printed_name: str | None = None
    face_printed_name: str | None = None
    cards: "tuple[_Printings, ...]" = ()
    commander: "tuple[_Printings, ...]" = ()
    main_board: "tuple[_Printings, ...]" = ()
    side_board: "tuple[_Printings, ...]" = ()


class _OneFile(Struct):
    data: _Printings


class _ManyFile(Struct):
    data: dict[str, _Printings]


def printing_aliases(content: bytes, label: str) -> dict[str, str]:
    """Map each flavour name and printed name in an MTGJSON file to its card's name.

    The file may be a set, a deck, AllPrintings or AllIdentifiers.
    """
    content = as_utf8(content)
    try:
        try:
            holders = list(msgspec.json.decode(content, type=_ManyFile).data.values())
        except msgspec.ValidationError:
            holders = [msgspec.json.decode(content, type=_OneFile).data]
        return dict(_other_names(holders))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{label}: not a whole MTGJSON file of printings ({error}). Download it again."
        ) from error


def _other_names(holders: Iterable[_Printings]) -> Iterator[tuple[str, str]]:
    for one in holders:
        names = [one.flavor_name, one.face_flavor_name]
        if one.language in (None, "English"):
            names += [one.printed_name, one.face_printed_name]
        faces = one.name.split(" // ")
        yield from ((name, one.name) for name in names if name and name not in (one.name, *faces))
        yield from _other_names(one.cards + one.commander + one.main_board + one.side_board)
