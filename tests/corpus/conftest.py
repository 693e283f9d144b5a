from dataclasses import dataclass
from datetime import date

import pytest

import decklore
from tests.corpus.decks import MORWEN


@pytest.fixture(scope="session")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@dataclass(frozen=True)
class Listed:
    """An accepted deck as the world made it, for counting by brute force."""

    format: str
    commander: str
    identity: str
    updated: date
    cards: dict[str, int]
    wins: int | None
    losses: int | None
    standing: int | None


@pytest.fixture(scope="session")
def listed(world):
    identities = {frozenset(leader.names): leader.identity for leader in world.leaders}
    return [
        Listed(
            deck.format,
            " + ".join(sorted(deck.commanders)),
            identities[frozenset(deck.commanders)],
            deck.updated,
            deck.cards | dict.fromkeys(deck.commanders, 1),
            deck.wins,
            deck.losses,
            deck.standing,
        )
        for deck in world.decks()
        if deck.source_id not in world.illegal
    ]


@pytest.fixture(scope="session")
def casual(listed):
    return [deck for deck in listed if deck.format == "commander"]


@pytest.fixture(scope="session")
def facts(corpus):
    return corpus.sql("from cards").rows_by_key("name", named=True, unique=True)


@pytest.fixture(scope="session")
def deck(casual, world):
    """A legal Morwen deck without Game Changers or any card of a combo."""
    avoid = {world.banned, *world.game_changers, *(c for pair in world.combos() for c in pair)}
    return next(d.cards for d in casual if d.commander == MORWEN and avoid.isdisjoint(d.cards))


@pytest.fixture
def ask(cli, built):
    return lambda *arguments: cli(*arguments, "--data", built)
