"""Writes the files that EDHREC, Commander Spellbook and Scryfall would publish for the demo."""

import gzip
import io
import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import polars as pl

from decklore.demo.cards import BASIC_LANDS, InventedCard, InventedLeader
from decklore.demo.lore import LORE, KnownCombo
from decklore.demo.mtgjson import PUBLISHED
from decklore.store.downloads import edhrec, mtgjson, scryfall, spellbook
from decklore.store.downloads.download import store_download
from decklore.store.downloads.snapshots import SnapshotFile, incoming, sha256_of
from decklore.store.folder import DataFolder

_STORED = (mtgjson.CARDS, mtgjson.PRICES, edhrec.COUNTS, spellbook.VARIANTS, scryfall.TAGS)
[_TAGS_FILE] = scryfall.TAGS.files
_TYPES = ("creature", "instant", "sorcery", "artifact", "enchantment", "battle", "planeswalker")

Decks = Sequence[Mapping[str, int | None]]


def store_files(folder: DataFolder, published: Mapping[str, Mapping[str, bytes]]) -> None:
    """Store publishers' files in the data folder, as a crawl would."""
    for download in (each for each in _STORED if each.source in published):
        with folder.writing(), incoming(folder, download.name) as gathered:
            files = {}
            for name in download.files:
                (gathered / name).write_bytes(published[download.source][name])
                files[name] = SnapshotFile("invented", sha256_of(gathered / name), PUBLISHED)
            store_download(folder, download, gathered, files, PUBLISHED.date())


def edhrec_files(
    decks: Mapping[InventedLeader, Decks], cards: Mapping[str, InventedCard]
) -> dict[str, bytes]:
    """Return EDHREC's two archives for these decks, by file name.

    As on EDHREC, the cards of a pair of partners are counted under the first commander.
    """
    counts = Counter(
        (leader.names[0], name.partition(" // ")[0])
        for leader, its_decks in decks.items()
        for deck in its_decks
        for name in deck
    )
    rows = [{"commander": key[0], "card": key[1], "count": count} for key, count in counts.items()]
    kinds = {name: _kind(card) for name, card in cards.items()}
    averages = [_average(leader, its_decks, kinds) for leader, its_decks in decks.items()]
    return {
        "data.tgz": _archive("data-invented/edhrec.csv", rows),
        "averages.tgz": _archive("averages-invented/averages.csv", averages),
    }


def _kind(card: InventedCard) -> str:
    if card.is_land:
        return "basicland" if card.name in BASIC_LANDS.values() else "nonbasicland"
    return next(kind for kind in _TYPES if kind in card.type_line.lower())


def _average(leader: InventedLeader, decks: Decks, kinds: Mapping[str, str]) -> dict[str, Any]:
    totals = dict.fromkeys((*_TYPES, "nonbasicland", "basicland"), 0)
    for deck in decks:
        for name, copies in deck.items():
            totals[kinds[name]] += copies or 1
    totals["land"] = totals["nonbasicland"] + totals["basicland"]
    return {
        "commander": leader.names[0],
        "commander2": next(iter(leader.names[1:]), None),
        **{f"avg_{kind}": round(total / len(decks)) for kind, total in totals.items()},
        "number_decks": len(decks),
    }


def _archive(path: str, rows: list[dict[str, Any]]) -> bytes:
    content = pl.DataFrame(rows, infer_schema_length=None).write_csv().encode()
    member = tarfile.TarInfo(path)
    member.size, member.mtime = len(content), int(PUBLISHED.timestamp())
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return _gzip(packed.getvalue())


def spellbook_files(
    combos: Iterable[KnownCombo], cards: Mapping[str, InventedCard]
) -> dict[str, bytes]:
    variants = [_variant(combo, cards) for combo in combos]
    content = {"timestamp": PUBLISHED, "version": "invented", "variants": variants, "aliases": []}
    return {"variants.json.gz": _gzip(msgspec.json.encode(content))}


def _variant(combo: KnownCombo, cards: Mapping[str, InventedCard]) -> dict[str, Any]:
    return {
        "id": combo.id,
        "uses": [
            {
                "card": {"name": name, "oracleId": cards[name].oracle_id},
                "quantity": 1,
                "mustBeCommander": name == combo.commander,
            }
            for name in combo.cards
        ],
        "requires": [
            {"template": {"name": name, "scryfallQuery": query}, "quantity": 1}
            for name, query in combo.templates.items()
        ],
        "produces": [{"feature": {"name": result}} for result in combo.results],
        "bracketTag": combo.bracket_tag,
        "notablePrerequisites": combo.prerequisite,
    }


def scryfall_files(cards: Iterable[InventedCard]) -> dict[str, bytes]:
    return {_TAGS_FILE: _gzip(msgspec.json.Encoder().encode_lines(_tags(list(cards))))}


def scryfall_index(base_url: str) -> bytes:
    listed = {
        "type": "oracle_tags",
        "updated_at": PUBLISHED,
        "jsonl_download_uri": f"{base_url}/{_TAGS_FILE}",
    }
    return msgspec.json.encode({"object": "list", "has_more": False, "data": [listed]})


def _tags(cards: Sequence[InventedCard]) -> Iterator[dict[str, Any]]:
    """Yield Scryfall's tag records.

    A card gets only its most specific tag, not that tag's parents.
    """
    spells = [card for card in cards if not card.is_land]
    for slug, tag in LORE.tags.items():
        tagged = [card for card in spells if tag.text and re.search(tag.text, card.text)]
        yield {
            "id": slug,
            "slug": slug,
            "aliases": tag.aliases,
            "parent_ids": [tag.parent] if tag.parent else [],
            "child_ids": [child for child, other in LORE.tags.items() if other.parent == slug],
            "taggings": [{"oracle_id": card.oracle_id, "weight": "median"} for card in tagged],
        }


def _gzip(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=1, mtime=0)
