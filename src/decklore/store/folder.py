"""The data folder: where things are in it, its format version and its one writer."""

import gzip
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from decklore.errors import DeckloreError, InputError
from decklore.files import UNFINISHED_SUFFIX, write_whole
from decklore.store.published.swap import UnpublishedError, swap_in

STORE_VERSION = 3

_LOCK_WAIT_SECONDS = 1.0


class BusyError(DeckloreError):
    """Another process is writing to the folder."""


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def is_database_file(self) -> bool:
        """Whether `root` is a copy of a published database, which can only be asked questions."""
        return self.root.is_file()

    @property
    def raw(self) -> Path:
        return self.root / "raw"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def settings(self) -> Path:
        return self.root / "decklore.toml"

    @property
    def aliases(self) -> Path:
        return self.root / "aliases.tsv"

    @property
    def database(self) -> Path:
        return self.root if self.is_database_file else self.root / "decklore.duckdb"

    @property
    def parquet(self) -> Path:
        return self.root / "parquet"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def report(self) -> Path:
        return self.root / "report"

    @property
    def staging(self) -> Path:
        """Where a build is put together before it is published."""
        return self.root / ".staging"

    @property
    def is_demo(self) -> bool:
        return self._demo_mark.exists()

    @property
    def _demo_mark(self) -> Path:
        return self.raw / "invented"

    @property
    def _version_file(self) -> Path:
        return self.raw / "format.json"

    def to_read(self, path: Path) -> Path:
        """Return where to read a file that an import may have written. A dry run diverts it."""
        return path

    def to_write(self, path: Path) -> Path:
        """Return where to write one of the folder's files. A dry run puts it elsewhere."""
        return path

    def keep_copy(self, path: Path, original: Path, content: bytes) -> None:
        """Store the `content` of a large imported file. A dry run reads the `original` instead."""
        write_whole(path, gzip.compress(content, compresslevel=3, mtime=0))

    def check_version(self) -> int | None:
        """Return the raw store's format, or None without a store. A newer format is refused."""
        if not self._version_file.exists():
            return None
        try:
            version = int(json.loads(self._version_file.read_bytes())["version"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f'{self._version_file} is damaged. It should hold {{"version": {STORE_VERSION}}}.'
            ) from error
        if version > STORE_VERSION:
            raise InputError(
                f"{self.root} was written by a newer decklore (store format {version}; this one "
                f"reads up to {STORE_VERSION}). Upgrade decklore. Nothing was changed."
            )
        return version

    def refuse_database_file(self) -> None:
        """Stop a command that needs the raw store, or writes, if `root` is only a database."""
        if self.is_database_file:
            raise InputError(
                f"{self.root} is a file, and this command needs a data folder: a copied database "
                "only answers questions. Choose a folder with --data."
            )

    def require_store(self) -> None:
        self.refuse_database_file()
        if not self.raw.is_dir():
            raise InputError(f"{self.root} holds nothing yet. Check --data.")

    def clear_cache(self) -> None:
        """Delete every cached value. Prefect's own database holds no decks or cards, and stays."""
        for path in self.cache.glob("*"):
            if not path.is_dir():
                path.unlink()
            elif path.name != "prefect":
                shutil.rmtree(path, ignore_errors=True)

    def mark_as_demo(self) -> None:
        write_whole(self._demo_mark, b"The cards and decks in this folder are invented.\n")

    def refuse_demo(self) -> None:
        """Stop a command that would mix real decks with the demo's invented ones."""
        if self.is_demo:
            raise InputError(
                f"{self.root} holds the demo's invented decks. Use another --data for real ones."
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder's write lock. Calls may nest, from any thread of the process.

        The operating system holds the lock, so it ends with the process however that ends.
        """
        from filelock import FileLock, Timeout

        self.refuse_database_file()
        self.check_version()
        try:
            self.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"cannot use {self.root} as the data folder: {error.strerror}. "
                "Choose another with --data."
            ) from error
        lock = FileLock(self.root.resolve() / ".lock", thread_local=False, is_singleton=True)
        try:
            held = lock.acquire(timeout=_LOCK_WAIT_SECONDS)
        except Timeout as error:
            raise BusyError(
                f"another decklore is writing to {self.root}. Wait for it to end, or stop it."
            ) from error
        with held:
            if lock.lock_counter == 1:
                self._prepare()
            yield

    def _prepare(self) -> None:
        for litter in self.raw.rglob(f"*{UNFINISHED_SUFFIX}"):
            litter.unlink(missing_ok=True)
        try:
            swap_in(self.staging, self.database, self.parquet)
        except UnpublishedError as error:
            # A build that has to wait longer is no reason to stop an import or a crawl.
            logging.getLogger(__name__).warning("%s", error)
        # Each format only adds to the one before, so no deck is touched to migrate.
        if self.check_version() != STORE_VERSION:
            # Nothing reads an earlier format's cache, and that of format 1 can hold players' names.
            self.clear_cache()
            write_whole(self._version_file, json.dumps({"version": STORE_VERSION}).encode())
