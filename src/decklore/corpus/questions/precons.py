"""Preconstructed decks: one by its name, and how much of one a deck is."""

from collections import Counter

from decklore.cards.names import name_key
from decklore.decks.record import PRECON_SOURCE
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.published.database import Database
from decklore.words import listed

_NEAR_MISS_SCORE = 80
_FEWEST_CARDS = 40
"""A deck with fewer distinct cards cannot be close to a precon."""


def find_precon(database: Database, name: str) -> Deck:
    """By its product's name or, where two share one, as `SET/Name`."""
    deck_ids = _deck_ids(database)
    found = [one for one in deck_ids if _is_named(one, name)]
    if len({deck_ids[one] for one in found}) > 1:
        raise InputError(f"several precons are named {name!r}. Choose {listed(found, 'or')}.")
    if not found:
        rejected = "select source_id, detail from rejections where source = ?"
        for one, detail in database.rows(rejected, [PRECON_SOURCE]):
            if _is_named(one, name):
                raise InputError(f"the precon {one} was left out of the corpus. {detail}")
        from rapidfuzz import fuzz, process, utils

        nearest = process.extractOne(
            name,
            precon_names(database),
            scorer=fuzz.ratio,
            processor=utils.default_process,
            score_cutoff=_NEAR_MISS_SCORE,
        )
        advice = f"Did you mean the precon {nearest[0]!r}?" if nearest else "Check the path."
        raise InputError(f"{name}: no such file, and no precon of that name. {advice}")
    rows = database.rows(
        "select card_id, coalesce(quantity, 1), is_commander from internal.deck_card_ids "
        "where deck_id = ? order by card_id",
        [deck_ids[found[0]]],
    )
    cards = database.catalog.cards
    commanders = [cards[card_id] for card_id, _, is_commander in rows if is_commander]
    return Deck(commanders, {cards[card_id]: copies for card_id, copies, _ in rows})


def precon_names(database: Database) -> list[str]:
    """Each with its set in front only if another has the same name."""
    names = {one: one.partition("/")[2] or one for one in _deck_ids(database)}
    uses = Counter(names.values())
    return sorted(name if uses[name] == 1 else one for one, name in names.items())


def precon_share(database: Database, deck: Deck, basic_ids: list[int]) -> float:
    """Of the cards of the closest precon in its colours, the share that a deck holds."""
    if len(deck.cards) < _FEWEST_CARDS or not (precons := _deck_ids(database, deck.identity)):
        return 0
    asked = {
        "card_ids": [card.card_id for card in deck.cards],
        "deck_ids": list(precons.values()),
        "basic_ids": basic_ids,
    }
    return float(database.rows(query("precon_share"), asked)[0][0] or 0)


def _is_named(source_id: str, name: str) -> bool:
    return name_key(name) in (name_key(source_id), name_key(source_id.partition("/")[2]))


def _deck_ids(database: Database, identity: str | None = None) -> dict[str, int]:
    return dict(database.rows(query("precons"), {"source": PRECON_SOURCE, "identity": identity}))
