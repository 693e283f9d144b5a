"""The rows for `similar_cards` and `card_quality`, beside their baselines."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.quality.common import (
    MIN_DECKS,
    TOP,
    TRUTH,
    Row,
    labelled_pairs,
    nearest,
    pair_recall,
    parts,
)
from decklore.measures.counting import eligible_counts
from decklore.measures.quality import card_quality
from decklore.measures.substitutes import CardFeatures, similar_cards

MIN_DECKS_FOR_QUALITY = 5


def rows(corpus):
    cards, counts = corpus.cards, corpus.matrix.card_counts()
    similar = similar_cards(corpus.matrix, CardFeatures.of(cards), corpus.format)
    pairs = labelled_pairs("substitutes.tsv", cards)
    fewest_decks = counts[pairs].min(axis=1)

    known = np.flatnonzero((counts >= MIN_DECKS) & ~cards["is_basic"].to_numpy())
    methods = baseline_neighbours(corpus, known) | {"decklore": similar}
    for part, some in parts(pairs[fewest_decks >= MIN_DECKS], cards):
        for method, neighbours in methods.items():
            found = pair_recall(neighbours, some)
            yield Row("similar_cards", f"substitutes in top 10, {part}", method, found, len(some))

    tags = card_tags(cards)
    for part, some in parts(known[tags[known].sum(axis=1) > 0, None], cards):
        for method, neighbours in methods.items():
            share = tag_share(neighbours, tags, some.ravel())
            yield Row("similar_cards", f"top 10 sharing a tag, {part}", method, share, len(some))

    rated = card_quality(corpus.matrix, cards, similar)
    quality = np.zeros(cards.height)
    quality[rated["card_id"]] = rated["quality"]
    orders = {
        "deck count": counts,
        "share of eligible decks": counts / eligible_counts(corpus.matrix.decks, cards).clip(1),
        "decklore": quality,
    }
    for part, some in parts(pairs[fewest_decks >= MIN_DECKS_FOR_QUALITY], cards):
        for method, value in orders.items():
            right = float(np.mean(value[some[:, 0]] > value[some[:, 1]]))
            yield Row("card_quality", f"better card ranked first, {part}", method, right, len(some))


def baseline_neighbours(corpus, known):
    """Cosines between the known cards' decks, between their types and rules, and a blend."""
    cards = corpus.cards[known]
    decks = normalize(corpus.matrix.plays[:, known].T.astype(np.float32))
    text = TfidfVectorizer(
        ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"[^\s.,]+", dtype=np.float32
    ).fit_transform(cards["type_line"] + " " + cards["rules_text"])
    together, worded = (decks @ decks.T).toarray(), (text @ text.T).toarray()
    return {
        "co-occurrence": nearest(together, known),
        "TF-IDF": nearest(worded, known),
        "both blended": nearest(worded + 0.5 * together, known),
    }


def card_tags(cards):
    labels = pl.read_csv(TRUTH / "function_tags.tsv", separator="\t", quote_char=None)
    labels = labels.join(cards.select("card_id", card="name"), on="card")
    tag = labels["tag"].rank("dense").to_numpy()
    places = (labels["card_id"].to_numpy(), tag)
    return csr_array((np.ones(len(tag)), places), shape=(cards.height, tag.max() + 1))


def tag_share(neighbours, tags, ids):
    """An untagged neighbour, or a missing one, counts as a miss."""
    top = neighbours.filter(pl.col("rank") <= TOP, pl.col("card_id").is_in(ids.tolist()))
    shared = tags[top["card_id"].to_numpy()].multiply(tags[top["other_id"].to_numpy()])
    return np.count_nonzero(shared.sum(axis=1)) / (TOP * len(ids))
