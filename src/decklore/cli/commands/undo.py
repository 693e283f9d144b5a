"""`decklore undo`."""

from typing import Annotated

from cyclopts import Parameter

from decklore.cli.options import DEFAULT_DATA, Data
from decklore.cli.output import say
from decklore.store.folder import DataFolder
from decklore.store.raw import removals
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import Removal, read_log


def undo(
    number: int | None = None,
    /,
    *,
    redo: Annotated[bool, Parameter(negative="")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Take back the last import or removal. Run it again to take back the one before.

    What an import had replaced counts again: decks, card lists and aliases.

    Example: `decklore undo && decklore build`

    Parameters
    ----------
    number
        Take back this one instead, as `decklore status` lists it.
    redo
        Restore what was taken back. Without a number, what was taken back last.
    """
    folder = DataFolder(data)
    folder.require_store()
    with folder.writing():
        earlier = read_log(folder)
        entry = removals.redo(folder, number) if redo else removals.undo(folder, number)
        change = removals.describe_change(RawStore(folder), earlier)
    done = "Restored" if redo else "Took back"
    say(f"{done} number {entry.number}, the {entry.describe()}: {change}.")
    if not redo and not (isinstance(entry, Removal) and entry.erase):
        say(f"`decklore undo {entry.number} --redo` restores it.")
    say("Next: `decklore build`.")
