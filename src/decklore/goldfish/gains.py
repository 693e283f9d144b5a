"""Carries out the effects that move no card and trigger nothing: mana, Treasures and counters."""

import numpy as np

from decklore.cards.text.effects import (
    AddCounters,
    AddMana,
    BecomeMonarch,
    ExtraLands,
    MakeTokens,
    Untap,
)
from decklore.goldfish.games import Flags, Games
from decklore.goldfish.playbook import Numbers
from decklore.goldfish.pool import Counts
from decklore.words import counted

Gain = AddMana | MakeTokens | ExtraLands | AddCounters | Untap | BecomeMonarch


def gain(state: Games, card: int, effect: Gain, games: Numbers) -> None:
    if isinstance(effect, AddMana):
        amount = state.amount(effect.amount, card, games)
        state.add_mana(games, state.book.rows.supply(effect.mana) * amount)
        state.note(f"  Adds {amount[0] * len(effect.mana)} mana.")
    elif isinstance(effect, MakeTokens):
        amount = state.amount(effect.amount, card, games)
        tokens = state.tapped_tokens if effect.is_tapped else state.tokens
        tokens[int(effect.is_colourless)][games] += amount
        state.has_news[games] = True
        name = "Eldrazi token" if effect.is_colourless else "Treasure"
        state.note(f"  Makes {counted(int(amount[0]), name)}.")
    elif isinstance(effect, ExtraLands):
        state.land_drops[games] += effect.drops
        state.has_news[games] = True
    elif isinstance(effect, AddCounters):
        state.counters[card][games] += effect.counters
        state.has_news[games] |= state.book.plays[card].ramps
        state.note(f"  Has {state.counters[card][games[0]]} saved up on {{}}.", card)
    elif isinstance(effect, Untap):
        _untap(state, effect, games)
    else:
        state.is_monarch[games] = True
        state.note("  Becomes the monarch.")


def untap_in_combat(state: Games) -> Flags:
    """Put the mana of what attackers untap in the pool, and say in which games there was any."""
    has_mana = np.zeros(len(state.everyone), np.bool_)
    for effect, games in state.untaps_in_combat:
        mana = _mana_from_untapping(state, effect, games)
        state.set_pool(games, np.maximum(state.pool.take(games, axis=-1), mana))
        state.note(f"Untaps {mana[0, 0]} mana in combat.")
        has_mana[games] = True
    return has_mana


def _untap(state: Games, effect: Untap, games: Numbers) -> None:
    if effect.is_in_combat:
        state.untaps_in_combat.append((effect, games))
    else:
        mana = _mana_from_untapping(state, effect, games)
        state.add_mana(games, mana)
        state.note(f"  Untaps {mana[0, 0]} mana.")


def _mana_from_untapping(state: Games, effect: Untap, games: Numbers) -> Counts:
    book = state.book
    mana = np.zeros((len(book.rows.masks), len(games)), np.int16)
    left = np.full(len(games), effect.copies, np.int16)
    for card in book.best_to_untap(effect.kind):
        # A land that entered tapped can be untapped, but a new creature still cannot be used.
        usable = state.battlefield if book.is_land(card) else state.untapped
        copies = np.minimum(usable[card].take(games), left)
        mana += book.rows.supply(book.usual_mana(card)) * copies
        left -= copies
    return mana
