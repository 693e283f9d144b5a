"""Carries out plays: paying for spells and abilities, their effects, and what they trigger."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from decklore.cards.text.effects import (
    EVERY,
    SELF,
    Draw,
    Effect,
    MakeSources,
    Move,
    Zone,
)
from decklore.cards.text.play import Ability
from decklore.goldfish.choices import (
    choose_to_gain,
    choose_to_give_up,
    enters_tapped,
    expendable,
)
from decklore.goldfish.gains import gain
from decklore.goldfish.games import Flags, Games, add_copies
from decklore.goldfish.playbook import Action, Numbers
from decklore.goldfish.pool import Counts
from decklore.words import counted

_DEEPEST_TRIGGER = 4
"""Triggers that set each other off are followed this far, so that a loop ends."""


def untap(state: Games) -> None:
    """Start a turn with the mana of every permanent in the pool."""
    state.ready[:] = state.untapped[:] = state.battlefield
    state.land_drops[:], state.spells_cast[:], state.has_paid[:] = 1, 0, False
    state.tokens += state.tapped_tokens
    state.tapped_tokens[:] = 0
    state.untaps_in_combat.clear()
    state.tapped_helpers[:] = 0
    if state.book.makes_sources:
        state.token_mana += state.new_token_mana
        state.new_token_mana[:] = 0
    state.pool[:] = _all_mana(state, state.everyone)
    state.capacity[:] = state.pool[-1]
    state.mana[:] = state.pool[-1, 0]


def count_mana_again(state: Games, games: Numbers) -> None:
    """After a land drop, add what the permanents that depend on other lands can now make."""
    depends = state.copies(state.book.dependent_cards, games, "battlefield").any(axis=0)
    if len(games := games[depends & ~state.has_paid.take(games)]):
        state.set_pool(games, np.maximum(state.pool.take(games, axis=-1), _all_mana(state, games)))


def trigger_turn(state: Games) -> None:
    """Resolve the abilities that trigger once in a turn, those of attackers among them."""
    # The monarch's card comes at the end of the last turn, when it could no longer be played.
    if state.is_monarch.any():
        state.draw(np.flatnonzero(state.is_monarch))
    for card, ability in state.book.abilities("turn", "chapter"):
        times = state.ready[card]
        if ability.event == "chapter":
            times = times * (state.played_on[card] == state.turn - ability.chapter)
        if not len(games := np.flatnonzero(times > 0)):
            continue
        attackers = state.count(ability.kind, games) if ability.kind else 1
        for some in _each_copy(times[games] * attackers, games):
            _trigger(state, card, ability, some, 0)
        if any(one.makes.amount.measure == "counters" for one in state.book.plays[card].sources):
            count_mana_again(state, games)
            state.mana[games] = state.pool[-1, 0].take(games)


def can_afford_cards(state: Games, action: Action, games: Numbers) -> Flags:
    """Say where an action's condition holds, and the cards that it costs are at hand."""
    able = np.ones(len(games), np.bool_)
    if action.ability and action.ability.condition:
        able &= state.holds(action.ability.condition, games)
    if action.ability and action.ability.counters:
        able &= state.counters[action.card].take(games) >= action.ability.counters
    if target := state.book.plays[action.card].target:
        able &= state.holds(target, games)
    first = action.effects[0] if action.effects else None
    is_for_its_effect = action.ability or not state.book.cards[action.card].is_permanent
    if is_for_its_effect and isinstance(first, Move) and first.source == "graveyard":
        able &= state.count(first.kind, games, "graveyard") > 0
    return able & _can_give_up(state, action.card, action.sacrifices, games)


def foresee_sacrifice(state: Games, action: Action, games: Numbers) -> None:
    """Note the card that an action would cost, so that an amount which depends on it is known."""
    for cost in action.sacrifices:
        if cost.kind.endswith("creature"):
            cards, able = choose_to_give_up(state, cost.kind, cost.source, games, action.card)
            state.given_up[able] = cards


def _can_give_up(state: Games, card: int, costs: Sequence[Move], games: Numbers) -> Flags:
    able = np.ones(len(games), np.bool_)
    for cost in costs:
        if cost.kind != SELF and cost.copies < EVERY:
            cards = expendable(state, cost.kind, cost.source, card)
            able &= state.copies(cards, games, cost.source).any(axis=0)
    return able


def perform(state: Games, action: Action, games: Numbers) -> None:
    """Pay for an action and resolve it."""
    card, ability = action.card, action.ability
    state.note("Uses {}." if ability else "Casts {}.", card)
    if action.symbols:
        state.pay(action, games)
    if ability and ability.event == "from hand":
        state.move(card, games, "hand", "exile")
    elif ability:
        state.ready[card][games] -= 1
        if ability.counters:
            state.counters[card][games] -= ability.counters
    else:
        state.move(card, games, "hand", "exile")
    resolve(state, card, action.sacrifices, games, 0, spared=card)
    if ability:
        resolve(state, card, ability.effects, games, 0)
        return
    _trigger_others(state, "cast", card, games, 0)
    if state.book.watchers("second spell", card):
        state.spells_cast[games] += 1
        _trigger_others(state, "second spell", card, games[state.spells_cast[games] == 2], 0)
    if state.book.cards[card].is_permanent:
        state.move(card, games, "exile", "battlefield")
        enter(state, card, games)
    else:
        state.played_on[card][games] = state.turn
        _trigger_own(state, card, games, 0)


def enter_each(
    state: Games, cards: Numbers, games: Numbers, is_tapped: bool = False, depth: int = 0
) -> None:
    """Do `enter` for each game's card. Most are plain lands, which need not be told apart."""
    book = state.book
    is_plain = book.is_plain_land.take(cards)
    for card, some in by_card(cards[~is_plain], games[~is_plain]):
        enter(state, card, some, is_tapped, depth)
    cards, games = cards[is_plain], games[is_plain]
    if not len(games):
        return
    state.played_on[cards, games] = state.turn
    state.lands[games] += 1
    mana = book.land_supplies.take(cards, axis=1)
    for row, more in zip(state.capacity, mana, strict=True):
        row[games] = row.take(games) + more
    if not is_tapped and (is_ready := ~book.is_delayed.take(cards)).any():
        add_copies(state.untapped, cards[is_ready], games[is_ready], 1)
        state.add_mana(games[is_ready], mana.compress(is_ready, axis=1))
    else:
        state.note("  It enters tapped.")
    is_watched = book.is_watched.take(cards)
    for card, some in by_card(cards[is_watched], games[is_watched]):
        _trigger_others(state, "enters", card, some, depth)


def enter(state: Games, card: int, games: Numbers, is_tapped: bool = False, depth: int = 0) -> None:
    """Do all that follows from a card's move to the battlefield."""
    book, play = state.book, state.book.plays[card]
    state.played_on[card][games] = state.turn
    if card in state.counters:
        state.counters[card][games] = 0
    untapped = games[:0] if is_tapped or play.is_delayed else games
    if book.is_land(card):
        if book.land(card).untapped_if and not is_tapped:
            # A land does not count itself among the lands that its condition asks about.
            state.battlefield[card][games] -= 1
            untapped = games[~enters_tapped(state, card, games)]
            state.battlefield[card][games] += 1
        state.lands[games] += 1
        if not len(untapped) and play.sources:
            state.note("  It enters tapped.")
    if play.abilities:
        waits = any(ability.taps for ability in play.abilities)
        state.ready[card][untapped if waits else games] += 1
    if play.sources:
        _tap_new_source(state, card, games, untapped)
    if book.is_land(card):
        resolve(state, card, play.sacrifices, games, depth)
    _trigger_others(state, "enters", card, games, depth)
    _trigger_own(state, card, games, depth)


def resolve(
    state: Games,
    card: int,
    effects: Sequence[Effect],
    games: Numbers,
    depth: int,
    spared: int | None = None,
) -> None:
    """Carry out the effects of one of a card's abilities, in order."""
    for effect in effects:
        if isinstance(effect, Move):
            times = effect.repeats and state.amount(effect.repeats, card, games)
            for some in [games] if times is None else _each_copy(times, games):
                _move(state, card, effect, some, depth, spared)
        elif isinstance(effect, Draw):
            for some in _each_copy(state.amount(effect.amount, card, games), games):
                state.draw(some, effect.to)
            state.has_news[games] = True
        elif isinstance(effect, MakeSources):
            _make_sources(state, card, effect, games, depth)
        else:
            gain(state, card, effect, games)
    if any(isinstance(effect, Draw) and effect.to == "revealed" for effect in effects):
        state.zones["revealed"][:, games] = 0


def by_card(cards: Numbers, games: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Group games by the card that each of them chose."""
    order = np.argsort(cards.astype(np.int16), kind="stable")
    grouped, counts = games.take(order), np.bincount(cards)
    ends = counts.cumsum()
    for card in np.flatnonzero(counts).tolist():
        yield card, grouped[ends[card] - counts[card] : ends[card]]


def _each_copy(times: NDArray[np.integer], games: Numbers) -> Iterator[Numbers]:
    """Yield groups of games, so that each game comes as many `times` as it should."""
    while len(found := (times > 0).nonzero()[0]):
        games, times = games.take(found), times.take(found) - 1
        yield games


def _make_sources(state: Games, card: int, effect: MakeSources, games: Numbers, depth: int) -> None:
    amount = state.amount(effect.amount, card, games)
    mana = state.book.rows.supply((effect.mana,)) * amount
    state.new_token_mana[:, games] += mana
    state.capacity[:, games] += mana
    name = "land token" if effect.are_lands else "mana creature"
    state.note(f"  Makes {counted(int(amount[0]), name)}.")
    if not effect.are_lands:
        return
    state.lands[games] += amount
    for watcher, ability in state.book.abilities("enters"):
        if ability.kind in ("land", "lands"):
            for some in _each_copy(state.battlefield[watcher].take(games) * amount, games):
                _trigger(state, watcher, ability, some, depth)


def _tap_new_source(state: Games, card: int, games: Numbers, untapped: Numbers) -> None:
    offer = state.book.rows.supply(state.book.usual_mana(card))
    for row in offer.nonzero()[0].tolist():
        state.capacity[row][games] = state.capacity[row].take(games) + offer[row, 0]
    if not len(untapped):
        return
    state.untapped[card][untapped] += 1
    after = state.tapped_for_mana(card, untapped, state.pool.take(untapped, axis=-1))
    state.set_pool(untapped, after)
    state.mana[untapped] = np.maximum(state.mana.take(untapped), after[-1, 0])
    state.has_news[untapped] = True


def _all_mana(state: Games, games: Numbers) -> Counts:
    """Return the pool that the permanents which were untapped in this turn can make together."""
    book = state.book
    pool = np.zeros((*state.pool.shape[:2], len(games)), np.int16)
    if book.makes_sources:
        pool += state.token_mana.take(games, axis=1)
    # Most cards always make the same mana, and those that make the same are added together.
    for mana, cards in book.plain_sources.items():
        copies = state.untapped[cards].sum(axis=0, dtype=np.int16).take(games)
        pool += book.rows.supply(mana) * copies
    for card in book.other_sources:
        for some in _each_copy(state.untapped[card].take(games), np.arange(len(games))):
            pool[..., some] = state.tapped_for_mana(card, games[some], pool.take(some, axis=-1))
    for card, play in enumerate(book.plays):
        if play.land_colours:
            lands = np.minimum(pool[:, :1], state.lands.take(games))
            lands *= state.battlefield[card].take(games) > 0
            np.maximum(pool, book.rows.supply((play.land_colours,)) * lands, out=pool)
    return pool


def _trigger_own(state: Games, card: int, games: Numbers, depth: int) -> None:
    for ability in state.book.plays[card].abilities:
        if ability.event == "resolves":
            _trigger(state, card, ability, games, depth, is_own=True)


def _trigger_others(state: Games, event: str, card: int, games: Numbers, depth: int) -> None:
    for watcher, ability in state.book.watchers(event, card):
        copies = state.battlefield[watcher].take(games) - (watcher == card and event == "enters")
        for some in _each_copy(copies, games):
            _trigger(state, watcher, ability, some, depth)


def _trigger(
    state: Games, card: int, ability: Ability, games: Numbers, depth: int, *, is_own: bool = False
) -> None:
    if ability.condition:
        games = games[state.holds(ability.condition, games)]
    if ability.sacrifices:
        games = games[_can_give_up(state, card, ability.sacrifices, games)]
    if ability.is_once_a_turn and not is_own:
        games = games[state.ready[card].take(games) > 0]
        state.ready[card][games] -= 1
    if len(games) and depth < _DEEPEST_TRIGGER:
        if not is_own and not ability.is_static:
            state.note("{} triggers.", card)
        resolve(state, card, ability.sacrifices, games, depth + 1, spared=card)
        resolve(state, card, ability.effects, games, depth + 1)


def _move(
    state: Games, card: int, move: Move, games: Numbers, depth: int, spared: int | None
) -> None:
    if move.kind == SELF:
        _put(state, card, games[state.zones[move.source][card].take(games) > 0], move, depth)
        return
    if (move.source, move.kind, move.copies) == ("hand", "card", EVERY):
        library = slice(len(state.book.cards) - len(state.book.commanders))
        state.zones[move.to][library, games] += state.hand[library, games]
        state.hand[library, games] = 0
        state.note("  Discards the hand.")
        return
    is_loss = move.source == "battlefield" or move.to in ("graveyard", "exile")
    is_loss |= (move.source, move.to) == ("hand", "top")
    for _ in range(move.copies):
        if is_loss:
            cards, games = choose_to_give_up(state, move.kind, move.source, games, spared)
        else:
            cards, games = choose_to_gain(state, move, games)
        if not len(games):
            return
        if is_loss:
            state.given_up[games] = cards
        if move.source == "library":
            state.search_out(cards, games)
        if move.source == "battlefield":
            for chosen, some in by_card(cards, games):
                _put(state, chosen, some, move, depth)
        else:
            state.move(cards, games, move.source, move.to)
            state.note(f"  {_described(move.source, move.to)}.", cards[0])
            state.has_news[games] |= move.to == "hand"
            if move.to == "battlefield":
                enter_each(state, cards, games, move.is_tapped, depth)


def _put(state: Games, card: int, games: Numbers, move: Move, depth: int) -> None:
    if not len(games):
        return
    book = state.book
    state.move(card, games, move.source, move.to)
    if move.source == "battlefield" and book.is_land(card):
        state.lands[games] -= 1
        state.capacity[:, games] -= book.rows.supply(book.usual_mana(card))
        # A land on the back of a spell is that spell again once it leaves the battlefield.
        if (front := book.drawn_as[card]) != card:
            state.zones[move.to][card][games] -= 1
            state.zones[move.to][front][games] += 1
    if move.kind != SELF:
        state.note(f"  {_described(move.source, move.to)}.", card)
    if move.to == "hand":
        state.has_news[games] = True


def _described(source: Zone, to: Zone) -> str:
    if to in ("graveyard", "exile"):
        return (
            "Exiles {}" if to == "exile" else "Discards {}" if source == "hand" else "Sacrifices {}"
        )
    place = {"top": "on top", "hand": "into the hand"}.get(to, "onto the battlefield")
    return f"Finds {{}}, and puts it {place}" if source == "library" else f"Puts {{}} {place}"
