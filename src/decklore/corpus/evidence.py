"""What the corpus says of the cards of one deck, beyond the recommender's scores."""

from collections import Counter
from datetime import date
from functools import cached_property

from msgspec import Struct

from decklore.cards.card import Card
from decklore.corpus.links import find_links, paired_cards
from decklore.corpus.norms import Norm, closest_norms
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.measures import SAME_JOB
from decklore.store.database import Database

_SUBSTITUTES = """
    with qualities as (from card_quality where format = $format)
    select alike.card, other, score, coalesce(new.quality > old.quality + 0.1, false)
    from similar_cards as alike
    left join qualities as old on old.card = alike.card
    left join qualities as new on new.card = other
    where alike.format = $format and alike.card in (select unnest($names)) and score >= $least
    order by alike.card, rank
"""

_SAME_JOB_IN_A_ROLE = 0.45


class Basis(Struct):
    """How many decks the advice rests on."""

    decks: int
    identity_decks: int
    commander_decks: int
    near_precons: int
    """Those of the commander's decks that count for less."""


class Likeness(Struct):
    """A card of the deck and one that does the same job."""

    card: Card
    other: Card
    score: float
    is_upgrade: bool
    """The other is of clearly higher quality."""


class Evidence:
    def __init__(self, database: Database, format: str, deck: Deck) -> None:
        self._database, self._format, self._deck = database, format, deck
        self._scope: dict[str, object] = {
            "format": format,
            "names": [card.name for card in deck.cards],
        }
        self._label = commander_label(deck.commanders)
        [(*counts, median)] = database.rows(
            """
            select
                count(*),
                count(*) filter (identity = $identity),
                count(*) filter (commander = $commander),
                count(precon) filter (commander = $commander),
                quantile_disc(as_of, 0.5)
            from decks where format = $format
            """,
            {"format": format, "identity": deck.identity, "commander": self._label},
        )
        self.basis = Basis(*counts)
        self.links = find_links(database, format, deck)
        self.paired = set(paired_cards(database, format, deck, self.links))
        self.median_date: date | None = median

    @cached_property
    def norms(self) -> list[Norm]:
        return closest_norms(self._database, self._format, self._deck.identity, self._label)

    def roles(self, card: Card) -> list[str]:
        return [role for role, card_ids in self._cards_by_role.items() if card.card_id in card_ids]

    @cached_property
    def _cards_by_role(self) -> dict[str, set[int]]:
        rows = self._database.rows(
            "select role, list(card_id) from (select card_id, unnest(roles) as role from cards) "
            "group by role order by role"
        )
        return {role: set(card_ids) for role, card_ids in rows}

    def role_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for card, copies in self._deck.cards.items():
            if card not in self._deck.commanders:
                counts.update(dict.fromkeys(self.roles(card), copies if card.is_land else 1))
        return counts

    def decks(self, card: Card) -> int:
        """The format's decks that play a card of this deck."""
        return self._shares.get(card.name, (0, 0.0))[0]

    def share(self, card: Card) -> float:
        return self._shares.get(card.name, (0, 0.0))[1]

    @cached_property
    def _shares(self) -> dict[str, tuple[int, float]]:
        rows = self._database.rows(
            "select card, decks, share from card_shares "
            "where format = $format and card in (select unnest($names))",
            self._scope,
        )
        return {card: (decks, share) for card, decks, share in rows}

    def commander_decks(self, card: Card) -> int:
        """The commander's decks that play any card."""
        return self._included.get(card.name, 0)

    @cached_property
    def _included(self) -> dict[str, int]:
        query = "select card, decks from commander_cards where format = ? and commander = ?"
        return dict(self._database.rows(query, [self._format, self._label]))

    @cached_property
    def substitutes(self) -> list[Likeness]:
        rows = self._database.rows(_SUBSTITUTES, self._scope | {"least": _SAME_JOB_IN_A_ROLE})
        find = self._database.catalog.require
        return [
            pair
            for pair in (Likeness(find(card), find(other), *rest) for card, other, *rest in rows)
            if pair.score >= SAME_JOB or (self.roles(pair.card) and not pair.card.is_land)
        ]
