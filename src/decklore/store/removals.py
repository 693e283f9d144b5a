"""Removing, erasing and undoing: each is one change to the log."""

import difflib
import shutil
from datetime import UTC, datetime

import polars as pl

from decklore.decks.record import PRECON_SOURCE, source_key
from decklore.errors import InputError
from decklore.sources import SOURCES
from decklore.store.cards import input_path
from decklore.store.copies import DECK_KEY, choose, is_erased, matches
from decklore.store.folder import DataFolder
from decklore.store.log import Entry, Import, Log, Removal, read_log, write_log
from decklore.store.raw import RawStore
from decklore.store.repeats import repeats_path
from decklore.store.snapshots import erase_snapshots
from decklore.words import counted

_SEE_STATUS = "`decklore status` lists them."


def plan_removal(
    store: RawStore,
    *,
    source: str | None = None,
    source_id: str | None = None,
    import_number: int | None = None,
    erase: bool = False,
) -> Removal:
    """The log's next entry, once it is clear that it names something that is there."""
    log, copies = read_log(store.folder), store.copies()
    number = log.next_number(copies["entry"].unique())
    if import_number is not None:
        if not isinstance(log.find(import_number), Import):
            raise InputError(f"no import has the number {import_number}. {_SEE_STATUS}")
        return Removal(number=number, import_number=import_number, erase=erase)
    key = source_key(source or "")
    if key == "mtgjson":
        raise InputError(
            f"nothing works without MTGJSON's cards. Its decks are the source {PRECON_SOURCE}."
        )
    known = {*store.sources(), *SOURCES, PRECON_SOURCE}
    if key not in known:
        close = difflib.get_close_matches(key, known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else _SEE_STATUS
        raise InputError(f"no source is named {source!r}. {advice}")
    if source_id is not None:
        source_id = _find_id(copies.filter(source_key=key)["source_id"], key, source_id)
    return Removal(number=number, source=key, source_id=source_id, erase=erase)


def _find_id(ids: pl.Series, source: str, wanted: str) -> str:
    """A deck file also answers to its name alone."""
    if wanted in ids:
        return wanted
    named = sorted(ids.filter(ids.str.starts_with(f"{wanted}#")).unique())
    if len(named) == 1:
        return str(named[0])
    advice = f"Choose one of {', '.join(named)}." if named else "Look in `decks.source_id`."
    raise InputError(f"{source} has no deck with the id {wanted!r}. {advice}")


def stored_decks(store: RawStore, removal: Removal) -> int:
    """How many decks have a stored copy that a removal names."""
    log = read_log(store.folder)
    if isinstance(entry := log.find(removal.import_number or 0), Import):
        return entry.deck_count
    return store.copies().filter(matches(removal), ~is_erased(log)).n_unique(DECK_KEY)


def remove(store: RawStore, removal: Removal) -> None:
    folder = store.folder
    with folder.writing():
        log = read_log(folder)
        log.entries.append(removal)
        write_log(folder, log)
        if removal.erase:
            store.compact()
            _erase_files(folder, log, removal)


def _erase_files(folder: DataFolder, log: Log, removal: Removal) -> None:
    # Builds and downloads leave what they have read there.
    for name in ("build", "digests"):
        shutil.rmtree(folder.cache / name, ignore_errors=True)
    for path in (*folder.cache.glob("*catalog.*"), *folder.cache.glob("combos.*")):
        path.unlink()
    if removal.source and removal.source_id is None:
        erase_snapshots(folder, removal.source)
    erased = {one.import_number for one in log.erasures}
    imports = [one for one in log.entries if isinstance(one, Import)]
    # Another import may have given the same card list.
    needed = {one.sha256 for entry in imports if entry.number not in erased for one in entry.inputs}
    for entry in imports:
        if entry.number in erased:
            repeats_path(folder, entry.number).unlink(missing_ok=True)
            for one in entry.inputs:
                if one.sha256 not in needed:
                    input_path(folder, one).unlink(missing_ok=True)


def undo(folder: DataFolder, number: int | None = None) -> Entry:
    """Take back an entry of the log: by default, the last that still stands."""
    with folder.writing():
        log = read_log(folder)
        standing: list[Entry] = [*log.imports, *log.removals]
        standing.sort(key=lambda entry: entry.number)
        if number is None and not standing:
            raise InputError("there is no import or removal to undo.")
        entry = standing[-1] if number is None else log.find(number)
        if entry is None or entry not in standing:
            raise InputError(f"no import or removal {number} is in force. {_SEE_STATUS}")
        if isinstance(entry, Removal) and entry.erase and (number is None or not entry.source):
            lift = f" `decklore undo {entry.number}` lets it be imported or crawled again."
            raise InputError(
                f"{entry.target} was erased for good, which cannot be undone."
                + (lift if entry.source else " Give `undo` the number of an earlier entry.")
            )
        entry.undone_at = datetime.now(UTC)
        write_log(folder, log)
    return entry


def describe_change(store: RawStore, earlier: Log) -> str:
    """What counts differently since the log was `earlier`."""
    copies, log = store.copies(), read_log(store.folder)
    before, after = (choose(copies, each).select(*DECK_KEY, "digest") for each in (earlier, log))
    both = before.join(after, on=DECK_KEY)
    decks = {
        "taken out": before.height - both.height,
        "brought back": after.height - both.height,
        "with another copy now": both.filter(pl.col("digest") != pl.col("digest_right")).height,
    }
    parts = [f"{counted(count, 'deck')} {state}" for state, count in decks.items() if count]
    old_files, new_files = _card_files(earlier), _card_files(log)
    parts += [f"{name} taken out" for key, name in old_files.items() if key not in new_files]
    parts += [f"{name} brought back" for key, name in new_files.items() if key not in old_files]
    return ", ".join(parts) or "the decks stay as they were"


def _card_files(log: Log) -> dict[str, str]:
    """The names of the card lists, set lists and alias files that count, by checksum."""
    inputs = (one for entry in log.imports for one in entry.inputs)
    return {one.sha256: one.name for one in inputs if one.kind != "decks"}
