"""What the notebooks share: the choice of corpus, and the look of tables and charts."""

import os
from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl

import decklore

_CHECKOUT = Path(__file__).resolve().parents[1]


def open_corpus() -> decklore.Corpus:
    """The corpus in DECKLORE_DATA, else the demo's. A relative path starts at the checkout."""
    chosen = os.environ.get("DECKLORE_DATA")
    folder = _CHECKOUT / Path(chosen or "data/demo").expanduser()
    if not chosen and not (folder / "decklore.duckdb").is_file():
        raise decklore.InputError(
            f"there is no demo corpus yet. Run `make demo` in {_CHECKOUT}, then this cell again. "
            "For real decks, start Jupyter with DECKLORE_DATA set to their data folder."
        )
    corpus = decklore.open(folder)
    print(f"The corpus in {folder}." if chosen else "The demo: every card is invented.")
    return corpus


def set_style() -> None:
    pl.Config(float_precision=3, fmt_str_lengths=100, tbl_rows=15, tbl_hide_column_data_types=True)
    pl.Config.set_tbl_hide_dataframe_shape()
    plt.style.use("tableau-colorblind10")
    plt.rc("figure", figsize=(8, 4), dpi=110)
    plt.rc("figure.constrained_layout", use=True)
    plt.rc("axes", titlelocation="left")
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("legend", frameon=False)
