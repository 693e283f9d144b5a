"""`decklore remove`."""

from typing import Annotated

from cyclopts import Parameter

from decklore.cli.options import DEFAULT_DATA, Data
from decklore.cli.output import err
from decklore.cli.wording import say
from decklore.errors import DeckloreError, InputError
from decklore.store import removals
from decklore.store.folder import DataFolder
from decklore.store.log import Removal, read_log
from decklore.store.raw import RawStore
from decklore.words import counted

_Flag = Annotated[bool, Parameter(negative="")]


def remove(
    *,
    source: str | None = None,
    id: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    import_number: Annotated[int | None, Parameter(name="--import")] = None,
    erase: _Flag = False,
    yes: _Flag = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Take a source, one of its decks, or an import out of the corpus.

    A removed source or deck stays out, whatever is crawled or imported later. It is still in the
    raw store, so `decklore undo` brings it back.

    Example: `decklore remove --source club --id 17`

    Parameters
    ----------
    source
        A source, as `decklore status` names it.
    id
        Only this deck of the source: its `source_id`, or a deck file's name.
    import_number
        The number of an import, as `decklore status` lists it.
    erase
        Also delete it from the raw store, for good. You are asked first.
    yes
        Erase without asking.
    """
    if (source is None) == (import_number is None) or (id is not None and source is None):
        raise InputError("give either --source, with --id for one of its decks, or --import.")
    folder = DataFolder(data)
    folder.require_store()
    with folder.writing():
        store, earlier = RawStore(folder), read_log(folder)
        removal = removals.plan_removal(
            store, source=source, source_id=id, import_number=import_number, erase=erase
        )
        if not erase and earlier.already_has(removal):
            say(f"Nothing to do: {removal.target} is out already.")
            return
        if erase:
            decks = counted(removals.stored_decks(store, removal), "deck")
            if not yes:
                _confirm(removal, decks)
            removals.remove(store, removal)
            say(f"Erased {removal.target} ({decks}). The published tables keep it until you build.")
            if (damaged := folder.raw / "damaged").exists():
                say(f"The unreadable batches in {damaged} may hold it too. Delete them yourself.")
        else:
            removals.remove(store, removal)
            say(f"Removed {removal.target}: {removals.describe_change(store, earlier)}.")
            say(f"This is removal {removal.number}, which `decklore undo` takes back.")
    say("Next: `decklore build`.")


def _confirm(removal: Removal, decks: str) -> None:
    err.print(f"Erase {removal.target} ({decks}) for good? This cannot be undone. [y/N] ", end="")
    try:
        answer = input()
    except (EOFError, OSError):
        answer = ""
    if answer.strip().lower() not in ("y", "yes"):
        raise DeckloreError("nothing was erased. Answer y, or add --yes.")
