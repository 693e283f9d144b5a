"""Finding a preconstructed deck by name, and measuring how close another deck is to one."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from decklore.cards.names import name_key
from decklore.decks.record import PRECON_SOURCE
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.resources import query
from decklore.words import listed

if TYPE_CHECKING:
    from decklore.store.published.database import Database

_NEAR_MISS_SCORE = 80
_FEWEST_CARDS = 40
"""A deck with fewer distinct cards cannot be close to a precon."""


class Precon(Struct):
    commanders: list[str]
    cards: dict[str, int]
    """The copies of each card, commanders included."""


class UnknownPreconError(InputError):
    """No precon has the name. `advice` suggests a near name, or is empty."""

    def __init__(self, name: str, advice: str = "") -> None:
        super().__init__(f"no precon is named {name!r}. {advice}".strip())
        self.advice = advice


def find_precon(database: "Database", name: str) -> Precon:
    """Find a precon by its product's name or, where two share a name, by `SET/Name`."""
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
        raise UnknownPreconError(
            name, f"Did you mean the precon {nearest[0]!r}?" if nearest else ""
        )
    return _read_precons(database, [deck_ids[found[0]]])[0]


def every_precon(database: "Database") -> list[Precon]:
    """Return each list once, though it may have been sold under several names."""
    return _read_precons(database, list(_deck_ids(database).values()))


def precon_names(database: "Database") -> list[str]:
    """List the precons' names. A name starts with its set only if two precons share it."""
    names = {one: one.partition("/")[2] or one for one in _deck_ids(database)}
    uses = Counter(names.values())
    return sorted(name if uses[name] == 1 else one for one, name in names.items())


def precon_cards(database: "Database", identity: str) -> list[frozenset[int]]:
    """Return the ids of the cards in each precon of some colours, basic lands aside."""
    deck_ids = list(_deck_ids(database, identity).values())
    rows = database.rows(query("precon_cards"), {"deck_ids": deck_ids}) if deck_ids else []
    return [frozenset(card_ids) for (card_ids,) in rows]


def precon_share(deck: Deck, precons: Callable[[str], list[frozenset[int]]]) -> float:
    """Return the share of a precon's cards that a deck holds, for the closest in its colours."""
    if len(deck.cards) < _FEWEST_CARDS:
        return 0
    held = {card.card_id for card in deck.cards}
    return max((len(held & cards) / len(cards) for cards in precons(deck.identity)), default=0)


def _read_precons(database: "Database", deck_ids: list[int]) -> list[Precon]:
    rows = database.rows(
        "select deck_id, card_id, coalesce(quantity, 1), is_commander from internal.deck_card_ids "
        "where deck_id in (select unnest(?::integer[])) order by deck_id, card_id",
        [deck_ids],
    )
    cards = database.catalog.cards
    precons: dict[int, Precon] = defaultdict(lambda: Precon([], {}))
    for deck_id, card_id, copies, is_commander in rows:
        precon, name = precons[deck_id], cards[card_id].name
        precon.cards[name] = copies
        if is_commander:
            precon.commanders.append(name)
    return list(precons.values())


def _is_named(source_id: str, name: str) -> bool:
    return name_key(name) in (name_key(source_id), name_key(source_id.partition("/")[2]))


def _deck_ids(database: "Database", identity: str | None = None) -> dict[str, int]:
    return dict(database.rows(query("precons"), {"source": PRECON_SOURCE, "identity": identity}))
