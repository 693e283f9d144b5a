"""What else is in the decks that play some cards and not others, counted on the bitsets."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct, field

from decklore.cards.card import Card
from decklore.corpus.arguments import check_commanders
from decklore.corpus.window import IN_WINDOW, Window
from decklore.decks.commanders import commander_label
from decklore.errors import InputError
from decklore.store.database import Database


class Played(Struct):
    card: str
    decks: int
    share: float
    usual_share: float
    """Among the chosen decks' peers, in the same mix of colours."""
    synergy: float


class Selection(Struct):
    format: str
    commander: str | None
    with_cards: list[str] = field(name="with")
    without_cards: list[str] = field(name="without")
    since: date | None
    until: date | None
    decks: int
    undated_decks: int
    """The format's or the commander's decks that a window leaves out for having no date."""
    cards: list[Played]
    synergy_cards: list[Played]


# For each identity, a bit a deck. The chosen decks' peers are the others of the same dates and,
# where cards are among the conditions, of the same commander.
_MASKS = f"""
    with decks_in_order as (
        select
            bit_decks.identity,
            position,
            coalesce({IN_WINDOW}, false) as in_window,
            coalesce(commander = $commander, true) as is_led
        from bit_decks
        join decks using (deck_id)
        where bit_decks.format = $format
    ),
    scopes as (
        select
            identity,
            string_agg(in_window::integer, '' order by position)::bit as in_window,
            string_agg((in_window and is_led)::integer, '' order by position)::bit as in_scope
        from decks_in_order
        group by identity
    ),
    conditions as (
        select
            identity,
            count(*) filter (list_contains($wanted, card)) as cards_found,
            bit_and(bits) filter (list_contains($wanted, card)) as play_all,
            bit_or(bits) filter (list_contains($unwanted, card)) as play_any
        from card_bitsets
        where format = $format and card in (select unnest($wanted || $unwanted))
        group by identity
    ),
    masks as (
        select
            identity,
            in_scope & coalesce(play_all, in_scope) & coalesce(~play_any, in_scope) as chosen,
            if(len($wanted || $unwanted) > 0, in_scope, in_window) as peers
        from scopes
        left join conditions using (identity)
        where coalesce(cards_found, 0) = len($wanted)
    )
"""
_DECKS = f"{_MASKS} select coalesce(sum(bit_count(chosen)), 0) from masks"
_UNDATED = """
    select count(*) from decks
    where format = $format and coalesce(commander = $commander, true) and updated is null
"""
_CARDS = f"""
    {_MASKS},
    played as (
        select
            card,
            sum(bit_count(bits & chosen))::integer as decks,
            sum(bit_count(bits & peers) * bit_count(chosen) / bit_count(peers)) as expected
        from card_bitsets
        join (from masks where bit_count(chosen) > 0) using (identity)
        where format = $format
        group by card
    )
    select card, decks, round(expected, 6)
    from played
    where decks > 0 and card not in (select name from cards where is_basic)
    order by decks desc, card
"""


def select_decks(
    database: Database,
    format: str,
    *,
    with_cards: Sequence[Card] = (),
    without_cards: Sequence[Card] = (),
    commanders: Sequence[Card] = (),
    window: Window,
    limit: int,
) -> Selection:
    """The cards of the decks that meet every condition, but for basic lands and those named."""
    if commanders:
        check_commanders(commanders)
    if both := [card.name for card in (*with_cards, *commanders) if card in without_cards]:
        raise InputError(f"no deck can be both with and without {both[0]}. Drop one of the two.")
    wanted, unwanted = ([card.name for card in cards] for cards in (with_cards, without_cards))
    commander = commander_label(commanders) or None
    scope = {"format": format, "commander": commander}
    conditions = scope | {"wanted": wanted, "unwanted": unwanted} | vars(window)
    [(total,)] = database.rows(_DECKS, conditions)
    [(undated,)] = database.rows(_UNDATED, scope) if window else [(0,)]
    named = {card.name for card in (*with_cards, *commanders)}
    cards = [
        Played(card, decks, decks / total, expected / total, (decks - expected) / total)
        for card, decks, expected in database.rows(_CARDS, conditions)
        if card not in named
    ]
    # The excess is counted in decks, so a card in three of them cannot have much.
    distinctive = sorted((card for card in cards if card.synergy > 0), key=lambda c: -c.synergy)
    return Selection(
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
    )
