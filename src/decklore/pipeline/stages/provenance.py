"""The stages that record how a build came about, and the test of whether its inputs changed."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, date, datetime
from importlib.metadata import version
from typing import NamedTuple

import msgspec
import polars as pl

from decklore.cards.catalog import Catalog
from decklore.decks.sites import site_of
from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.stages.downloads import snapshot_version
from decklore.pipeline.stages.history import DownloadHistory
from decklore.resources import code_fingerprint, query
from decklore.settings import load_settings
from decklore.sources import CREDITED, Source
from decklore.store.card_data import load_printings
from decklore.store.catalog import card_list_in_use, load_catalog
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import CARDS, PRICES
from decklore.store.downloads.scryfall import TAGS
from decklore.store.downloads.snapshots import snapshots_in_use
from decklore.store.downloads.spellbook import VARIANTS
from decklore.store.folder import DataFolder
from decklore.store.published.database import last_build
from decklore.store.published.staging import Staging
from decklore.store.published.swap import LAST_TO_ARRIVE
from decklore.store.published.user_models import model_files
from decklore.store.raw.card_lists import ImportedList, imported_lists
from decklore.store.raw.copies import IS_IMPORTED, POSSIBLE_DAY
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import read_log
from decklore.store.refreshes import RefreshLog


class _ProvenanceRow(NamedTuple):
    source: str
    kind: str
    name: str
    as_of: date | None
    fetched_at: datetime
    sha256: str
    licence: str | None
    decks: int | None = None
    import_number: int | None = None


def add_provenance(
    staging: Staging, folder: DataFolder, catalog: Catalog, decks: pl.DataFrame
) -> None:
    """Record the build's inputs, and the last build's counts. `decks` is `Accepted.copies`."""
    inputs = [*_downloads(folder), *_card_files(folder), *_imports(folder, decks), *_crawls(decks)]
    rows = pl.DataFrame(inputs, infer_schema_length=None).sort("source", "import_number", "name")
    staging.insert("provenance", rows.with_columns(pl.col("fetched_at").dt.replace_time_zone(None)))
    info = {
        "version": version("decklore"),
        "built_at": datetime.now(UTC).replace(tzinfo=None),
        "settings": _settings(folder),
    }
    staging.insert("build_info", pl.DataFrame([info]))
    made_from = {
        "fingerprint": _fingerprint(folder, catalog, decks),
        "raw_decks": decks.height,
        "is_invented": folder.is_demo,
    }
    staging.insert("internal.build", pl.DataFrame([made_from]))
    with last_build(folder) as previous:
        # The last build's counts name the sources, commanders and cards of decks erased since.
        if previous is not None and not read_log(folder).has_erased_since(previous.built_at):
            cards = previous.frame(
                "select name, commander_legality, duel_legality, price_usd, price_eur from cards"
            )
            staging.insert("internal.previous_cards", cards)
            counts = previous.frame(query("build_counts"))
            built_at = previous.built_at.replace(tzinfo=None)
            staging.insert("internal.previous_counts", counts.with_columns(built_at=built_at))


def add_refreshes(staging: Staging, log: RefreshLog) -> None:
    """Publish the log of refreshes. It is not in the fingerprint, or every refresh would build."""
    if log.steps:
        rows = pl.DataFrame(map(msgspec.structs.asdict, log.steps))
        in_utc = pl.col("started_at").dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        staging.insert("refreshes", rows.with_columns(in_utc))


def is_current(folder: DataFolder) -> bool:
    """Return whether building again would give the same answers."""
    with last_build(folder) as database:
        if database is None or not (folder.parquet / LAST_TO_ARRIVE).exists():
            return False
        if read_log(folder).has_erased_since(database.built_at):
            return False
        published: str = database.rows("select fingerprint from internal.build")[0][0]
    decks = RawStore(folder).current("digest")
    return published == _fingerprint(folder, load_catalog(folder), decks)


def _fingerprint(folder: DataFolder, catalog: Catalog, decks: pl.DataFrame) -> str:
    """Hash the build's inputs by content, since files change when the data in them does not."""
    digest = hashlib.sha256(msgspec.msgpack.encode(catalog))
    digest.update(decks["digest"].sort().to_numpy().tobytes())
    models = [(path.name, path.read_bytes()) for path in model_files(folder) if path.is_file()]
    digest.update(msgspec.msgpack.encode([sorted(decks["source"].unique()), models]))
    for table in load_printings(folder, catalog):
        digest.update(table.write_csv().encode())
    snapshots = [snapshot_version(folder, each) for each in (COUNTS, TAGS, VARIANTS)]
    histories = [DownloadHistory(folder, each).version() for each in (PRICES, CARDS, COUNTS)]
    digest.update(msgspec.msgpack.encode([snapshots, histories]))
    digest.update(code_fingerprint().encode())
    # Installing what LightGBM needs is a reason to build again.
    digest.update(b"no ranker" if lightgbm_problem() else b"")
    return digest.hexdigest()


def _settings(folder: DataFolder) -> str:
    """Return the settings as JSON, without text values, which could name a machine or a person."""
    settings = load_settings(folder)
    sources = {
        name: {
            key: value
            for key, value in msgspec.structs.asdict(source).items()
            if not isinstance(value, str) and value is not None
        }
        for name, source in settings.sources.items()
    }
    return msgspec.json.encode({"sources": sources}, order="sorted").decode()


def _licence(site: Source | None) -> str | None:
    return (site.licence or site.terms) if site else None


def _downloads(folder: DataFolder) -> Iterator[_ProvenanceRow]:
    for one in snapshots_in_use(folder):
        yield _ProvenanceRow(
            one.source, "download", one.name, one.as_of, one.fetched_at, one.sha256, one.licence
        )


def _card_files(folder: DataFolder) -> Iterator[_ProvenanceRow]:
    for one in (card_list_in_use(folder), *imported_lists(folder, "SetList")[:1]):
        if isinstance(one, ImportedList):
            kind = "import" if one.import_number else "earlier"
            licence = _licence(CREDITED["mtgjson"])
            facts = one.name, one.as_of, one.imported_at, one.sha256, licence
            yield _ProvenanceRow("mtgjson", kind, *facts, import_number=one.import_number)


def _imports(folder: DataFolder, decks: pl.DataFrame) -> Iterator[_ProvenanceRow]:
    by_import = decks.filter(IS_IMPORTED).partition_by("entry", as_dict=True)
    for entry in read_log(folder).imports:
        imported, start = by_import.get((entry.number,), decks.clear()), 0
        for one in entry.inputs:
            whole = _ProvenanceRow(
                "aliases", "import", one.name, None, entry.at, one.sha256, None, None, entry.number
            )
            if one.kind == "aliases":
                yield whole
            # An import numbers its decks in the order of its inputs.
            stop = start + sum(one.decks.values())
            of_input = imported.filter(pl.col("serial").is_between(start, stop, closed="left"))
            for source, part in _by_source(of_input):
                yield _with_decks(whole, source, part)
            start = stop
        # An interrupted import has decks of a file that the log does not name yet.
        for source, part in _by_source(imported.filter(pl.col("serial") >= start)):
            yield _without_file("import", source, part)._replace(import_number=entry.number)


def _crawls(decks: pl.DataFrame) -> Iterator[_ProvenanceRow]:
    for origin, kind in (("crawl", "crawl"), ("format 1", "earlier")):
        for source, part in _by_source(decks.filter(origin=origin)):
            yield _without_file(kind, source, part)


def _by_source(decks: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    for (source,), part in decks.group_by("source"):
        yield str(source), part


def _without_file(kind: str, source: str, decks: pl.DataFrame) -> _ProvenanceRow:
    checksum = hashlib.sha256(decks["digest"].sort().to_numpy().tobytes()).hexdigest()
    stored_at = decks.select(pl.max("stored_at")).item()
    return _with_decks(
        _ProvenanceRow(source, kind, "decks", None, stored_at, checksum, None), source, decks
    )


def _with_decks(one: _ProvenanceRow, source: str, decks: pl.DataFrame) -> _ProvenanceRow:
    return one._replace(
        source=source,
        as_of=decks.select(POSSIBLE_DAY.max()).item(),
        licence=_licence(site_of(source)),
        decks=decks.height,
    )
