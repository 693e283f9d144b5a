"""The order in which the player makes a turn's plays.

The commander comes first, then ramp, combo pieces, tutors and card draw. Mana that is left goes to
the other spells. Treasures and rituals are saved until they cast a commander or finish a combo.
"""

from collections.abc import Iterable

import numpy as np

from decklore.cards.text.effects import EVERY, AddMana, Move
from decklore.goldfish import rules
from decklore.goldfish.choices import choose_land_drop
from decklore.goldfish.gains import untap_in_combat
from decklore.goldfish.games import Flags, Games, add_copies
from decklore.goldfish.playbook import Action, Numbers
from decklore.goldfish.pool import Counts, can_pay
from decklore.words import counted

_MOST_ROUNDS = 6
"""The plays are tried again while they bring new cards or mana, up to this many times a turn."""
_HAND_WORTH_KEEPING = 4
"""With this many cards, the player does not cast a spell that discards the hand."""


def take_turn(state: Games) -> None:
    book = state.book
    state.turn += 1
    rules.untap(state)
    # With only two players, the first skips a draw.
    if state.turn > 1 or book.setup.format != "duel":
        state.draw(state.everyone)
    rules.trigger_turn(state)

    _main_phase(state, np.ones(len(state.everyone), np.bool_))
    if state.untaps_in_combat:
        _main_phase(state, untap_in_combat(state))


def _main_phase(state: Games, playing: Flags) -> None:
    book, active = state.book, playing
    free = [rock for rock in book.rocks if len(book.immediate_mana(rock.card)) >= len(rock.symbols)]
    # These go before the land, so that the land is chosen with their mana in view.
    _try_each(state, [rock for rock in free if rock.symbols and not rock.sacrifices], active)
    _play_lands(state, active)
    for _ in range(_MOST_ROUNDS):
        _try_each(state, free, active)
        state.has_news[:] = False
        _main_plays(state, active)
        active = state.has_news.copy()
        if not active.any():
            break
    _use_spare_mana(state, playing)
    _try_each(state, free, state.has_news.copy())


def has_combo(state: Games) -> Flags:
    """Say where every piece of some combo has been cast or played."""
    found, played = np.zeros(len(state.everyone), np.bool_), state.played_on
    for combo in state.book.combos:
        found |= np.logical_and.reduce([played[piece].any(axis=0) for piece in combo])
    return found


def _main_plays(state: Games, active: Flags) -> None:
    book = state.book
    for aim in book.aims:
        _cast_rocks_on_the_way(state, aim, active)
        _cast_by_any_means(state, aim, np.flatnonzero(active & (state.hand[aim.card] > 0)))
    for spell in book.combo_spells:
        holders = np.flatnonzero(active & (state.hand[spell.card] > 0))
        _cast_by_any_means(state, spell, holders[_finishes_combo(state, spell.card, holders)])
    _try_each(state, book.ramp, active)
    _play_lands(state, active & state.has_news)
    permanents = [spell for spell in book.combo_spells if book.cards[spell.card].is_permanent]
    # A game with new mana goes back to the commander before it spends any on lesser plays.
    _try_each(state, [*permanents, *book.card_flow], active & ~state.has_news)
    _play_lands(state, active & state.has_news)


def _play_lands(state: Games, active: Flags) -> None:
    games = np.flatnonzero(active & (state.land_drops > 0))
    while len(games):
        lands, games = choose_land_drop(state, games)
        if not len(games):
            return
        state.land_drops[games] -= 1
        used = state.mana.take(games) - state.pool[-1, 0].take(games)
        state.note("Plays {}.", lands[0])
        add_copies(state.hand, state.book.drawn_as.take(lands), games, -1)
        add_copies(state.battlefield, lands, games, 1)
        rules.enter_each(state, lands, games)
        rules.count_mana_again(state, games)
        # A land adds to the turn's mana even if it comes after some has been spent.
        state.mana[games] = state.pool[-1, 0].take(games) + used
        games = games[state.land_drops.take(games) > 0]


def _try_each(state: Games, actions: Iterable[Action], active: Flags) -> None:
    for action in actions if active.any() else ():
        while len(games := _able(state, action, active)):
            _perform(state, action, games)
            if state.book.copies[action.card] <= 1:
                break


def _able(state: Games, action: Action, active: Flags) -> Numbers:
    """Return the games that can take an action with the mana in their pools."""
    has_mana = state.pool[0, 0] >= state.book.least_cost(action)
    games: Numbers = (active & _is_at_hand(state, action) & has_mana).nonzero()[0]
    if len(games):
        games = games[can_pay(state.pool[0].take(games, axis=1), state.cost(action, games))]
    if len(games) and (action.sacrifices or action.effects or state.book.plays[action.card].target):
        games = games[rules.can_afford_cards(state, action, games)]
    if len(games) and Move("hand", "card", "graveyard", EVERY) in action.effects:
        games = games[state.count("card", games, "hand") <= _HAND_WORTH_KEEPING]
    return games


def _is_at_hand(state: Games, action: Action) -> Flags:
    if action.ability and action.ability.event != "from hand":
        return (state.ready[action.card] > 0) & (state.battlefield[action.card] > 0)  # type: ignore[no-any-return]
    return state.hand[action.card] > 0  # type: ignore[no-any-return]


def _perform(state: Games, action: Action, games: Numbers) -> None:
    book = state.book
    if action.card in book.commanders or not book.plays[action.card].ramps:
        state.spent[games] += 0 if action.ability else len(action.symbols)
    rules.perform(state, action, games)


def _cast_rocks_on_the_way(state: Games, aim: Action, active: Flags) -> None:
    """Cast each rock after which the commander can still be cast, or can be for the first time."""
    book = state.book
    near = active & (state.hand[aim.card] > 0) & (state.pool[-1, 0] >= len(aim.symbols))
    for rock in book.rocks if near.any() else ():
        if len(games := _able(state, rock, near)):
            paid = state.pool.take(games, axis=-1) - state.cost(rock, games)
            after = state.tapped_for_mana(rock.card, games, paid)
            if len(games := games[can_pay(after[-1], state.cost(aim, games))]):
                _perform(state, rock, games)


def _cast_by_any_means(state: Games, spell: Action, games: Numbers) -> None:
    """Cast a spell wherever the pool, the tokens and the bursts of mana together can pay for it."""
    if len(games) and spell.sacrifices:
        games = games[rules.can_afford_cards(state, spell, games)]
    if not len(games):
        return
    restricted = []
    for burst, needing in _plan_bursts(state, spell, games):
        is_needed = np.zeros(len(state.everyone), np.bool_)
        is_needed[needing] = True
        if len(able := _able(state, burst, is_needed)):
            _perform(state, burst, able)
            if burst.ability and burst.ability.only_for:
                restricted.append(able)
    pool = state.pool[state.view(spell)].take(games, axis=1)
    tokens = _tokens_needed(state, state.cost(spell, games) - pool, games)
    is_paid = tokens[0] <= state.tokens[0].take(games)
    games, tokens = games[is_paid], tokens.compress(is_paid, axis=1)
    if (uses := tokens.any(axis=0)).any():
        _spend_tokens(state, games[uses], tokens.compress(uses, axis=1))
    if len(games):
        _perform(state, spell, games)
    # The other mana fell short, so what is left over is taken to be the restricted mana.
    for some in restricted:
        state.pool[..., some] = 0


def _tokens_needed(state: Games, short: Counts, games: Numbers) -> Counts:
    """Return the Treasures that a shortage takes, and the colourless tokens that help."""
    in_total = short[0] - state.tokens[1].take(games)
    treasures = np.maximum(short[1:].max(axis=0, initial=0), in_total)
    return np.array([treasures, np.maximum(short[0] - treasures, 0)])


def _spend_tokens(state: Games, games: Numbers, tokens: Counts) -> None:
    state.tokens[:, games] -= tokens
    mana = np.repeat(tokens[:1], len(state.book.rows.masks), axis=0)
    mana[0] += tokens[1]
    state.add_mana(games, mana)
    state.note(f"Sacrifices {counted(int(tokens[:, 0].sum()), 'token')} for mana.")


def _plan_bursts(state: Games, spell: Action, games: Numbers) -> list[tuple[Action, Numbers]]:
    """Try out the bursts in order, and return each with the games in which they pay for a spell."""
    bursts = [burst for burst in state.book.bursts if state.book.may_pay_for(burst, spell)]
    if not bursts:
        return []
    at_hand = np.array([_is_at_hand(state, burst).take(games) for burst in bursts])
    has_any = at_hand.any(axis=0)
    games, at_hand = games[has_any], at_hand.compress(has_any, axis=1)
    pool, cost = state.pool.take(games, axis=-1), state.cost(spell, games)

    def is_short() -> Flags:
        needed = _tokens_needed(state, cost - pool[state.view(spell)], games)
        return needed[0] > state.tokens[0].take(games)  # type: ignore[no-any-return]

    used = []
    for burst, is_held in zip(bursts, at_hand, strict=True):
        if not is_held.any():
            continue
        price = state.cost(burst, games)
        uses = is_held & is_short() & can_pay(pool[0], price)
        uses[uses] = rules.can_afford_cards(state, burst, games[uses])
        rules.foresee_sacrifice(state, burst, games)
        makes = next(effect for effect in burst.effects if isinstance(effect, AddMana))
        mana = state.book.rows.supply(makes.mana) * state.amount(makes.amount, burst.card, games)
        pool = state.book.rows.added(pool - price * uses, mana * uses)
        used.append((burst, uses))
    succeeds = ~is_short()
    return [(burst, games[uses & succeeds]) for burst, uses in used if (uses & succeeds).any()]


def _finishes_combo(state: Games, card: int, games: Numbers) -> Flags:
    """Say where a combo's other pieces are all played, or are instants or sorceries in hand."""
    book = state.book
    finishes = np.zeros(len(games), np.bool_)
    for others in book.combos_with(card) if len(games) else ():
        is_ready = np.ones(len(games), np.bool_)
        for piece in others:
            has_piece = np.zeros(len(games), np.bool_)
            for other in piece:
                has_piece |= state.played_on[other].take(games) > 0
                if not book.cards[other].is_permanent:
                    has_piece |= state.hand[other].take(games) > 0
            if not (is_ready := is_ready & has_piece).any():
                break
        finishes |= is_ready
    return finishes


def _use_spare_mana(state: Games, active: Flags) -> None:
    book = state.book
    for spell in book.other_spells:
        if book.cards[spell.card].is_permanent:
            _try_each(state, [spell], active)
        elif len(games := _able(state, spell, active)):
            # It would need a target or an opponent, so it uses its mana and triggers nothing.
            state.note("Has the mana for {}, and sets it aside.", spell.card)
            state.pay(spell, games)
            state.move(spell.card, games, "hand", "exile")
            state.spent[games] += len(spell.symbols)
    state.has_news[:] = False
    _try_each(state, book.mana_sinks, active)
    _play_lands(state, active & (state.land_drops > 0) & state.has_news)
