"""Decks that an import gave although the store had them already.

They are noted, not stored again, so that the import keeps them when the earlier one is removed.
"""

from pathlib import Path

import polars as pl

from decklore.errors import DeckloreError
from decklore.files import replacing
from decklore.store.copies import ARRIVAL
from decklore.store.folder import DataFolder
from decklore.store.log import Log, Removal, imports_folder, read_log

_COLUMNS = ["digest", "entry", "serial", "stored_at"]


def repeats_path(folder: DataFolder, number: int) -> Path:
    return imports_folder(folder) / f"repeats.{number:06}"


def write_repeats(folder: DataFolder, number: int, copies: pl.DataFrame) -> None:
    with replacing(repeats_path(folder, number)) as unfinished:
        copies.select(_COLUMNS).write_parquet(unfinished)


def with_repeats(folder: DataFolder, rows: pl.DataFrame) -> pl.DataFrame:
    """The batches' rows, and for each repeat a copy that points to the row with its deck."""
    paths = sorted(imports_folder(folder).glob("repeats.[0-9]*"))
    if not paths:
        return rows
    repeats = _deciding_repeats(paths, read_log(folder))
    holders = rows.filter(pl.col("digest").is_in(repeats["digest"].implode()))
    holders = holders.sort("is_sound", *ARRIVAL, "batch").unique("digest", keep="last")
    holders = holders.drop(_COLUMNS[1:]).with_columns(origin=pl.lit("import"))
    return pl.concat([rows, repeats.join(holders, on="digest").select(rows.columns)])


def _deciding_repeats(paths: list[Path], log: Log) -> pl.DataFrame:
    """The repeats that can decide which copy counts.

    An archive that is imported every night repeats most of its decks every night. Among plain
    imports that are in force, only a deck's first and last repeat matter.
    """
    plain = {one.number for one in log.imports if not one.replace}
    plain -= {one.import_number for one in log.entries if isinstance(one, Removal)}
    ends: list[pl.DataFrame] = []
    others = []
    for path in paths:
        if int(path.suffix[1:]) in plain:
            both = pl.concat([*ends, _read(path)])
            digest = pl.col("digest")
            ends = [both.filter(digest.is_first_distinct() | digest.is_last_distinct())]
        else:
            others.append(_read(path))
    return pl.concat(ends + others)


def _read(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.read_bytes(), columns=_COLUMNS)
    except pl.exceptions.PolarsError as error:
        raise DeckloreError(
            f"{path} is damaged. It holds no decks: delete it, and repeat that import."
        ) from error
