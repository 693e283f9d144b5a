"""`similar_cards` and `card_quality`, judged by function tags and by strictly better cards."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from benchmarks.quality.common import TOP, Measure, busier_card, nearest, pair_measure
from decklore.measures.counting import eligible_counts
from decklore.measures.similarity.quality import card_quality

MIN_DECKS_FOR_QUALITY = 5
NARROW_TAG_CARDS = 150
NO_FUNCTION = "^cycle|errat|name"


def measures(data):
    cards, tags = data.cards, function_tags(data)
    halves = {"unseen cards": data.is_in_half[data.better_pairs].all(axis=1)}
    if not data.is_tuning:
        halves["all cards"] = np.ones(len(data.better_pairs), bool)
    qualities = card_quality(data.evidence, cards, data.similar)

    for format, decks in data.by_format.items():
        is_known, similar = data.well_played(decks), data.similar.filter(format=format)
        if is_known.sum() <= TOP:
            continue
        methods = baselines(decks, cards, data.words, np.flatnonzero(is_known)) | {
            "decklore": similar
        }
        asked = np.flatnonzero(is_known & data.is_in_half & (tags.sum(axis=1) > 0))
        yield from tag_measures(format, methods, tags, asked)

        counts, quality = decks.card_counts(), np.zeros(cards.height)
        rated = qualities.filter(format=format)
        quality[rated["card_id"]] = rated["quality"]
        orders = {
            "deck count": counts,
            "share of eligible decks": counts / eligible_counts(decks.decks, cards).clip(1),
            "decklore": quality,
        }
        for half, is_asked in halves.items():
            pairs = data.better_pairs[is_asked]
            name = f"{format}: a strictly better card"
            yield pair_measure(
                f"{name} among ten substitutes, {half}", methods, pairs[is_known[pairs].all(axis=1)]
            )
            pairs = pairs[counts[pairs].min(axis=1) >= MIN_DECKS_FOR_QUALITY]
            right = {method: by[pairs[:, 0]] > by[pairs[:, 1]] for method, by in orders.items()}
            yield Measure(f"{name} ahead in quality, {half}", right, busier_card(pairs))


def baselines(decks, cards, words, known):
    """Return simpler methods' neighbours, with the same help on lands and colours as ours."""
    columns = normalize(decks.plays[:, known].T.astype(np.float32))
    together, worded = (columns @ columns.T).toarray(), (words[known] @ words[known].T).toarray()
    is_land, identity = (
        cards[name].rank("dense").to_numpy()[known] for name in ("is_land", "identity")
    )
    worded += np.float32(0.1) * (identity[:, None] == identity)
    apart = np.float32(9) * (is_land[:, None] != is_land)
    return {
        "co-occurrence": nearest(together - apart, known),
        "TF-IDF": nearest(worded - apart, known),
        "both": nearest(worded + together / 2 - apart, known),
    }


def function_tags(data):
    rows = data.downloads.card_tags.filter(~pl.col("tag").str.contains(NO_FUNCTION))
    tag = rows["tag"].rank("dense").to_numpy()
    shape = (data.cards.height, tag.max(initial=0) + 1)
    return csr_array((np.ones(len(tag)), (rows["card_id"].to_numpy(), tag)), shape=shape)


def tag_measures(format, methods, tags, asked):
    """Measure the tags that a card shares with its top ten. An untagged substitute is a miss."""
    if not len(asked):
        return
    holders = tags.sum(axis=0)
    narrow = tags[:, holders <= NARROW_TAG_CARDS]
    weighted = normalize(csr_array(tags * np.log(tags.shape[0] / (holders + 1))))
    for name, vectors in (("share a narrow tag", narrow), ("cosine of tags", weighted)):
        values = {}
        for method, neighbours in methods.items():
            top = neighbours.filter(pl.col("rank") <= TOP, pl.col("card_id").is_in(asked.tolist()))
            card, other = top["card_id"].to_numpy(), top["other_id"].to_numpy()
            shared = (vectors[card] * vectors[other]).sum(axis=1).clip(max=1)
            values[method] = np.bincount(card, shared, tags.shape[0])[asked] / TOP
        yield Measure(f"{format}: ten substitutes, {name}", values)
