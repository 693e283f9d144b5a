"""`decklore remove`."""

from typing import Annotated

from cyclopts import Parameter

from decklore.cli.console import err
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.cli.output import say
from decklore.errors import DeckloreError, InputError
from decklore.site.report.installing import uninstall
from decklore.store.folder import DataFolder
from decklore.store.raw import removals
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import Removal, read_log
from decklore.words import counted, listed

_NAMED_IMPORTS = 4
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
        reach = removals.reach_of(store, removal)
        if erase:
            if not yes:
                _confirm(removal, reach)
            _erase(store, removal, reach)
        else:
            removals.remove(store, removal)
            say(f"Removed {removal.target}: {removals.describe_change(store, earlier)}.")
            _say_what_stays(reach)
            say(f"This is removal {removal.number}, which `decklore undo` takes back.")
    say("Next: `decklore build`.")


def _erase(store: RawStore, removal: Removal, reach: removals.Reach) -> None:
    folder = store.folder
    removals.remove(store, removal)
    if reach.shared_decks and not reach.decks:
        say(f"Took out {removal.target} for good, but deleted no deck.")
        if reach.files:
            say(f"Deleted {listed(reach.files)}.")
    else:
        say(f"Erased {removal.target} ({_deleted(reach)} deleted).")
        say("The published tables keep it until you build.")
    _say_what_stays(reach)
    if uninstall(folder.report):
        say("The report was deleted too. Run `decklore report` after the build.")
    if (damaged := folder.raw / "damaged").exists():
        say(f"The unreadable batches in {damaged} may hold it too. Delete them yourself.")


def _deleted(reach: removals.Reach) -> str:
    decks = [counted(reach.decks, "deck")] if reach.decks or not reach.files else []
    return listed([*decks, *reach.files])


def _say_what_stays(reach: removals.Reach) -> None:
    if reach.shared_decks:
        others = reach.shared_with
        if len(others) > _NAMED_IMPORTS:
            others = [*others[: _NAMED_IMPORTS - 1], f"{len(others) - _NAMED_IMPORTS + 1:,} others"]
        say(
            f"Kept {counted(reach.shared_decks, 'deck')} that {listed(others)} gave too. "
            "With --source, `remove` takes out a deck whatever gave it."
        )


def _confirm(removal: Removal, reach: removals.Reach) -> None:
    question = f"Erase {removal.target} for good? That deletes {_deleted(reach)}"
    err.print(f"{question}, and cannot be undone. [y/N] ", end="")
    try:
        answer = input()
    except (EOFError, OSError):
        answer = ""
    if answer.strip().lower() not in ("y", "yes"):
        raise DeckloreError("nothing was erased. Answer y, or add --yes.")
