"""EDHREC's two archives: decks per commander and card, and each commander's average deck."""

import tarfile
from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl
import pyarrow as pa
from pyarrow import csv

from decklore.errors import InputError
from decklore.files import open_unpacked
from decklore.store.downloads.download import Digest, Download, Tables
from decklore.store.folder import DataFolder

MEANS = {
    "avg_creature": "creatures",
    "avg_instant": "instants",
    "avg_sorcery": "sorceries",
    "avg_artifact": "artifacts",
    "avg_enchantment": "enchantments",
    "avg_battle": "battles",
    "avg_planeswalker": "planeswalkers",
    "avg_nonbasicland": "nonbasic_lands",
    "avg_basicland": "basic_lands",
    "avg_land": "lands",
}

_COUNTS = {"commander": pa.string(), "card": pa.string(), "count": pa.float64()}
_AVERAGES = {
    "commander": pa.string(),
    "commander2": pa.string(),
    "number_decks": pa.float64(),
    **dict.fromkeys(MEANS, pa.float64()),
}
_WHOLE_NUMBERS = "^(count|number_decks)$"
_MAX_CSV_BYTES = 4 << 30
# Reproducible archives date their files 1970 or 1980.
_EARLIEST_DATE = date(2015, 1, 1)


def _digest(directory: Path) -> Digest:
    counts, written = _read_table(directory / "data.tgz", "edhrec.csv", _COUNTS)
    counts = counts.filter(pl.col("count") > 0).drop_nulls()
    averages, _ = _read_table(directory / "averages.tgz", "averages.csv", _AVERAGES)
    averages = averages.filter(pl.col("commander").is_not_null(), pl.col("number_decks") > 0)
    return Digest(
        {"counts": counts, "averages": averages.rename(MEANS)},
        {
            "counts": counts.height,
            "commanders with counts": counts["commander"].n_unique(),
            "commanders with a number of decks": averages.height,
        },
        written if written >= _EARLIEST_DATE else None,
        {f"means of {name}": averages[column].count() for column, name in MEANS.items()},
    )


def _read_table(
    path: Path, name: str, columns: Mapping[str, pa.DataType]
) -> tuple[pl.DataFrame, date]:
    """Read a CSV file from any folder of an archive, and return it with the day it was written."""
    with open_unpacked(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if PurePosixPath(member.name).name == name and (content := archive.extractfile(member)):
                if member.size > _MAX_CSV_BYTES:
                    raise InputError(f"{name} is over {_MAX_CSV_BYTES >> 30} GiB")
                rows = _read_csv(content, name, columns)
                # The archive's checksum comes last.
                while stream.read(1 << 20):
                    pass
                return rows, datetime.fromtimestamp(member.mtime, UTC).date()
    raise InputError(f"{path.name} holds no {name}")


def _read_csv(content: IO[bytes], name: str, columns: Mapping[str, pa.DataType]) -> pl.DataFrame:
    """Read a CSV file in batches, keeping each name once. Plain text would take a gigabyte."""
    header = csv.read_csv(pa.py_buffer(content.readline(1 << 16))).column_names
    header = [column.strip().lower() for column in header]
    if missing := [column for column in columns if column not in header and column not in MEANS]:
        raise InputError(f"{name} has no column {missing[0]}")
    reader = csv.open_csv(
        content,
        csv.ReadOptions(column_names=header, use_threads=False),
        convert_options=csv.ConvertOptions(
            column_types=columns,
            include_columns=list(columns),
            include_missing_columns=True,
            strings_can_be_null=True,
        ),
    )
    compact = (pl.col(pl.String).cast(pl.Categorical), pl.col(_WHOLE_NUMBERS).cast(pl.Int32))
    batches = [pl.DataFrame(batch).with_columns(compact) for batch in reader]
    return pl.concat(batches)


def _totals(folder: DataFolder, tables: Tables) -> pl.DataFrame:
    """Return the history's rows: deck totals of each `kind`, under EDHREC's spelling of names.

    A `commander` may have a `partner`. `most played` is the count of a commander's most played
    card, which stands in where its number of decks is not given.
    """
    counts = tables["counts"].lazy().filter(pl.col("commander") != pl.col("card"))
    decks = pl.col("count").cast(pl.Int64)
    totals = {
        "commander": tables["averages"]
        .lazy()
        .select(name="commander", partner="commander2", decks="number_decks"),
        "most played": counts.group_by(name="commander").agg(decks=decks.max()),
        "card": counts.group_by(name="card").agg(decks=decks.sum()),
    }
    parts = [
        rows.with_columns(pl.exclude("decks").cast(pl.String), kind=pl.lit(kind))
        for kind, rows in totals.items()
    ]
    return pl.concat(parts, how="diagonal_relaxed").collect(engine="streaming")


COUNTS = Download(
    name="edhrec",
    source="edhrec",
    title="table of counts",
    files=("averages.tgz", "data.tgz"),
    digest=_digest,
    issue=_totals,
    is_large=True,
)
