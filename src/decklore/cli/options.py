"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

DEFAULT_DATA = Path("data")

Data = Annotated[Path, Parameter(name="--data", env_var="DECKLORE_DATA", help="The data folder.")]
Json = Annotated[bool, Parameter(name="--json", negative="", help="Print the answer as JSON.")]
FormatOption = Annotated[
    Literal["commander", "cedh", "duel"] | None,
    Parameter(
        name="--format",
        help="Whose decks to use. Default: commander, or the largest format if that has few.",
    ),
]
