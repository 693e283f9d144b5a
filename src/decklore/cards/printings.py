"""Rows of MTGJSON's parquet files, as the faces and sets that its JSON files hold."""

from collections import defaultdict
from typing import Any

import msgspec
import polars as pl

from decklore.cards.mtgjson import CardSet, Face

_LISTS = ("colorIdentity", "supertypes", "types", "subtypes", "keywords", "producedMana")


def read_faces(rows: pl.DataFrame) -> dict[str, list[Face]]:
    """By card name, as in AtomicCards."""
    lists = pl.col(_LISTS).cast(pl.String).str.split(", ").list.filter(pl.element() != "")
    rows = rows.with_columns(lists, identifiers=pl.struct("^(scryfall.*|mtgo)Id$"))
    faces = defaultdict(list)
    for row in rows.iter_rows(named=True):
        face = _face(row)
        faces[face.name].append(face)
    return dict(faces)


def _face(row: dict[str, Any]) -> Face:
    facts = {name: value for name, value in row.items() if value is not None}
    facts["leadershipSkills"] = msgspec.json.decode(row["leadershipSkills"] or "{}")
    return msgspec.convert({"type": None, "colorIdentity": []} | facts, Face)


def read_sets(rows: pl.DataFrame) -> list[CardSet]:
    return msgspec.convert(rows.to_dicts(), list[CardSet])
