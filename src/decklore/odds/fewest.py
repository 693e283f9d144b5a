"""Finds the fewest copies of a group with which a query reaches a wanted probability."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from decklore.odds.answers import Answer, Fewest, Method, answer
from decklore.odds.deck import DeckContents, Decklist, group_kind
from decklore.odds.errors import ImpossibleError, OddsError, StateBudget
from decklore.odds.game import Game
from decklore.odds.parser import parse_cards, parse_chance
from decklore.odds.questions import COMMANDER, EXACT, never_given_error, parse_placed_query
from decklore.odds.setup import Setup, set_up
from decklore.odds.syntax import Cards, Query

# A search may visit this many times the states of a single answer.
_SEARCH_BUDGET_FACTOR = 4
_ROUGH_TRIALS = 2000


def fewest_copies(
    query: str,
    deck: DeckContents,
    game: Game = COMMANDER,
    *,
    group: str,
    reach: float | Fraction | str,
    method: Method = EXACT,
) -> Fewest:
    """Find the fewest cards of `group` with which the query's chance is `reach` or more.

    New copies replace cards that the question does not name. If `group` is an overlap, such as
    `"land & blue"`, they replace other cards of its first part: lands become blue.
    """
    wanted = _chance(reach)
    parsed = parse_placed_query(query)
    cards = parse_cards(group)
    if len(cards.terms) > 1:
        raise OddsError(f"Copies can be added to one group or overlap, not to `{cards.text}`.")
    setup = set_up(_with_group(deck, cards), game, parsed.counts())
    *rest, last = cards.names()
    others = f"a `{' & '.join(name.text for name in rest)}`" if rest else "a card in no group"
    notes = [f"Each `{last.text}` added takes the place of {others}, and joins no other group."]
    added_kind = frozenset(name.key for name in cards.names())
    if fixed := setup.copies(cards) - setup.kinds.get(added_kind, 0):
        notes.append(
            f"The {fixed} `{cards.text}` that are in other groups too are never taken out."
        )
    budget = StateBudget(method.max_states * _SEARCH_BUDGET_FACTOR)
    curve: dict[int, Answer] = {}
    for sized in _setups_by_copies(setup, cards):
        try:
            found = _chance_with(sized, parsed, method, notes, budget, wanted)
        except ImpossibleError:
            continue
        curve[sized.copies(cards)] = found
        if (found.probability if found.fraction is None else found.fraction) >= wanted:
            return Fewest(sized.copies(cards), curve)
    if not curve:
        raise never_given_error()
    return Fewest(None, curve)


def _chance(reach: float | Fraction | str) -> Fraction:
    # Going through its text makes 0.9 nine tenths, not the nearest binary fraction.
    return parse_chance(f"{reach:.15f}" if isinstance(reach, float) else str(reach))


def _with_group(deck: DeckContents, cards: Cards) -> DeckContents:
    """Add the group that is being solved for, with no cards, if the deck does not define it."""
    if isinstance(deck, Decklist):
        return deck
    known = {key for group in deck for key in group_kind(group)}
    return {**deck, **{name.text: 0 for name in cards.names() if name.key not in known}}


def _setups_by_copies(setup: Setup, cards: Cards) -> Iterator[Setup]:
    """Yield the setup with 0, 1, 2, ... copies of `cards`, until no card is left to replace."""
    named = {name.key for counted in setup.counted for name in counted.names()}
    for name in cards.names():
        if name.key not in named:
            raise OddsError(f"The question does not count `{name.text}`, so no number is enough.")
    keys = [name.key for name in cards.names()]
    added_kind, replaced_kind = frozenset(keys), frozenset(keys[:-1])
    kinds = Counter(setup.kinds)
    within = [kind for kind in kinds if kind in cards]
    if within and (always := frozenset.intersection(*within) - added_kind):
        parts = " & ".join([*sorted(always), cards.text])
        raise OddsError(f"Every `{cards.text}` is in another group too, so ask for `{parts}`.")
    room = kinds[added_kind] + kinds[replaced_kind]
    for copies in range(room + 1):
        yield replace(setup, kinds={**kinds, added_kind: copies, replaced_kind: room - copies})


def _chance_with(
    setup: Setup,
    query: Query,
    method: Method,
    notes: list[str],
    budget: StateBudget,
    wanted: Fraction,
) -> Answer:
    """Answer the query for one number of copies.

    If it has to be simulated, a short simulation runs first, and the full one follows only if the
    `wanted` chance may be within reach.
    """
    rough = replace(method, trials=min(method.trials, _ROUGH_TRIALS))
    [found] = answer(setup, [query], rough, notes, budget)
    if found and found[0].interval:
        low, high = found[0].interval
        if high + (high - low) / 2 >= wanted:
            [found] = answer(setup, [query], method, notes, budget)
    if not found:
        raise ImpossibleError
    return found[0]
