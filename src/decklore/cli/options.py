"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from decklore.decks.record import Format

DEFAULT_DATA = Path("data")


def _refuse_options(_: object, value: object) -> None:
    for word in map(str, value if isinstance(value, tuple) else [value]):
        if re.fullmatch(r"--?[A-Za-z][\w-]*(=.*)?", word):
            raise ValueError("An unknown or misplaced option: see --help.")


MAY_BE_DASH = Parameter(allow_leading_hyphen=True, validator=_refuse_options)
"""Marks an argument that may be `-`. It refuses a mistyped option rather than taking it as text."""

Data = Annotated[Path, Parameter(name="--data", env_var="DECKLORE_DATA", help="The data folder.")]
Json = Annotated[bool, Parameter(name="--json", negative="", help="Print the answer as JSON.")]
FormatOption = Annotated[
    Format | None,
    Parameter(
        name="--format",
        help="Whose decks to use. Default: commander, or the largest format if that has few.",
    ),
]
