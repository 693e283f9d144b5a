"""Commander Spellbook's variants: one JSON object of some 600 MB, of which little is needed."""

import mmap
import re
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

import msgspec
import polars as pl
import pyarrow as pa
from msgspec import Struct

from decklore.errors import InputError
from decklore.files import open_unpacked
from decklore.store.downloads.download import Digest, Download

_BRACKETS = {"R": 4, "S": 3, "P": 3, "O": 2, "C": 2, "E": 1}
_TWO_CARD_BRACKETS = {4: 4, 6: 3, 8: 2}
"""The bracket of a decisive two-card combo, by the most mana that it takes to run."""
_FAST_MANA = min(_TWO_CARD_BRACKETS)
_RATED_FOR_ITS_RESULT = re.compile(r"\block|skip|you control .*opponent", re.IGNORECASE)
_MAX_BYTES = 4 << 30
_COMBOS = pa.schema(
    {
        "combo_id": pa.string(),
        "bracket": pa.int32(),
        "commander_bracket": pa.int32(),
        "results": pa.list_(pa.string()),
        "templates": pa.list_(
            pa.struct({"name": pa.string(), "query": pa.string(), "quantity": pa.int32()})
        ),
        "prerequisites": pa.string(),
        "popularity": pa.int64(),
    }
)
_USES = {
    "combo_id": pl.String,
    "name": pl.String,
    "oracle_id": pl.String,
    "quantity": pl.Int32,
    "must_be_commander": pl.Boolean,
}


class _Named(Struct, rename="camel", gc=False):
    name: str | None = None
    oracle_id: str | None = None


class _Use(Struct, rename="camel", gc=False):
    card: _Named
    quantity: int = 1
    must_be_commander: bool = False
    zone_locations: tuple[str, ...] = ()


class _Template(Struct, rename="camel", gc=False):
    name: str | None = None
    scryfall_query: str | None = None


class _Requirement(Struct, gc=False):
    template: _Template
    quantity: int = 1


class _Feature(Struct, gc=False):
    name: str | None = None
    status: str | None = None
    """This is `S` for a result that stands alone, such as winning the game."""


class _Result(Struct, gc=False):
    feature: _Feature


class _Variant(Struct, rename="camel", gc=False):
    id: str
    uses: list[_Use]
    requires: list[_Requirement]
    produces: list[_Result]
    bracket_tag: str | None = None
    mana_value_needed: int | None = None
    notable_prerequisites: str | None = None
    easy_prerequisites: str | None = None
    popularity: int | None = None


class _File(Struct):
    variants: list[_Variant]
    timestamp: datetime | None = None


def _digest(directory: Path) -> Digest:
    file = _decode(directory / "variants.json.gz")
    variants = {variant.id: variant for variant in file.variants if variant.uses}.values()
    combos = pa.Table.from_pylist([_combo(variant) for variant in variants], _COMBOS)
    uses = pl.DataFrame(
        [
            (variant.id, use.card.name, use.card.oracle_id, use.quantity, use.must_be_commander)
            for variant in variants
            for use in variant.uses
        ],
        _USES,
        orient="row",
    )
    named = uses.filter(pl.coalesce("name", "oracle_id").is_not_null())
    return Digest(
        {"combos": pl.DataFrame(combos), "uses": uses},
        {"combos": named["combo_id"].n_unique()},
        file.timestamp.date() if file.timestamp else None,
        {
            "combos with a bracket": sum(each.bracket_tag in _BRACKETS for each in variants),
            "combos with results": sum(bool(each.produces) for each in variants),
            "cards needed as commander": int(uses["must_be_commander"].sum()),
            "combos with prerequisites": sum(bool(each.notable_prerequisites) for each in variants),
        },
    )


def _decode(path: Path) -> _File:
    """Decode the file through a memory map, whose pages the system may drop once they are read."""
    with TemporaryFile() as unpacked:
        with open_unpacked(path) as packed:
            while piece := packed.read(1 << 20):
                if unpacked.tell() > _MAX_BYTES:
                    raise InputError(f"it unpacks to over {_MAX_BYTES >> 30} GiB")
                unpacked.write(piece)
        unpacked.flush()
        with mmap.mmap(unpacked.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return msgspec.json.decode(content, type=_File)


def _combo(variant: _Variant) -> dict[str, object]:
    prerequisites = f"{variant.notable_prerequisites or ''}\n{variant.easy_prerequisites or ''}"
    return {
        "combo_id": variant.id,
        "bracket": _BRACKETS.get(variant.bracket_tag or ""),
        "commander_bracket": _commander_bracket(variant),
        "results": [each.feature.name for each in variant.produces if each.feature.name],
        "templates": [
            (each.template.name or None, each.template.scryfall_query, each.quantity)
            for each in variant.requires
        ],
        "prerequisites": "\n".join(filter(None, map(str.strip, prerequisites.splitlines()))),
        "popularity": variant.popularity,
    }


def _commander_bracket(variant: _Variant) -> int | None:
    """Return the bracket of a combo that includes the commander, if that is above its own.

    Spellbook rates a combo by its mana and by the cards to be drawn, of which a notable
    prerequisite is one. Its tag assumes no commander, but a deck's commander need not be drawn.
    """
    bracket, mana = _BRACKETS.get(variant.bracket_tag or ""), variant.mana_value_needed
    if not bracket or mana is None or any(use.must_be_commander for use in variant.uses):
        return None
    cards = sum(use.quantity for use in variant.uses if "L" not in use.zone_locations)
    cards += sum(each.quantity for each in variant.requires)
    needs = cards + bool(variant.notable_prerequisites)
    if not _is_decisive(variant, needs):
        return None
    if needs - 1 <= 2:
        raised = next((each for most, each in _TWO_CARD_BRACKETS.items() if mana <= most), 1)
    else:
        raised = 3 if cards - 1 <= 2 and mana <= _FAST_MANA else 1
    return raised if raised > bracket else None


def _is_decisive(variant: _Variant, needs: int) -> bool:
    """Return whether a combo's result needs no further card to decide a game."""
    features = [each.feature for each in variant.produces]
    if any(feature.status for feature in features):
        return any(feature.status == "S" for feature in features)
    # A combo with over two needs gets the tag S only for being decisive, or for certain results.
    has_such_result = any(_RATED_FOR_ITS_RESULT.search(each.name or "") for each in features)
    return variant.bracket_tag == "S" and needs > 2 and not has_such_result


VARIANTS = Download(
    name="spellbook",
    source="spellbook",
    title="list of combos",
    files=("variants.json.gz",),
    digest=_digest,
    is_large=True,
)
