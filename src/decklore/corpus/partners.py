"""One format's pairs of partners, held in memory so that those of any deck are found quickly."""

import numpy as np

from decklore.advice.explain.links import SETTINGS, Link
from decklore.decks.rules import Deck
from decklore.resources import query
from decklore.store.published.database import Database


class PartnerIndex:
    def __init__(self, database: Database, format: str) -> None:
        asked = {"format": format, "worst_rank": SETTINGS.worst_rank}
        self._cards = database.catalog.cards
        found = database.connection.execute(query("partner_pairs"), asked).fetchnumpy()
        self._pairs = {name: np.asarray(column) for name, column in found.items()}

    def links(self, deck: Deck) -> list[Link]:
        """List each card of the deck with each of its partners that the deck lacks, best first."""
        is_held = np.zeros(len(self._cards), bool)
        is_held[[card.card_id for card in deck.cards]] = True
        holds_card = is_held[self._pairs["card_id"]]
        rows = np.flatnonzero(holds_card != is_held[self._pairs["other_id"]])
        columns = (column[rows].tolist() for column in (holds_card, *self._pairs.values()))
        links: dict[tuple[int, int], Link] = {}
        ranks: dict[tuple[int, int], int] = {}
        for is_mine, score, together, rank, *cards in zip(*columns, strict=True):
            (card, *mine), (other, *theirs) = (
                (cards[:3], cards[3:]) if is_mine else (cards[3:], cards[:3])
            )
            mutual_rank = SETTINGS.worst_rank + 1
            if reverse := links.get((card, other)):
                score, together = max(score, reverse.score), max(together, reverse.together)
                mutual_rank = max(rank, ranks[card, other])
            ranks[card, other] = rank
            pair = self._cards[card], self._cards[other].name
            links[card, other] = Link(*pair, score, together, mutual_rank, *mine, *theirs)
        return sorted(links.values(), key=lambda link: (-link.score, link.card.name, link.other))
