"""Gathering what advice needs to know of a deck."""

from decklore.advice import links
from decklore.advice.evidence import Basis, Evidence, Substitute
from decklore.advice.links import Link
from decklore.corpus.norms import deck_norms
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.measures import SAME_JOB
from decklore.resources import query
from decklore.store.database import Database

_SAME_JOB_IN_A_ROLE = 0.45
_CLEARLY_HIGHER_QUALITY = 0.1


def gather_evidence(database: Database, format: str, deck: Deck) -> Evidence:
    find, label = database.catalog.require, commander_label(deck.commanders)
    held = {"format": format, "names": [card.name for card in deck.cards]}
    kind = {"format": format, "identity": deck.identity, "commander": label}

    [(*counts, median_date)] = database.rows(query("deck_basis"), kind)
    partners = database.rows(
        query("deck_partners"), held | {"worst_rank": links.SETTINGS.worst_rank}
    )
    found = (Link(find(card), find(other), *rest) for card, other, *rest in partners)
    strong = [link for link in found if link.is_strong]
    pairs = database.rows(query("deck_strong_pairs"), held | {"identity": deck.identity})
    paired = {find(name) for pair in pairs for name in pair}
    paired.update(*((link.card, link.other) for link in strong if link.other in deck.cards))

    roles = "select unnest(roles) as role, card_id from cards order by role"
    by_role = {role: set(ids) for role, ids in database.grouped(int, roles).items()}
    limits = {"least_score": _SAME_JOB_IN_A_ROLE, "quality_gap": _CLEARLY_HIGHER_QUALITY}
    alike = database.rows(query("deck_substitutes"), held | limits)
    with_role = set().union(*by_role.values())
    shares = database.rows(
        "select card, decks, share from card_shares "
        "where format = $format and card in (select unnest($names))",
        held,
    )
    included = "select card, decks from commander_cards where format = ? and commander = ?"
    return Evidence(
        deck=deck,
        basis=Basis(*counts),
        median_date=median_date,
        norms=deck_norms(database, format, deck.identity, label),
        links=strong,
        paired=paired,
        substitutes=[
            pair
            for pair in (Substitute(find(card), find(other), *rest) for card, other, *rest in alike)
            if pair.score >= SAME_JOB or (pair.card.card_id in with_role and not pair.card.is_land)
        ],
        cards_by_role=by_role,
        decks={card: decks for card, decks, _ in shares},
        shares={card: share for card, _, share in shares},
        commander_decks=dict(database.rows(included, [format, label])),
    )


def usual_chances(database: Database, format: str, deck: Deck) -> dict[int, float]:
    asked = {"format": format, "commander": commander_label(deck.commanders)}
    return dict(database.rows(query("usual_chances"), asked))


def game_changers(database: Database) -> list[int]:
    rows = database.rows("select card_id from cards where is_game_changer order by card_id")
    return [card_id for (card_id,) in rows]
