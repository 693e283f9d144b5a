"""What the corpus says of the cards of one deck, beyond the recommender's scores."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec import Struct

from decklore.cards.card import Card
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.questions.norms import Norm, closest_norms
from decklore.store.published import Database

_STRONG_RANK = 10
_SAME_JOB = 0.6


class Basis(Struct):
    """How many decks the advice rests on."""

    decks: int
    identity_decks: int
    commander_decks: int
    near_precons: int
    """Those of the commander's decks that count for less."""


@dataclass(frozen=True)
class Link:
    """A card of the deck and one of its partners in `synergies`."""

    card: Card
    other: Card
    score: float
    together: int
    rank: int
    rank_back: int | None
    """The card's rank among the other's partners."""


class Evidence:
    def __init__(self, database: Database, format: str, deck: Deck) -> None:
        self._database, self._deck = database, deck
        self._scope = {"format": format, "names": [card.name for card in deck.cards]}
        self._format, self._label = format, commander_label(deck.commanders)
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
        self.median_date: date | None = median

    @cached_property
    def norms(self) -> list[Norm]:
        return closest_norms(self._database, self._format, self._deck.identity, self._label)

    def roles(self, card: Card) -> list[str]:
        return self._all_roles.get(card.card_id, [])

    @cached_property
    def _all_roles(self) -> dict[int, list[str]]:
        return dict(self._database.rows("select card_id, roles from cards where len(roles) > 0"))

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
    def links(self) -> list[Link]:
        """Strongest first. Twins are no pair: either does without the other."""
        rows = self._database.rows(
            f"""
            select there.card, there.other, there.score, there.together, there.rank, back.rank
            from synergies as there
            left join synergies as back
                on back.format = $format and back.card = there.other and back.other = there.card
            where there.format = $format
                and there.card in (select unnest($names))
                and there.relation = 'partners'
                and there.rank <= {_STRONG_RANK}
            order by there.score desc, there.card, there.other
            """,
            self._scope,
        )
        return [Link(*self._cards([card, other]), *rest) for card, other, *rest in rows]

    @cached_property
    def partners(self) -> defaultdict[Card, list[Card]]:
        """For each card of the deck, the others in it with which it makes a strong pair."""
        influential = self._database.rows(
            """
            select card_a, card_b from strong_pairs
            where format = $format and identity = $identity and not is_land_pair
                and card_a in (select unnest($names)) and card_b in (select unnest($names))
            order by strength desc
            """,
            self._scope | {"identity": self._deck.identity},
        )
        linked = [[link.card, link.other] for link in self.links if link.other in self._deck.cards]
        partners = defaultdict(list)
        for first, second in [*linked, *map(self._cards, influential)]:
            partners[first].append(second)
            partners[second].append(first)
        return partners

    def substitutes(self) -> list[tuple[Card, Card, float]]:
        """Each card of the deck, a card that could replace it, and how well."""
        rows = self._database.rows(
            f"""
            select card, other, score from similar_cards
            where format = $format and card in (select unnest($names)) and score >= {_SAME_JOB}
            order by card, rank
            """,
            self._scope,
        )
        find = self._database.catalog.require
        return [(find(card), find(other), score) for card, other, score in rows]

    def _cards(self, names: Iterable[str]) -> list[Card]:
        return list(map(self._database.catalog.require, names))
