"""Gathering what advice needs to know of a deck."""

from decklore.advice.context import Basis, Evidence
from decklore.advice.explain import links
from decklore.advice.explain.links import Link
from decklore.colours import MASKS
from decklore.corpus.formats import has_edhrec
from decklore.corpus.norms import deck_norms
from decklore.corpus.questions.precons import precon_share
from decklore.decks.combos import ComboIndex
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.measures.precon_weight import precon_weight
from decklore.measures.recommend import Recommender, Scores
from decklore.resources import query
from decklore.store.published.database import Database


def gather_evidence(
    database: Database, model: Recommender, combos: ComboIndex | None, format: str, deck: Deck
) -> Evidence:
    catalog, label = database.catalog, commander_label(deck.commanders)
    by_name = {card.name: card for card in deck.cards}
    held = {"format": format, "names": list(by_name)}
    kind = {"format": format, "identity": deck.identity, "commander": label}
    partners = database.rows(
        query("deck_partners"), held | {"worst_rank": links.SETTINGS.worst_rank}
    )
    [(basics, has_prices)] = database.rows(
        "select list(card_id order by name) filter (is_basic), "
        "count(coalesce(price_usd, price_eur)) > 0 from cards"
    )

    def score(some: Deck) -> Scores:
        leaders, others = (
            [card.card_id for card in part] for part in (some.commanders, some.library)
        )
        return model.score(leaders, others, MASKS[deck.identity] if leaders else None)

    return Evidence(
        catalog=catalog,
        score=score,
        weight=float(precon_weight(precon_share(database, deck, basics or []))),
        basis=Basis(*database.rows(query("deck_basis"), kind)[0]),
        norms=deck_norms(database, format, deck.identity, label),
        combos=combos,
        links=[Link(by_name[card], *rest) for card, *rest in partners],
        substitutes=set(database.rows(query("deck_substitutes"), held)),
        basics=[catalog.cards[card_id] for card_id in basics or ()],
        has_prices=has_prices,
        has_edhrec=has_edhrec(database),
    )
