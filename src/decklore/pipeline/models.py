"""The build steps that learn from the decks: substitutes, quality, synergy and the recommender."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from decklore.cards.frame import with_names
from decklore.cards.roles import card_roles
from decklore.measures.recommend.card_facts import CardText
from decklore.measures.recommend.fit import fit_recommenders, gather
from decklore.measures.recommend.lists import deck_lists, edhrec_lists
from decklore.measures.recommend.packing import pack
from decklore.measures.substitutes import CardFeatures
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.downloads import Downloads
from decklore.pipeline.jobs import Mapper
from decklore.pipeline.substitutes import substitute_tables
from decklore.pipeline.synergies import synergy_tables
from decklore.store.publish import Staging


def add_models(
    staging: Staging,
    accepted: Accepted,
    mapper: Mapper,
    downloads: Downloads = Downloads(),  # noqa: B008
) -> None:
    # The frame's own roles may come from tags, which no model reads.
    cards = accepted.cards.with_columns(card_roles(accepted.cards))
    features = CardFeatures.of(cards)
    text = CardText(cards, cards["roles"], features.phrases.holders)
    decks = deck_lists(accepted.matrix, cards)
    edhrec = edhrec_lists(downloads.edhrec_commanders, downloads.edhrec_cards, cards)
    known = gather(decks, edhrec, cards, text)
    with ThreadPoolExecutor(1) as pool:
        models = pool.submit(fit_recommenders, known, decks, edhrec, cards, text)
        similar, quality = substitute_tables(accepted.by_format(), features, mapper)
        staging.insert("similar_cards", with_names(similar, cards))
        staging.insert("card_quality", with_names(quality, cards))
        for rows in synergy_tables(accepted.by_format(), cards, similar, mapper):
            staging.insert("synergies", with_names(rows, cards))
    parts = pl.DataFrame(list(pack(models.result())), ["part", "format", "content"], orient="row")
    staging.insert("internal.recommender", parts)
