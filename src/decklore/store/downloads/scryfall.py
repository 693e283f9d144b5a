"""Scryfall's Oracle tags: a line a tag, with the cards that were given that very tag."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import msgspec
import polars as pl
from msgspec import Struct

from decklore.files import read_bytes
from decklore.store.downloads.download import Digest, Download

_MAX_BYTES = 512 << 20


class _Tagging(Struct, gc=False):
    oracle_id: str


class _Tag(Struct):
    id: str
    slug: str
    taggings: list[_Tagging]
    aliases: list[str] | None = None
    parent_ids: list[str] | None = None
    child_ids: list[str] | None = None


def _digest(directory: Path) -> Digest:
    content = read_bytes(directory / "oracle-tags.jsonl.gz", _MAX_BYTES)
    tags = {tag.id: tag for tag in msgspec.json.Decoder(_Tag).decode_lines(content)}
    direct = pl.DataFrame(
        [(tag.id, tagging.oracle_id) for tag in tags.values() for tagging in tag.taggings],
        {"id": pl.String, "oracle_id": pl.String},
        orient="row",
    )
    taggings = direct.join(_lineages(tags), on="id").select("oracle_id", "tag").unique()
    names = pl.DataFrame(
        [(tag.slug, sorted(tag.aliases or ())) for tag in tags.values()],
        {"tag": pl.String, "aliases": pl.List(pl.String)},
        orient="row",
    ).unique("tag", keep="first")
    return Digest(
        {"taggings": taggings, "tags": names.sort("tag")},
        {"tags": names.height, "taggings": direct.height, "cards": direct["oracle_id"].n_unique()},
        details={"inherited taggings": max(0, taggings.height - direct.height)},
    )


def _lineages(tags: Mapping[str, _Tag]) -> pl.DataFrame:
    """Pair each tag's `id` with its own slug and those of its ancestors, allowing for cycles."""
    parents: dict[str, set[str]] = defaultdict(set)
    for tag in tags.values():
        parents[tag.id].update(tag.parent_ids or ())
        for child in tag.child_ids or ():
            parents[child].add(tag.id)
    rows = []
    for tag_id in tags:
        lineage, newest = {tag_id}, {tag_id}
        while newest := set().union(*(parents[each] for each in newest)) - lineage:
            lineage |= newest
        rows += [(tag_id, tags[each].slug) for each in lineage if each in tags]
    return pl.DataFrame(rows, {"id": pl.String, "tag": pl.String}, orient="row")


TAGS = Download(
    name="scryfall",
    source="scryfall",
    title="list of tags",
    files=("oracle-tags.jsonl.gz",),
    digest=_digest,
)
