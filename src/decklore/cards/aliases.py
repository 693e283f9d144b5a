"""Alias files: a header `alias`, `name`, then one other name of a card a line."""

from pathlib import Path

from decklore.errors import InputError
from decklore.files import decode, read_bytes

MAX_FILE_BYTES = 16 << 20


def read_aliases(path: Path) -> dict[str, str]:
    aliases = {}
    for number, line in enumerate(decode(read_bytes(path, MAX_FILE_BYTES)).split("\n"), start=1):
        cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
        if not cells or [cell.lower() for cell in cells] == ["alias", "name"]:
            continue
        if len(cells) != 2:
            raise InputError(f"{path}, line {number}: write the alias, a tab and the card's name.")
        aliases[cells[0]] = cells[1]
    return aliases
