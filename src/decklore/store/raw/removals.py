"""Removing, erasing, undoing and redoing: each is one change to the log."""

import difflib
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl

from decklore.decks.record import PRECON_SOURCE, source_key
from decklore.errors import InputError
from decklore.sources import SOURCES
from decklore.store.downloads.snapshots import erase_snapshots
from decklore.store.folder import DataFolder
from decklore.store.raw.card_lists import input_path
from decklore.store.raw.copies import (
    DECK_KEY,
    IS_IMPORTED,
    choose,
    is_erased,
    matches,
    without_withdrawn,
)
from decklore.store.raw.decks import RawStore
from decklore.store.raw.history import erase_history
from decklore.store.raw.log import Entry, Import, Input, Log, Removal, read_log, write_log
from decklore.store.raw.repeats import erase_repeats
from decklore.words import counted

_SEE_STATUS = "`decklore status` lists them."
_ORIGINS = {"crawl": "a crawl", "format 1": "an earlier release"}


def plan_removal(
    store: RawStore,
    *,
    source: str | None = None,
    source_id: str | None = None,
    import_number: int | None = None,
    erase: bool = False,
) -> Removal:
    """Return the log entry for a removal, after checking that what it names exists."""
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
    """Return the stored id that `wanted` means. A deck file can be given by its name alone."""
    if wanted in ids:
        return wanted
    named = sorted(ids.filter(ids.str.starts_with(f"{wanted}#")).unique())
    if len(named) == 1:
        return str(named[0])
    advice = f"Choose one of {', '.join(named)}." if named else "Look in `decks.source_id`."
    raise InputError(f"{source} has no deck with the id {wanted!r}. {advice}")


class Reach(NamedTuple):
    """What a removal takes out, of the decks and files that it names."""

    decks: int
    files: list[str]
    """The card lists, set lists, alias files and downloads that an erasure deletes too."""
    shared_decks: int
    """How many of an import's decks stay, because something else gave them too."""
    shared_with: list[str]
    """The other origins of those decks, such as `import 4`."""


def reach_of(store: RawStore, removal: Removal) -> Reach:
    """Work out what a removal would take out. Call this before the removal is made.

    The decks of an undone import are counted, since they are still stored.
    """
    before = read_log(store.folder)
    after = Log([*before.entries, removal])
    copies = store.copies(after).filter(~is_erased(before))
    named, others = copies.filter(matches(removal)), copies.filter(~matches(removal))
    if not removal.erase:
        others = without_withdrawn(others, after)
    others = others.join(named, on="digest", how="semi")
    decks = named.join(others, on="digest", how="anti").n_unique(DECK_KEY)
    imports = others.filter(IS_IMPORTED)["entry"].unique().sort()
    origins = sorted(others.filter(~IS_IMPORTED)["origin"].unique())
    shared_with = [*(f"import {one}" for one in imports), *(_ORIGINS[one] for one in origins)]
    kept = _stored_files(after)
    files = [one.name for key, one in _stored_files(before).items() if key not in kept]
    source = SOURCES.get(removal.source or "")
    if source and source.kind == "download" and removal.source_id is None:
        files.append("its downloads and their history")
    return Reach(decks, files, others.n_unique(DECK_KEY), shared_with)


def _stored_files(log: Log) -> dict[str, Input]:
    """Return the card lists, set lists and alias files that are not erased, by checksum."""
    erased = {one.import_number for one in log.erasures}
    imports = (one for one in log.entries if isinstance(one, Import) and one.number not in erased)
    return {one.sha256: one for entry in imports for one in entry.inputs if one.kind != "decks"}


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
    folder.clear_cache()
    if removal.source and removal.source_id is None:
        erase_snapshots(folder, removal.source)
        erase_history(folder, removal.source)
    erased = {one.import_number for one in log.erasures if one.import_number}
    erase_repeats(folder, erased)
    # Another import may have given the same card list.
    needed = _stored_files(log)
    for entry in log.entries:
        if isinstance(entry, Import) and entry.number in erased:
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


def redo(folder: DataFolder, number: int | None = None) -> Entry:
    """Restore an entry that was taken back: by default, the one that was taken back last."""
    with folder.writing():
        log = read_log(folder)
        if number is None:
            undone = [(one.undone_at, one.number) for one in log.entries if one.undone_at]
            if not undone:
                raise InputError("nothing was taken back, so there is nothing to redo.")
            number = max(undone)[1]
        entry = log.find(number)
        if entry is None:
            raise InputError(f"no import or removal has the number {number}. {_SEE_STATUS}")
        _refuse_redo(entry, log)
        if entry.undone_at is None:
            raise InputError(f"number {number} is in force, so there is nothing to redo.")
        entry.earlier_undos.append((entry.undone_at, datetime.now(UTC)))
        entry.undone_at = None
        write_log(folder, log)
    return entry


def _refuse_redo(entry: Entry, log: Log) -> None:
    """Raise if redoing an entry would not have the effect that it had the first time."""
    if isinstance(entry, Removal) and entry.erase and entry.undone_at:
        raise InputError(f"to erase {entry.target} again, use `decklore remove` with --erase.")
    if any(one.import_number == entry.number for one in log.erasures):
        raise InputError(f"import {entry.number} was erased for good. Import its files again.")
    for removal in log.removals:
        if removal.import_number == entry.number:
            raise InputError(
                f"import {entry.number} was removed. `decklore undo {removal.number}` takes that "
                "removal back."
            )


def describe_change(store: RawStore, earlier: Log) -> str:
    """Describe how the decks and card files in use have changed since the log was `earlier`."""
    log = read_log(store.folder)
    before, after = (
        choose(store.copies(each), each).select(*DECK_KEY, "digest") for each in (earlier, log)
    )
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
    """Return the names of the card lists, set lists and alias files in use, by checksum."""
    inputs = (one for entry in log.imports for one in entry.inputs)
    return {one.sha256: one.name for one in inputs if one.kind != "decks"}
