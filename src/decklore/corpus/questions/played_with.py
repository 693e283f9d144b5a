"""Finds what else is in the decks that play some cards and not others."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct, field

from decklore.cards.card import Card
from decklore.corpus.filters import Filters, check_conditions, filtered_entries
from decklore.corpus.sample import Sample, sample_of
from decklore.corpus.window import Window
from decklore.decks.commanders import commander_label
from decklore.resources import query
from decklore.store.published.database import Database


class Played(Struct):
    """How often the matching decks play one card, compared with similar decks."""

    card: str
    decks: int
    share: float
    usual_share: float
    """The card's share of comparable decks: those of the same dates and mix of colours."""
    synergy: float


class PlayedWith(Struct):
    """The conditions that were asked for, and the cards of the decks that meet them."""

    format: str
    commander: str | None
    with_cards: list[str] = field(name="with")
    without_cards: list[str] = field(name="without")
    since: date | None
    until: date | None
    decks: int
    undated_decks: int
    """How many of the format's or the commander's decks were left out for having no date."""
    cards: list[Played]
    synergy_cards: list[Played]
    sample: Sample
    """The matching lists, and those of their entries that lie within the dates."""


_UNDATED = """
    select count(*) from decks
    where format = $format and coalesce(commander = $commander, true) and updated is null
"""


def played_with(
    database: Database,
    format: str,
    *,
    with_cards: Sequence[Card] = (),
    without_cards: Sequence[Card] = (),
    commanders: Sequence[Card] = (),
    window: Window,
    limit: int,
) -> PlayedWith:
    """List the cards of the decks that meet every condition, except basic lands and those named."""
    check_conditions(commanders, with_cards, without_cards)
    wanted, unwanted = ([card.name for card in cards] for cards in (with_cards, without_cards))
    commander = commander_label(commanders) or None
    scope = {"format": format, "commander": commander}
    conditions = scope | {"wanted": wanted, "unwanted": unwanted} | vars(window)
    [(total, counts)] = database.rows(query("played_with"), conditions)
    filters = Filters(format, None, window, commander, tuple(wanted), tuple(unwanted))
    [(undated,)] = database.rows(_UNDATED, scope) if window else [(0,)]
    named = {card.name for card in (*with_cards, *commanders)}
    cards = [
        Played(card, decks, decks / total, expected / total, (decks - expected) / total)
        for card, decks, expected in counts or []
        if card not in named
    ]
    # The excess is counted in decks, so a card in three of them cannot have much.
    distinctive = sorted((card for card in cards if card.synergy > 0), key=lambda c: -c.synergy)
    return PlayedWith(
        format,
        commander,
        wanted,
        unwanted,
        window.since,
        window.until,
        total,
        undated,
        cards[:limit],
        distinctive[:limit],
        sample_of(filtered_entries(database, filters)),
    )
