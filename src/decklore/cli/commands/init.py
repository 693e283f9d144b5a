"""`decklore init`."""

import json
import os
import sys
from collections.abc import Collection
from typing import Annotated

from cyclopts import Parameter

from decklore.cli.console import err, out
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.errors import InputError
from decklore.files import write_whole
from decklore.settings import CONTACT_FORM, is_contact
from decklore.sources import SOURCES, Source
from decklore.store.folder import DataFolder

_HEADING = "# decklore's settings. Every line is optional; docs/settings.md lists them all.\n"


def init(
    *,
    enable: Annotated[list[str] | None, Parameter(negative="", consume_multiple=True)] = None,
    contact: str | None = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write decklore.toml, asking for each source that is off until you accept its terms.

    It never changes settings that you have. Outside a terminal it asks nothing.

    Example: `decklore init`, or `decklore init --enable edhrec --contact you@example.org`

    Parameters
    ----------
    enable
        Opt in to this source without being asked. It may be repeated.
    contact
        Your email or web address, for a source that wants to be able to reach you.
    """
    folder = DataFolder(data)
    folder.refuse_database_file()
    folder.refuse_demo()
    chosen = [name.lower() for name in enable or ()]
    if unknown := [name for name in chosen if name not in SOURCES]:
        raise InputError(f"{unknown[0]!r} is no source. Choose from {', '.join(SOURCES)}.")
    if contact is not None and not is_contact(contact):
        raise InputError(f"--contact must be {CONTACT_FORM}.")
    for name in dict.fromkeys(chosen):
        _show_terms(SOURCES[name])
    _refuse_to_overwrite(folder, _tables(chosen, contact))

    at_terminal = bool(sys.stdin and sys.stdin.isatty())
    for source in SOURCES.values():
        if source.opt_in and not enable:
            _show_terms(source)
            if at_terminal and _ask("Switch it on? [y/N] ").lower() in ("y", "yes"):
                chosen.append(source.name)
        if source.needs_contact and source.name in chosen:
            contact = contact or _ask_for_contact(source, at_terminal)

    # Questions can stay open for a long time.
    _refuse_to_overwrite(folder, tables := _tables(chosen, contact))
    write_whole(folder.settings, (_HEADING + tables).encode())
    opted_in = ", ".join(dict.fromkeys(chosen)) or "nothing (`--enable SOURCE` opts in)"
    out.print(f"Wrote {folder.settings}. Opted in to {opted_in}.", soft_wrap=True)
    out.print("Next, `decklore refresh` fetches cards and decks.")


def _show_terms(source: Source) -> None:
    err.print(f"\n{source.name}: {source.credit} ({source.link})\n{source.terms}")


def _refuse_to_overwrite(folder: DataFolder, tables: str) -> None:
    path = folder.settings
    # A file with only our own heading holds no choice, so that a "no" can be thought over.
    if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == _HEADING.encode()):
        advice = f"Put this in it:\n{tables}" if tables else "Edit it, or move it away first."
        raise InputError(f"{path} exists, and is left as it is. {advice}")


def _tables(chosen: Collection[str], contact: str | None) -> str:
    text = ""
    for name, source in SOURCES.items():
        lines = ["enabled = true"] if name in chosen else []
        if source.needs_contact and contact:
            # A JSON string of printable characters is a TOML string.
            lines.append(f"contact = {json.dumps(contact.strip(), ensure_ascii=False)}")
        if lines:
            text += "\n".join(["", f"[sources.{name}]", *lines, ""])
    return text


def _ask_for_contact(source: Source, at_terminal: bool) -> str:
    if not at_terminal:
        raise InputError(f"{source.name} needs --contact, {CONTACT_FORM}. Nothing was written.")
    while not is_contact(contact := _ask(f"Your contact, sent to {source.title} alone: ")):
        err.print(f"That must be {CONTACT_FORM}. Ctrl-C gives up.")
    return contact


def _ask(question: str) -> str:
    try:
        return err.input(question, markup=False).strip()
    except EOFError:
        raise InputError("the questions were not answered, so nothing was written.") from None
