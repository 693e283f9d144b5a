"""`decklore import`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from decklore import importing
from decklore.cli.console import err
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data
from decklore.cli.output import say
from decklore.decks.record import Format
from decklore.importing.summary import ImportSummary
from decklore.store.folder import DataFolder

_NAMED_FILES = 5
Flag = Annotated[bool, Parameter(negative="")]
_Source = Annotated[Path, MAY_BE_DASH]


def import_paths(
    path: _Source,
    /,
    *more: _Source,
    format: Format | None = None,
    replace: Flag = False,
    dry_run: Flag = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Add card lists, aliases, corpora, tables, archives and deck files to the raw store.

    Each file is told by its content, so their order does not matter, and importing one twice
    changes no deck. What cannot be read is reported and the rest is kept. Nothing stored is
    destroyed, and `decklore undo` takes an import back.

    Example: `decklore import AtomicCards.json.xz SetList.json.xz decks.jsonl.gz my-decks/`

    Parameters
    ----------
    path
        A file or a folder, or - for standard input.
    more
        Further files and folders.
    format
        The format of deck files and tables. Default: the one that a file had before, else what
        it states, else commander. Corpora and archives state their own.
    replace
        Let these decks count even where the stored copy is later, more complete or removed.
    dry_run
        Say what would happen, and store nothing.
    """
    summary = importing.import_paths(
        DataFolder(data), [path, *more], format, replace=replace, dry_run=dry_run
    )
    _show(summary)
    if dry_run:
        say("This was a dry run: nothing was stored.")
    elif summary.number:
        say(f"This is import {summary.number}, which `decklore undo` takes back.")
        if summary.fresh_decks:
            say("Next: `decklore build`.")
    if not summary.stored or summary.unreadable & summary.named:
        return 2
    return 1 if summary.problem_count else 0


def _show(summary: ImportSummary) -> None:
    for note in summary.notes:
        err.print(f"note: {note}")
    if unlisted := summary.note_count - len(summary.notes):
        err.print(f"note: {unlisted:,} more notes are not shown.")
    for problem in summary.problems:
        err.print(f"error: {problem}")
    if unlisted := summary.problem_count - len(summary.problems):
        err.print(f"error: {unlisted:,} more could not be read.")
    for sentence in summary.stored:
        say(sentence)
    if summary.other_formats:
        say(f"Skipped {summary.other_formats:,} of other formats than Commander.")
    if unrelated := summary.unrelated:
        names = ", ".join(repr(path.name) for path in unrelated[:_NAMED_FILES])
        more = " and more" if len(unrelated) > _NAMED_FILES else ""
        say(f"Skipped {len(unrelated):,} with nothing to import: {names}{more}.")
    if not summary.stored:
        err.print("error: nothing was imported. `decklore import --help` says what it reads.")
