"""Influence, the strongest pairs and the synergy graph of a colour identity."""

import polars as pl

from decklore.analytics.graph import Graph, synergy_graph
from decklore.cards.card import Card
from decklore.store.published import Database


def caution(database: Database, format: str, identity: str) -> str | None:
    query = "select caution from partitions where format = ? and identity = ?"
    note: str | None = database.rows(query, [format, identity])[0][0]
    return note


def home_identity(database: Database, format: str, card: Card) -> str:
    """The identity in which most decks play a card."""
    played = database.rows(
        "select identity from popularity where format = ? and card = ? order by decks desc, identity",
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
    database: Database, format: str, identity: str | None, *, lands: bool, limit: int
) -> pl.DataFrame:
    """Of one identity; or of all, each pair where it is strongest."""
    return database.frame(
        """
        select card_a, card_b, strength, influence, lift, together, identity
        from strong_pairs
        where format = $format and identity = coalesce($identity, identity) and is_land_pair = $lands
        qualify row_number() over (partition by card_a, card_b order by strength desc, identity) = 1
        order by strength desc, card_a, card_b
        limit $limit
        """,
        {"format": format, "identity": identity, "lands": lands, "limit": limit},
    )


def graph(database: Database, format: str, identity: str) -> Graph:
    """Nodes have `community`, `decks` and `identity`; edges, the columns of their pair."""
    partition = [format, identity]
    found = synergy_graph(
        database.frame("select * from strong_pairs where format = ? and identity = ?", partition)
    )
    nodes = database.frame(
        """
        select card, community, decks, cards.identity
        from communities
        join popularity using (format, identity, card)
        join cards on cards.name = card
        where format = ? and communities.identity = ?
        """,
        partition,
    )
    found.add_nodes_from((node.pop("card"), node) for node in nodes.iter_rows(named=True))
    found.graph.update(format=format, identity=identity)
    return found
