"""The player's choices among cards: which land to play or find, what to tutor, what to give up.

They rest on the hand, the battlefield and what the library holds, and never on the library's order.
Each returns the chosen cards, and the games that had a card to choose.
"""

import numpy as np
from numpy.typing import NDArray

from decklore.cards.mana.costs import ANY_MANA
from decklore.cards.text.effects import Move, Zone
from decklore.goldfish.games import Flags, Games
from decklore.goldfish.playbook import Numbers
from decklore.goldfish.pool import Counts, can_pay

Choice = tuple[Numbers, Numbers]

# What a land is worth playing for. Each reason outweighs all those below it.
_CASTS_COMMANDER = 8000
_IS_NO_SPELL = 4000
_MAKES_MANA = 2000
_CASTS_RAMP = 1000
_URGENT_COLOUR = 200
_CASTS_OTHER = 100
_IS_TAPPED = 50
_COMMANDER_COLOUR = 6
_NEW_COLOUR = 3

_SPARE_MANA = 1
_ENOUGH_LANDS_IN_HAND = 3
_ENOUGH_LANDS = 6
_FIRST_RANK = 2000
"""This is above every value of `Playbook.keeping_order`."""


def choose_land_drop(state: Games, games: Numbers) -> Choice:
    """Choose the land that casts the most now, or else a tapped one, or else for its colours."""
    book = state.book
    lands = np.arange(len(book.lands))
    held = state.copies(book.drawn_as, games, "hand") > 0
    # A lone land needs no judging, unless it costs other lands. Most later turns are like that.
    kinds = held.sum(axis=0, dtype=np.int16)
    costly = [land for land, play in enumerate(book.lands) if play.sacrifices]
    is_judged = (kinds > 1) | held[costly].any(axis=0)
    is_lone = (kinds == 1) & ~is_judged
    only = (held * lands.astype(np.int16)[:, None]).sum(axis=0, dtype=np.int16)
    worth = _land_worth(state, lands, games[is_judged], is_tapped=False)
    worth *= held.compress(is_judged, axis=1)
    cards, found = _best(lands, worth, games[is_judged])
    return np.concatenate([cards, only[is_lone]]), np.concatenate([found, games[is_lone]])


def choose_to_gain(state: Games, move: Move, games: Numbers) -> Choice:
    """Choose the card that a search, or a look at the top of the library, takes."""
    book = state.book
    cards = _movable(state, move.kind)
    held = state.copies(cards, games, move.source) > 0
    is_land = cards < len(book.lands)
    if is_land.all():
        is_tapped = move.is_tapped or move.to != "battlefield"
        counts_hand = move.source != "hand"
        worth = _land_worth(state, cards, games, is_tapped=is_tapped, counts_hand=counts_hand)
        return _best(cards, worth * held, games)
    worth = np.repeat(book.keeping_order[cards, None], len(games), axis=1)
    worth[is_land] = 1
    if state.book.combos:
        worth += _FIRST_RANK * _combo_progress(state, games)[cards]
    if is_land.any() and len(short := np.flatnonzero(_needs_land(state, games))):
        lands = _land_worth(state, cards[is_land], games[short], is_tapped=True, counts_hand=True)
        worth[np.ix_(is_land, short)] = 8 * _FIRST_RANK + lands
    return _best(cards, worth * held, games)


def choose_to_give_up(
    state: Games, kind: str, zone: Zone, games: Numbers, spared: int | None = None
) -> Choice:
    """Choose a spare land, or else the least useful card."""
    book = state.book
    cards = expendable(state, kind, zone, spared)
    held = state.copies(cards, games, zone)
    worth = np.repeat(_FIRST_RANK - book.keeping_order[cards, None], len(games), axis=1)
    if (is_land := np.isin(cards, [*range(len(book.lands)), *book.drawn_as])).any():
        lands_in_hand = held[is_land].sum(axis=0)
        is_flooded = (lands_in_hand > _ENOUGH_LANDS_IN_HAND) | (
            state.lands.take(games) >= _ENOUGH_LANDS
        )
        # A basic land goes first, above all one of several, and a land that makes two goes last.
        plainness = [book.cards[n].is_basic - len(book.usual_mana(n)) for n in cards[is_land]]
        rank = np.array(plainness)[:, None] + np.minimum(held[is_land], _ENOUGH_LANDS)
        worth[is_land] = np.maximum(rank + 2, 1) + _FIRST_RANK * is_flooded
    return _best(cards, worth * (held > 0), games)


def expendable(state: Games, kind: str, zone: Zone, spared: int | None = None) -> Numbers:
    """Return the cards of a kind that may be given up: on the battlefield, none that is needed."""
    book = state.book
    return np.array(
        [
            card
            for card in _movable(state, kind).tolist()
            if card != spared
            and (
                zone != "battlefield"
                or book.is_land(card)
                or not (book.plays[card].sources or card in book.pieces)
            )
        ],
        np.intp,
    )


def enters_tapped(state: Games, land: int, games: Numbers) -> Flags:
    play = state.book.land(land)
    is_tapped = np.full(len(games), play.is_delayed)
    for condition in play.untapped_if:
        is_tapped &= ~state.holds(condition, games)
    return is_tapped


def _movable(state: Games, kind: str) -> Numbers:
    cards = state.book.of_kind(kind)
    return cards[cards < len(state.book.cards) - len(state.book.commanders)]


def _best(cards: Numbers, worth: NDArray[np.integer], games: Numbers) -> Choice:
    """Choose each game's card of the greatest worth. A worth of 0 marks an absent card."""
    # A maximum down the columns is many times faster than `argmax`, so the row rides along.
    rows = np.arange(len(cards), dtype=np.int32)[:, None]
    keys = worth.astype(np.int32)
    keys <<= 10
    keys |= rows
    best = keys.max(axis=0, initial=0)
    found = best >= 1 << 10
    return cards.take(best[found] & 1023), games[found]


def _land_worth(
    state: Games, lands: Numbers, games: Numbers, *, is_tapped: bool, counts_hand: bool = False
) -> Counts:
    """Score lands by land and game. With `counts_hand`, the colours in hand count as had."""
    book = state.book
    worth = np.empty((len(lands), len(games)), np.int16)
    if not len(games) or not len(lands):
        return worth
    made = [book.land_offers[land] for land in lands.tolist()]
    offers = list(dict.fromkeys(mana for ways in made for mana, _ in ways))
    masks = list({book.land_colours[land] for land in lands})
    colours = _colour_worth(state, masks, games, counts_hand)
    casts = _casting_worth(state, offers, games) if offers and not is_tapped else None
    for row, (land, ways) in enumerate(zip(lands.tolist(), made, strict=True)):
        play, use = book.lands[land], np.zeros(1, np.int16)
        is_slow = (
            enters_tapped(state, land, games) if play.untapped_if else np.bool_(play.is_delayed)
        )
        for mana, condition in ways:
            value = _MAKES_MANA + (0 if casts is None else casts[offers.index(mana)] * ~is_slow)
            use = np.maximum(use, value * state.holds(condition, games) if condition else value)
        worth[row] = use + colours[masks.index(book.land_colours[land])]
        worth[row] += 1 + (_IS_NO_SPELL if book.cards[land].is_land else 0)
        if play.is_delayed:
            # A search that taps the land anyway takes one that would be slow if it were drawn.
            worth[row] += is_slow * np.int16(1 if is_tapped else _IS_TAPPED)
        for cost in play.sacrifices:
            worth[row] *= (state.lands.take(games) >= cost.copies) & bool(ways)
    return worth


def _colour_worth(state: Games, offers: list[int], games: Numbers, counts_hand: bool) -> Counts:
    """Score each mask of mana for the colours that the commanders and the deck still lack."""
    book = state.book
    asked = {symbol for aim in book.aims for symbol in aim.symbols if symbol != ANY_MANA}
    masks = sorted(asked | {mask for mask in book.rows.masks if mask.bit_count() == 1})
    rows = [book.rows.masks.index(mask) for mask in masks]
    had = state.capacity[rows].take(games, axis=1)
    if counts_hand:
        held = state.copies(book.drawn_as, games, "hand")
        colours = book.land_colours
        for row, mask in enumerate(masks):
            had[row] += held[[bool(one & mask) for one in colours]].sum(axis=0, dtype=np.int16)
    wanted = (had == 0) * np.int16(_NEW_COLOUR) + (had == 1)
    for aim in book.aims:
        lacking = np.maximum(aim.cost[rows] - had, 0) * (state.hand[aim.card].take(games) > 0)
        lands_to_go = len(aim.symbols) - state.capacity[0].take(games)
        is_urgent = lacking.sum(axis=0, dtype=np.int16) >= lands_to_go
        weight = np.where(is_urgent, np.int16(_URGENT_COLOUR), np.int16(_COMMANDER_COLOUR))
        wanted = np.maximum(wanted, (lacking > 0) * (weight + wanted % _COMMANDER_COLOUR))
    return np.array(
        [
            wanted[[bool(mana & mask) for mask in masks]].sum(axis=0, dtype=np.int16)
            for mana in offers
        ]
    ).clip(max=_CASTS_RAMP - _URGENT_COLOUR)


def _casting_worth(state: Games, offers: list[tuple[int, ...]], games: Numbers) -> Counts:
    """Score each offer of untapped mana for the best spell that only it would let be cast now."""
    book = state.book
    supplies = np.array([book.rows.supply(mana) for mana in offers])
    worth = np.zeros((len(offers), len(games)), np.int16)
    early = [
        (value, action)
        for value, actions in (
            (_CASTS_OTHER, (*book.card_flow, *book.combo_spells)),
            (_CASTS_RAMP, book.ramp),
        )
        for action in actions
        if not action.ability and len(action.symbols) <= state.turn
    ]
    spells = early + [(_CASTS_COMMANDER, aim) for aim in book.aims]
    cards = np.array([action.card for _, action in spells], np.intp)
    held = state.copies(cards, games, "hand") > 0
    # Only a spell that costs about all the mana there is can turn on this land.
    unspent = state.pool[0, 0].take(games)
    sizes = np.array([len(action.symbols) for _, action in early], np.int16)[:, None]
    held[: len(early)] &= unspent <= sizes + _SPARE_MANA
    least = np.array([book.least_cost(action) for _, action in spells], np.int16)[:, None]
    held &= state.pool[-1, 0].take(games) + state.tokens[0].take(games) >= least - supplies.max()
    for row in np.flatnonzero(held.any(axis=1)).tolist():
        (value, action), holders = spells[row], held[row].nonzero()[0]
        some = games.take(holders)
        short = state.cost(action, some) - state.pool[state.view(action)].take(some, axis=1)
        if value == _CASTS_COMMANDER:
            short = _with_help(state, short, some)
        if (waits := (short > 0).any(axis=0)).any():
            holders, short = holders[waits], short.compress(waits, axis=1)
            gained = can_pay(supplies, short) * np.int16(value)
            worth[:, holders] = np.maximum(worth.take(holders, axis=1), gained)
    return worth


def _with_help(state: Games, short: Counts, games: Numbers) -> Counts:
    """Lower a shortage by the Treasures, if they would make up for all but one land."""
    treasures = state.tokens[0].take(games)
    return short - np.minimum(treasures, np.maximum(short.max(axis=0) - 1, 0))  # type: ignore[no-any-return]


def _needs_land(state: Games, games: Numbers) -> Flags:
    """Say where the mana in play and in hand cannot cast a commander that is still waiting."""
    book = state.book
    held = state.copies(book.drawn_as, games, "hand")
    in_hand = held.sum(axis=0)
    mana = state.capacity[0].take(games) + in_hand
    needs: Flags = mana < _ENOUGH_LANDS_IN_HAND
    for aim in book.aims[:1]:
        is_short = (in_hand == 0) & (mana < len(aim.symbols))
        for symbol in set(aim.symbols) - {ANY_MANA}:
            row, makers = (
                book.rows.masks.index(symbol),
                np.array(book.land_colours, int) & symbol > 0,
            )
            had = state.capacity[row].take(games) + held[makers].sum(axis=0)
            is_short |= had < aim.cost[row]
        needs |= is_short & (state.hand[aim.card].take(games) > 0)
    return needs


def _combo_progress(state: Games, games: Numbers) -> Counts:
    """Score each card from 0 to 7, by how near the nearest combo that lacks it is to complete."""
    progress = np.zeros((len(state.book.cards), len(games)), np.int16)
    has = state.played_on.take(games, axis=1) > 0
    for zone in ("hand", "top"):
        has |= state.zones[zone].take(games, axis=1) > 0
    for combo in state.book.combos:
        lacks = [~has[piece].any(axis=0) for piece in combo]
        nearness = np.maximum(8 - np.sum(lacks, axis=0, dtype=np.int16), 1)
        for piece, is_lacking in zip(combo, lacks, strict=True):
            progress[piece] = np.maximum(progress[piece], nearness * is_lacking)
    return progress
