"""Commander decklists, synergy and draw odds on your own machine.

The names in `__all__`, here and in `decklore.odds`, are public. Every other module is internal.
"""

import importlib
import os
from typing import TYPE_CHECKING

from decklore.errors import DeckloreError, InputError

if TYPE_CHECKING:
    from decklore.corpus.corpus import Corpus

__all__ = ["Corpus", "DeckloreError", "InputError", "open"]


def open(path: str | os.PathLike[str] | None = None) -> "Corpus":
    """Open the corpus published in a data folder: `path`, else `DECKLORE_DATA`, else `./data`."""
    from decklore.corpus.corpus import Corpus

    return Corpus(path or os.environ.get("DECKLORE_DATA") or "data")


def __getattr__(name: str) -> object:
    # Imported on first use, so that commands such as `odds` never load DuckDB and polars.
    if name == "Corpus":
        from decklore.corpus.corpus import Corpus

        return Corpus
    if name == "odds":
        return importlib.import_module("decklore.odds")
    raise AttributeError(f"module 'decklore' has no attribute {name!r}")
