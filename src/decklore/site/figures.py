"""The look of every matplotlib figure, and saving one."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from decklore.files import replacing
from decklore.site.graph.labels import FONT

SUFFIXES = (".png", ".svg", ".pdf")

_PNG_COMPRESSION = 3
"""At the usual 6, compressing a large graph takes as long as drawing it."""
_STYLE = {
    "font.family": FONT,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
}


@contextmanager
def style() -> Iterator[None]:
    """Draw the same picture whatever the user's own matplotlib settings are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def write_picture(figure: Figure, path: Path, creator: str = "decklore") -> None:
    format = path.suffix[1:].lower()
    options: dict[str, Any] = {}
    if format == "png":
        options["pil_kwargs"] = {"compress_level": _PNG_COMPRESSION}
    with replacing(path) as unfinished, style():
        figure.savefig(unfinished, format=format, metadata={"Creator": creator}, **options)
