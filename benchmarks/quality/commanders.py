"""Judge the recommender on commanders whose decks and counts have all been taken out."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.quality.common import Measure
from benchmarks.quality.recommend import fit
from decklore.measures.matrix import identity_masks, legal_cards
from decklore.measures.recommend.lists import deck_lists, profiles
from decklore.measures.recommend.model_data import ALLOWS

SPELLS = 50
TRUTHS = {"by EDHREC's counts": (True, 300, 150), "by the corpus's decks": (False, 30, 25)}
"""For each ground truth: whether it is EDHREC's, the fewest decks, and the most commanders."""
LIKE_COMMANDERS = 30


def measures(data):
    if "commander" not in data.formats:
        return
    cards, matrix = data.cards, data.matrix
    lists, asked = casual_profiles(data, matrix, data.edhrec), {}
    rows = lists.rows.with_row_index("row").filter(
        pl.col("first") == pl.col("last"), data.is_in_half[lists.rows["first"]]
    )
    for name, (from_edhrec, fewest, most) in TRUTHS.items():
        some = rows.filter(pl.col("decks") >= fewest, from_edhrec=from_edhrec)
        asked[name] = some.sample(min(most, some.height), seed=0).select("row", "first").rows()
    hidden = np.array([commander for some in asked.values() for _, commander in some], int)
    if not len(hidden):
        return
    decks = matrix.take(np.flatnonzero(matrix.leads[:, hidden].sum(axis=1) == 0))
    edhrec = data.edhrec.where(~np.isin(data.edhrec.rows["first"], hidden))
    model, others = fit(data, decks, edhrec)["commander"], casual_profiles(data, decks, edhrec)
    for name, some in asked.items():
        values = {"staples": [], "commanders with like text": [], "decklore": []}
        for row, commander in some:
            is_open = open_spells(cards, commander)
            wanted = first_spells(lists.rates[[row]].toarray()[0], is_open)
            scores = *rivals(data, others, commander), model.score([commander], []).chances
            for found, each in zip(values.values(), scores, strict=True):
                found.append(np.isin(first_spells(each, is_open), wanted).mean())
        yield Measure(f"an unknown commander's {SPELLS} most played spells, {name}", values)


def casual_profiles(data, decks, edhrec):
    lists = profiles(deck_lists(decks, data.cards), edhrec)
    return lists.where((lists.rows["format"] == "commander").to_numpy())


def open_spells(cards, commander):
    identity = identity_masks(cards["identity"])
    is_open = ALLOWS[identity[commander], identity] & legal_cards(cards, "commander")
    is_open[commander] = False
    return is_open & ~cards["is_land"].to_numpy()


def first_spells(scores, is_open):
    return np.argpartition(np.where(is_open, -scores, np.inf), SPELLS)[:SPELLS]


def rivals(data, others, commander):
    """Return two baselines: each card's rate under all commanders, and under similar ones."""
    identity = identity_masks(data.cards["identity"])
    allows = ALLOWS[identity_masks(others.rows["identity"])]

    def rates(weights, prior):
        played = (csr_array(weights[None]) @ others.rates).toarray()[0]
        return (played + 0.1 * weights.sum() * prior) / (
            (weights @ allows)[identity] + 0.1 * weights.sum()
        )

    trust = np.sqrt(others.rows["decks"].to_numpy().clip(max=100))
    staples = rates(trust, 0)
    likeness = (data.words[others.rows["first"].to_numpy()] @ data.words[[commander]].T).toarray()[
        :, 0
    ]
    is_near = likeness >= np.sort(likeness)[-LIKE_COMMANDERS:][0]
    return staples, rates(trust * is_near * likeness**2 + 1e-9, staples)
