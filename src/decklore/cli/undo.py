"""`decklore undo`."""

from decklore.cli.options import DEFAULT_DATA, Data
from decklore.cli.wording import say
from decklore.store import removals
from decklore.store.folder import DataFolder
from decklore.store.log import read_log
from decklore.store.raw import RawStore


def undo(number: int | None = None, /, *, data: Data = DEFAULT_DATA) -> None:
    """Take back the last import or removal. Run it again to take back the one before.

    What an import had replaced counts again: decks, card lists and aliases.

    Example: `decklore undo && decklore build`

    Parameters
    ----------
    number
        Take back this one instead, as `decklore status` lists it.
    """
    folder = DataFolder(data)
    folder.require_store()
    with folder.writing():
        earlier = read_log(folder)
        entry = removals.undo(folder, number)
        change = removals.describe_change(RawStore(folder), earlier)
    say(f"Took back number {entry.number}, the {entry.describe()}: {change}.")
    say("Next: `decklore build`.")
