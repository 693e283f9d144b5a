"""Influence, the strongest pairs and the synergy graph of a colour identity."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.card import Card
from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES
from decklore.corpus.window import IN_WINDOW, Day, Window
from decklore.measures import influence as measures
from decklore.measures import pairs
from decklore.measures.graph import Graph, find_communities, synergy_graph
from decklore.measures.matrix import DeckMatrix
from decklore.store.database import Database

_PAIR_COLUMNS = ("card_a", "card_b", "strength", "influence", "lift", "together", "identity")
_DECKS = f"from decks where format = $format and identity = $identity and {IN_WINDOW}"


@dataclass(frozen=True)
class Partition:
    """The decks of one format and identity, or those of them within a window."""

    decks: int
    caution: str | None
    strong_pairs: pl.DataFrame
    """As in the table of that name."""
    graph: Graph
    """Nodes have `community`, `decks` and `identity`; edges, the columns of their pair."""


def home_identity(database: Database, format: str, card: Card) -> str:
    """The identity in which most decks play a card."""
    played = database.rows(
        "select identity from popularity where format = ? and card = ? "
        "order by decks desc, identity",
        [format, card.name],
    )
    return played[0][0] if played else card.identity


def influence(database: Database, format: str, identity: str, card: Card) -> pl.DataFrame:
    return database.frame(
        """
        select if(card_a = $card, card_b, card_a) as card, influence, lift, together
        from influence
        where format = $format and identity = $identity and $card in (card_a, card_b)
        order by influence desc, card
        """,
        {"format": format, "identity": identity, "card": card.name},
    )


def strongest_pairs(
    database: Database,
    format: str,
    identity: str | None,
    *,
    lands: bool,
    limit: int,
    since: Day = None,
    until: Day = None,
) -> pl.DataFrame:
    """Of one identity; or of all, each pair where it is strongest."""
    window = Window.of(since, until)
    strong = pl.concat(
        _strong_pairs(database, format, each, window)
        for each in ([identity] if identity else IDENTITIES)
    )
    return (
        strong.filter(is_land_pair=lands)
        .sort("strength", "card_a", "card_b", "identity", descending=[True, False, False, False])
        .unique(["card_a", "card_b"], keep="first", maintain_order=True)
        .select(_PAIR_COLUMNS)
        .head(limit)
    )


def caution(
    database: Database, format: str, identity: str, since: Day = None, until: Day = None
) -> str | None:
    scope = _scope(format, identity, Window.of(since, until))
    return pairs.caution(database.frame(f"select commander {_DECKS}", scope).to_series())


def graph(
    database: Database, format: str, identity: str, since: Day = None, until: Day = None
) -> Graph:
    return partition(database, format, identity, since, until).graph


def partition(
    database: Database, format: str, identity: str, since: Day = None, until: Day = None
) -> Partition:
    window = Window.of(since, until)
    scope = _scope(format, identity, window)
    strong = _strong_pairs(database, format, identity, window)
    found = synergy_graph(strong)
    if window:
        communities = find_communities(found)
        played = f"""
            select card, count(*)::integer as decks from deck_cards
            where deck_id in (select deck_id {_DECKS}) group by card
        """
        counts = database.frame(played, scope)
    else:
        stored = "select * exclude (format, identity) from {} where format = ? and identity = ?"
        communities, counts = (
            database.frame(stored.format(table), [format, identity])
            for table in ("communities", "popularity")
        )
    for card, community, decks, *_ in communities.join(counts, on="card").iter_rows():
        colours = database.catalog.require(card).identity
        found.add_node(card, community=community, decks=decks, identity=colours)
    found.graph.update(format=format, identity=identity)
    [(deck_count,)] = database.rows(f"select count(*) {_DECKS}", scope)
    return Partition(deck_count, caution(database, format, identity, since, until), strong, found)


def _scope(format: str, identity: str, window: Window) -> dict[str, object]:
    return {"format": format, "identity": identity, **vars(window)}


def _strong_pairs(database: Database, format: str, identity: str, window: Window) -> pl.DataFrame:
    """Read from the build; or for a window, measured as the build would measure its decks."""
    query = "from strong_pairs where format = ? and identity = ?"
    stored = database.frame(query, [format, identity])
    if not window:
        return stored
    decks = _deck_matrix(database, _scope(format, identity, window))
    if not len(decks):
        return stored.clear()
    vocabulary = measures.Vocabulary.of(decks.card_counts(), len(decks))
    shards = measures.shards(decks.plays, vocabulary)
    counts = measures.add_counts(map(measures.count_shard, shards))
    cards = database.frame("select name, is_land from cards order by card_id")
    strong = pairs.strong_pairs(measures.measure_pairs(counts, vocabulary), decks, cards)
    named = with_names(strong, cards).with_columns(format=pl.lit(format), identity=pl.lit(identity))
    return named.select(stored.columns)


def _deck_matrix(database: Database, scope: dict[str, object]) -> DeckMatrix:
    decks = database.frame(f"{_DECKS} order by deck_id", scope)
    entries = database.frame(
        f"from internal.deck_card_ids where deck_id in (select deck_id {_DECKS})", scope
    )
    shape = decks.height, len(database.catalog.cards)

    def matrix(cells: pl.DataFrame) -> csr_array:
        rows = np.searchsorted(decks["deck_id"], cells["deck_id"])
        return csr_array((np.ones(len(rows), np.uint8), (rows, cells["card_id"])), shape=shape)

    return DeckMatrix(decks, matrix(entries), matrix(entries.filter("is_commander")))
