"""Makes the data files behind the site's search and its pages of cards, commanders and themes.

index.js lists the names. A name's position there tells which shard of each part holds its data. A
shard is named after its content, so one that has not changed is left as it is.
"""

import gzip
import hashlib
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import msgspec
import polars as pl

from decklore.corpus.site_data.overview import Pages
from decklore.corpus.site_data.parts import Part, Table
from decklore.corpus.site_data.profiles import Profiles
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.site.report.installing import Installation

_SHARDS = "data/shards"
_ONE_NAME = re.compile(r"(card|commander|theme)-([0-9]{1,9})\.js")
_HASH_DIGITS = 16
_COMPRESSION = 4

# The long lists are most of the site's size, so they have no more digits than a page shows.
_DIGITS = {
    "score": 2,
    "quality": 2,
    "weight": 4,
    "share": 4,
    "synergy": 3,
    "edhrec_share": 3,
    "inclusion_low": 3,
    "estimated_inclusion": 3,
    "earlier_share": 3,
    "recent_share": 3,
    "within_commanders": 3,
    "mean": 3,
}

_Files = list[str | None]
"""The name of the file of each shard of a part, or None where the shard is empty."""


def data_folder(pages: Pages) -> str:
    """Return the index's folder. It is named after the build, so no page loads another's data."""
    return f"data/{pages.built_at:%Y%m%dT%H%M%S%f}"


def pack(content: bytes) -> str:
    """Compress JSON and encode it in base 64, which `unpack` in common.js undoes."""
    return b64encode(gzip.compress(content, _COMPRESSION, mtime=0)).decode()


class Lookups:
    """Makes the data files: all at once for a written report, or one at a time for the server."""

    def __init__(self, profiles: Profiles, folder: str) -> None:
        self._profiles, self._folder = profiles, folder

    def write(self, site: Installation, cache: ReportCache) -> None:
        """Write the index, and every other data file that the last report lacks."""
        parts = {
            kind: [
                {"size": part.shard_size, "files": self._write_part(kind, name, site, cache)}
                for name, part in parts.items()
            ]
            for kind, parts in self._profiles.parts.items()
        }
        pictures = _write_shard("pictures", self._pictures, site)
        site.write(f"{self._folder}/index.js", self._index(parts=parts, pictures=pictures))

    def read(self, path: str) -> bytes | None:
        """Make one data file, or return None. A file holds one name, so it is quick to make."""
        folder, _, file = path.rpartition("/")
        if folder != self._folder:
            return None
        if file == "index.js":
            return self._served_index
        if file == "pictures.js":
            return _script(self._pictures)
        if not (asked := _ONE_NAME.fullmatch(file)):
            return None
        kind, position = asked[1], int(asked[2])
        for name in self._profiles.names[kind][position : position + 1]:
            parts = self._profiles.parts[kind].values()
            tables = (table for part in parts for table in part.read(name))
            return _script(self._shards(kind, tables, 1)[position])
        return None

    @cached_property
    def _served_index(self) -> bytes:
        return self._index()

    def _index(self, **files: object) -> bytes:
        return _script(msgspec.json.encode(self._profiles.index() | files))

    @cached_property
    def _pictures(self) -> bytes:
        return msgspec.json.encode(self._profiles.printings())

    def _write_part(self, kind: str, name: str, site: Installation, cache: ReportCache) -> _Files:
        """Keep the part's files if its inputs are the last report's, and otherwise make them."""
        part: Part = self._profiles.parts[kind][name]
        inputs = part.inputs and (kind, name, self._profiles.common_inputs, part.inputs())
        files = cache.read(inputs, _Files) if inputs else None
        if files is not None and all(site.has_script(_path(file)) for file in files if file):
            for file in filter(None, files):
                site.keep(_path(file))
            return files
        shards = self._shards(kind, part.read(None), part.shard_size)
        files = [
            _write_shard(kind, shards[shard], site) if shard in shards else None
            for shard in range(max(shards, default=-1) + 1)
        ]
        if inputs:
            cache.write(inputs, files)
        return files

    @cached_property
    def _names(self) -> dict[str, pl.Series]:
        return {
            kind: pl.Series(names, dtype=pl.String) for kind, names in self._profiles.names.items()
        }

    def _shards(self, kind: str, tables: Iterable[Table], size: int) -> dict[int, bytes]:
        """Return the JSON of each shard that has rows, as `tablesOf` in common.js reads it.

        It is a list of tables. Each has its format, its key, and columns with one item for each of
        its `owners`: a value if the table has no key, and otherwise a list of values.
        """
        shards = defaultdict(list)
        for rows, key, format in tables:
            if rows.is_empty():
                continue
            owners = self._encoded(kind, rows)
            if key:
                owners = owners.group_by("owners").agg(pl.all())
            columns = (
                owners.sort("owners")
                .group_by(shard=pl.col("owners") // size)
                .agg(pl.all())
                .select(
                    "shard",
                    json=pl.struct(pl.exclude("shard")).struct.json_encode().cast(pl.Binary),
                )
            )
            for shard, content in columns.collect().iter_rows():
                shards[shard].append((format, key, msgspec.Raw(content)))
        return {shard: msgspec.json.encode(found) for shard, found in shards.items()}

    def _encoded(self, kind: str, rows: pl.DataFrame) -> pl.LazyFrame:
        """Put positions for names, round the numbers, and drop the rows of names with no page."""

        def with_positions(frame: pl.LazyFrame, column: str, kind: str) -> pl.LazyFrame:
            positions = self._names[kind].to_frame(column).lazy().with_row_index("position")
            joined = frame.join(positions, column, maintain_order="left")
            return joined.with_columns(pl.col("position").alias(column)).drop("position")

        encoded = with_positions(rows.lazy().rename({rows.columns[0]: "owners"}), "owners", kind)
        for column in rows.columns[1:]:
            if column in ("card", "commander"):
                encoded = with_positions(encoded, column, column)
            elif column in _DIGITS:
                encoded = encoded.with_columns(_rounded(column).alias(column))
        return encoded


def _rounded(column: str) -> pl.Expr:
    """Round a column to the digits that a page shows, but never round a small value to zero."""
    value, digits = pl.col(column), _DIGITS[column]
    is_small = value.abs() <= 0.5 * 10**-digits
    return pl.when(is_small).then(value.sign() * 10 ** -(digits + 1)).otherwise(value.round(digits))


def _write_shard(kind: str, content: bytes, site: Installation) -> str:
    file = f"{kind}-{hashlib.sha256(content).hexdigest()[:_HASH_DIGITS]}"
    if site.has_script(_path(file)):
        site.keep(_path(file))
    else:
        site.write(_path(file), _script(content))
    return file


def _path(file: str) -> str:
    return f"{_SHARDS}/{file}.js"


def _script(content: bytes) -> bytes:
    return f'deliver("{pack(content)}")\n'.encode()
