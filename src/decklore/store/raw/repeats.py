"""Decks that an import gave although the store had them already.

They are noted, not stored again, so that the import keeps them when the earlier one is removed.

A corpus that is imported every night repeats nearly the same decks every night. So a file of
repeats may name an earlier one as its base, and give a deck as a row of that instead of by its
digest. Rising row numbers compress to almost nothing, where digests do not compress at all.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from decklore.errors import DeckloreError
from decklore.files import replacing
from decklore.store.folder import DataFolder
from decklore.store.raw.copies import ARRIVAL
from decklore.store.raw.log import Log, Removal, imports_folder

_COLUMNS = ["digest", "entry", "serial", "stored_at"]


class _Repeats(NamedTuple):
    number: int
    """The number of the import that gave them."""
    base: int | None
    rows: pl.DataFrame


def write_repeats(folder: DataFolder, number: int, copies: pl.DataFrame) -> None:
    """Record the decks of an import that the store already held.

    Copies with the same `order_group` may be reordered, since their order decides nothing.
    """
    base = _closest(folder, copies, among=[one for one in _paths(folder) if one < number])
    rows = _with_base_rows(copies.select(*_COLUMNS, "order_group"), base)
    # In the base's order, a corpus that was shuffled takes no more room than one that was not.
    in_order = pl.col("digest", "base_row").sort_by("base_row", "serial", nulls_last=True)
    _write(folder, number, base, rows.with_columns(in_order.over("order_group")))


def erase_repeats(folder: DataFolder, numbers: set[int]) -> None:
    """Delete these imports' files of repeats, after rewriting the files that are based on them."""
    kept = [one for one in _paths(folder) if one not in numbers]
    for repeats in _read_all(folder):
        if repeats.base in numbers and repeats.number in kept:
            base = _closest(folder, repeats.rows, among=kept[: kept.index(repeats.number)])
            _write(folder, repeats.number, base, _with_base_rows(repeats.rows, base))
    for number in sorted(numbers, reverse=True):
        _path(folder, number).unlink(missing_ok=True)


def with_repeats(folder: DataFolder, rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Return the batches' rows, plus a copy for each repeat that points to its deck's row."""
    if not _paths(folder):
        return rows
    repeats = _deciding_repeats(folder, log)
    holders = rows.filter(pl.col("digest").is_in(repeats["digest"].implode()))
    holders = holders.sort("is_sound", *ARRIVAL, "batch").unique("digest", keep="last")
    holders = holders.drop(_COLUMNS[1:]).with_columns(origin=pl.lit("import"))
    return pl.concat([rows, repeats.join(holders, on="digest").select(rows.columns)])


def _deciding_repeats(folder: DataFolder, log: Log) -> pl.DataFrame:
    """Return the repeats that can affect which copy of a deck is used.

    Among plain imports that are in force, only a deck's first and last repeat matter.
    """
    plain = {one.number for one in log.imports if not one.replace}
    plain -= {one.import_number for one in log.entries if isinstance(one, Removal)}
    ends: list[pl.DataFrame] = []
    others = []
    for repeats in _read_all(folder):
        if repeats.number in plain:
            both = pl.concat([*ends, repeats.rows])
            digest = pl.col("digest")
            ends = [both.filter(digest.is_first_distinct() | digest.is_last_distinct())]
        else:
            others.append(repeats.rows)
    return pl.concat(ends + others)


def _closest(folder: DataFolder, copies: pl.DataFrame, among: Collection[int]) -> _Repeats | None:
    """Return the file that holds most of these copies, or None. The latest file wins a tie."""
    closest, most, digests = None, 1, copies["digest"]
    for repeats in _read_all(folder):
        if repeats.number in among:
            shared = int(digests.is_in(repeats.rows["digest"].implode()).sum())
            if shared >= most:
                closest, most = repeats, shared
    return closest


def _with_base_rows(copies: pl.DataFrame, base: _Repeats | None) -> pl.DataFrame:
    known = (base.rows if base else copies.clear()).select("digest").with_row_index("base_row")
    return copies.join(
        known.unique("digest", keep="first"), on="digest", how="left", maintain_order="left"
    )


def _write(folder: DataFolder, number: int, base: _Repeats | None, rows: pl.DataFrame) -> None:
    rows = rows.with_columns(pl.when(pl.col("base_row").is_null()).then("digest"))
    table = rows.select(*_COLUMNS, "base_row").to_arrow()
    with replacing(_path(folder, number)) as unfinished:
        pq.write_table(
            table.replace_schema_metadata({"base": str(base.number)} if base else None),
            unfinished,
            compression="zstd",
            use_dictionary=["entry", "stored_at"],
            column_encoding=dict.fromkeys(["serial", "base_row"], "DELTA_BINARY_PACKED"),
            write_statistics=False,
            write_page_checksum=True,
        )


def _read_all(folder: DataFolder) -> Iterator[_Repeats]:
    """Yield the files of repeats, oldest first, with the digests from their bases filled in.

    A base stays in memory only while a later file needs it.
    """
    paths = _paths(folder)
    bases = {number: _base_of(path) for number, path in paths.items()}
    last_use = {base: number for number, base in bases.items()}
    digests: dict[int, pl.Series] = {}
    for number, path in paths.items():
        base = bases[number]
        if base is not None and base not in digests:
            raise _damage(_path(folder, base), "missing")
        with _reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
            rows = pl.DataFrame(file.read(use_threads=False))
            if base is not None:
                inherited = digests[base].gather(rows["base_row"])
                rows = rows.with_columns(pl.col("digest").fill_null(inherited))
            rows = rows.select(_COLUMNS)
        if base is not None and last_use[base] == number:
            del digests[base]
        if number in last_use:
            digests[number] = rows["digest"]
        yield _Repeats(number, base, rows)


def _base_of(path: Path) -> int | None:
    with _reading(path):
        base = (pq.read_schema(path).metadata or {}).get(b"base")
        return int(base) if base else None


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, pa.ArrowException, pl.exceptions.PolarsError) as error:
        raise _damage(path, "damaged") from error


def _damage(path: Path, state: str) -> DeckloreError:
    return DeckloreError(
        f"{path} is {state}. Restore it from a backup. Or, as it holds no decks, delete it and "
        "the `repeats` files with higher numbers, and import the latest files again."
    )


def _paths(folder: DataFolder) -> dict[int, Path]:
    found = sorted(imports_folder(folder).glob(f"repeats.{'[0-9]' * 6}"))
    return {int(path.suffix[1:]): path for path in found}


def _path(folder: DataFolder, number: int) -> Path:
    return imports_folder(folder) / f"repeats.{number:06}"
