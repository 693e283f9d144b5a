"""Writes the sentences that tell the user what an answer assumes about the deck and the game."""

from collections.abc import Iterator

from decklore.odds.game import mulligan_costs
from decklore.odds.setup import Setup
from decklore.odds.syntax import Cards


def describe(setup: Setup) -> Iterator[str]:
    game = setup.game
    sizes = ", ".join(f"{setup.copies(cards)} `{cards.text}`" for cards in setup.counted)
    yield f"A shuffled deck of {game.size} cards, with {sizes}."
    yield from setup.deck_assumptions
    for cards in setup.counted:
        if _overlaps(setup, cards):
            yield f"A card in more than one part of `{cards.text}` counts once."
    yield from _opening(setup)
    if game.prizes:
        yield f"{game.prizes} unknown cards are set aside as prizes, and never drawn."
    if any(not test.place or test.place.zone == "turn" for test in setup.asked):
        first = max(game.turn + 1, 1 if game.first_draw else 2)
        cards_a_turn = "One card is" if game.draws == 1 else f"{game.draws} cards are"
        yield f"{cards_a_turn} drawn each turn, from turn {first}; cards once drawn stay counted."
    for cards in setup.redraw:
        yield f"Each `{cards.text}` is replaced at once by a new card, and not counted as held."
    for extra in setup.extras:
        yield f"After the usual draw of turn {extra.turn}, once and independently: `{extra.text}`."


def _overlaps(setup: Setup, cards: Cards) -> bool:
    parts = [Cards((term,), "") for term in cards.terms if term.added]
    return len(parts) > 1 and any(sum(kind in part for part in parts) > 1 for kind in setup.kinds)


def _opening(setup: Setup) -> Iterator[str]:
    game = setup.game
    if game.seen:
        seen = ", ".join(f"{count} `{name}`" for name, count in game.seen.items())
        when = f"by turn {game.turn}" if game.turn else "before turn 1"
        yield f"Drawn already, {when}: {seen}. They count `in hand` and `by` a turn, not `in next`."
    elif game.until:
        yield f"The opening hand of {game.hand} is redrawn until it has `{game.until}`."
    elif game.keep:
        yield from _mulligans(setup)
    else:
        yield f"The opening hand is {game.hand} cards, with no mulligan."


def _mulligans(setup: Setup) -> Iterator[str]:
    game = setup.game
    sizes = [game.hand - cost for cost in mulligan_costs(game)]
    rules = [game.keep[min(attempt, len(game.keep) - 1)] for attempt in range(len(sizes) - 1)]
    keeps = "; ".join(f"{size} cards if `{rule}`" for size, rule in zip(sizes, rules, strict=False))
    free = ", the first one free" if game.free_mulligan else ""
    yield f"London mulligans{free}. Keep {keeps}; any {sizes[-1]} cards."
    order = "".join(f"`{rule}`, then " for rule in game.bottom)
    yield (
        f"To the bottom, before judging the hand: {order}cards that nothing here counts, then any "
        "card. Ties are broken at random, and those cards are never drawn."
    )
