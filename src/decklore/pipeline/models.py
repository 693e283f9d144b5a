"""The build steps that learn from the decks: substitutes, quality, synergy and the recommender."""

from decklore.cards.frame import with_names
from decklore.measures.substitutes import CardFeatures
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.jobs import Mapper, Progress
from decklore.pipeline.recommender import recommender_tables
from decklore.pipeline.substitutes import substitute_tables
from decklore.store.publish import Staging


def add_models(staging: Staging, accepted: Accepted, mapper: Mapper, progress: Progress) -> None:
    by_format, cards = accepted.by_format(), accepted.cards
    progress("Finding substitutes")
    features = CardFeatures.of(cards)
    similar, quality = substitute_tables(by_format, features, mapper)
    staging.insert("similar_cards", with_names(similar, cards))
    staging.insert("card_quality", with_names(quality, cards))
    progress("Finding synergies and fitting the recommender")
    for table, rows in recommender_tables(by_format, features, similar, mapper):
        staging.insert(table, rows)
