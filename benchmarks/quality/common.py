"""What the parts of the quality benchmark share: corpora, labels and rows of the table."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix
from decklore.measures.substitutes import CardFeatures, similar_cards

SHARED = Path(__file__).resolve().parents[3] / "shared"
TRUTH = SHARED / "truth"
MIN_DECKS = 20
TOP = 10


@dataclass(frozen=True)
class Corpus:
    name: str
    format: str
    matrix: DeckMatrix
    cards: pl.DataFrame

    @cached_property
    def features(self):
        return CardFeatures.of(self.cards)

    @cached_property
    def similar(self):
        return similar_cards(self.matrix, self.features, self.format)


@dataclass(frozen=True)
class Row:
    capability: str
    measure: str
    method: str
    value: float
    cases: int


def labelled_pairs(file_name, cards):
    """The first two columns of a label file as card ids, without the pairs that name no card."""
    ids = dict(zip(cards["name"], cards["card_id"], strict=True))
    labels = pl.read_csv(TRUTH / file_name, separator="\t", quote_char=None)
    named = labels.select("card_a", "card_b").iter_rows()
    return np.array([(ids[a], ids[b]) for a, b in named if a in ids and b in ids])


def is_for_tuning(*names):
    """A fixed half of the labels. Settings are chosen on it and reported on the other."""
    return zlib.crc32("\t".join(names).encode()) % 2 == 0


def parts(cases, cards):
    """Rows of card ids: those that played no part in tuning, then all of them."""
    names = cards["name"].to_numpy()
    yield "report half", cases[[not is_for_tuning(*names[case]) for case in cases]]
    yield "all labels", cases


def nearest(scores, ids):
    """Each card's top ten, from a square of scores, which is overwritten."""
    np.fill_diagonal(scores, -np.inf)
    best = np.argpartition(scores, -TOP, axis=1)[:, -TOP:]
    return pl.DataFrame(
        {"card_id": np.repeat(ids, TOP), "other_id": ids[best.ravel()], "rank": TOP}
    )


def pair_recall(neighbours, pairs):
    """The share of pairs where one card is in the other's top ten."""
    top = set(neighbours.filter(pl.col("rank") <= TOP).select("card_id", "other_id").iter_rows())
    found = [(a, b) in top or (b, a) in top for a, b in pairs.tolist()]
    return float(np.mean(found)) if found else float("nan")
