"""The build steps that learn from the decks: substitutes, quality, synergy and the recommender."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from decklore.cards.frame import with_names
from decklore.measures.card_text import TEXT_COLUMNS, card_text
from decklore.measures.quality import card_quality
from decklore.measures.recommend.fit import fit_card_facts, fit_ranker, recommenders
from decklore.measures.recommend.lists import edhrec_lists
from decklore.measures.recommend.packing import pack
from decklore.measures.substitutes import play_counts, similar_cards
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.downloads import Downloads
from decklore.pipeline.jobs import Mapper
from decklore.pipeline.synergies import synergy_tables
from decklore.store.publish import Staging


def add_models(
    staging: Staging,
    accepted: Accepted,
    mapper: Mapper,
    downloads: Downloads = Downloads(),  # noqa: B008
) -> None:
    cards, decks, by_format = accepted.cards, accepted.matrix, accepted.by_format()
    text = card_text(cards.select(TEXT_COLUMNS))
    edhrec = edhrec_lists(downloads.edhrec_commanders, downloads.edhrec_cards, cards)
    facts = fit_card_facts(decks, edhrec, cards, text)
    with ThreadPoolExecutor(1) as pool:
        trees = pool.submit(fit_ranker, decks, edhrec, cards, facts)
        similar = similar_cards(play_counts(by_format, edhrec.rates), cards, text, facts.themes)
        staging.insert("similar_cards", with_names(similar, cards))
        staging.insert("card_quality", with_names(card_quality(by_format, cards, similar), cards))
        for rows in synergy_tables(by_format, cards, text.mechanics, similar, mapper):
            staging.insert("synergies", with_names(rows, cards))
    models = recommenders(decks, edhrec, cards, facts, trees.result())
    parts = pl.DataFrame(list(pack(models)), ["part", "format", "content"], orient="row")
    staging.insert("internal.recommender", parts)
