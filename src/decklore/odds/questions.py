"""Provides the public functions that ask for probabilities about a deck."""

from dataclasses import replace

from decklore.odds.answers import Answer, Distribution, Method, answer
from decklore.odds.deck import DeckContents
from decklore.odds.errors import OddsError
from decklore.odds.game import GAMES, Game, draws_by
from decklore.odds.parser import parse_count, parse_hand_rule, parse_query
from decklore.odds.setup import Setup, set_up
from decklore.odds.syntax import Not, Place, Query, counts, placed

COMMANDER = GAMES["commander"]
EXACT = Method()


def probability(
    query: str, deck: DeckContents, game: Game = COMMANDER, *, method: Method = EXACT
) -> Answer:
    """Return the chance that a query holds, such as `"land >= 3 by 3 and ramp by 2"`.

    `deck` is a `Decklist`, or the size of each group: `{"land": 36, "ramp": 10}`. Groups share
    no cards unless their overlap is given too, as in `"land & ramp": 2`.
    """
    parsed = parse_placed_query(query)
    return _answer_one(set_up(deck, game, parsed.counts()), parsed, method)[0]


def by_turn(
    query: str, deck: DeckContents, game: Game = COMMANDER, *, method: Method = EXACT
) -> dict[int, Answer]:
    """Return the chance that a query holds by each turn.

    A test that names no place is counted by the turn in question.

    Turns in which the query's `given` cannot hold are left out.
    """
    parsed = parse_query(query)
    setup = set_up(deck, game, parsed.counts())
    first = game.turn + 1
    turns = [t for t in range(first, game.turns + 1) if draws_by(game, t) <= setup.library]
    if not turns:
        raise OddsError(f"There is no turn {first}: the deck has run out, or `turns` is too low.")
    queries = [_placed_query(parsed, Place("turn", turn)) for turn in turns]
    notes = []
    if any(test.place for test in parsed.counts()):
        moving = dict.fromkeys(f"`{t.cards.text}`" for t in parsed.counts() if not t.place)
        notes.append(
            f"Only tests without a place move with the turn: {', '.join(moving) or 'none'}. "
            "To give several tests one place, bracket them: `(a and b) by 2`."
        )
    answers = zip(turns, answer(setup, queries, method, notes), strict=True)
    table = {turn: found[0] for turn, found in answers if found}
    if not table:
        raise never_given_error()
    return table


def distribution(
    cards: str, deck: DeckContents, game: Game = COMMANDER, *, method: Method = EXACT
) -> Distribution:
    """Return the chance of each possible number of cards at a place, as in `"target in prizes"`."""
    parsed = parse_count(cards)
    setup = set_up(deck, game, parsed.counts())
    test = next(counts(*parsed.goals))
    most = min(setup.copies(test.cards), _capacity(setup, test.place))
    goals = tuple(replace(test, low=number, high=number) for number in range(most + 1))
    return Distribution(tuple(_answer_one(setup, Query(goals, parsed.given), method)))


def mulligan_rate(deck: DeckContents, game: Game, *, method: Method = EXACT) -> Answer:
    """Return the chance that the first hand fails the game's `until` or `keep` rule."""
    if game.seen or not (game.until or game.keep):
        raise OddsError("No mulligan is taken: give an `until` or `keep` rule, and no cards seen.")
    rule = game.until or game.keep[0]
    query = _placed_query(Query((Not(parse_hand_rule(rule)),)), Place("hand"))
    size = set_up(deck, game, []).game.size
    setup = set_up(deck, Game(size=size, hand=game.hand), query.counts())
    sent_back = _answer_one(setup, query, method)[0]
    note = f"Only the first hand counts. It is sent back unless it has `{rule}`."
    return replace(sent_back, assumptions=(*sent_back.assumptions, note))


def lacks_place(query: str) -> bool:
    """Return whether some test in the query names no place, so that it needs `by_turn`."""
    return not all(test.place for test in parse_query(query).counts())


def parse_placed_query(query: str) -> Query:
    parsed = parse_query(query)
    for test in parsed.counts():
        if not test.place:
            raise OddsError(
                f"Say where `{test.cards.text}` is counted, such as `by 3` or `in hand`: "
                "this question has one answer, not one for each turn."
            )
    return parsed


def never_given_error() -> OddsError:
    return OddsError(
        "No game meets what is `given`, or the rule that the opening hand is redrawn `until`, "
        "so there is nothing to take a chance of."
    )


def _answer_one(setup: Setup, query: Query, method: Method) -> list[Answer]:
    [answers] = answer(setup, [query], method)
    if answers is None:
        raise never_given_error()
    return answers


def _placed_query(query: Query, place: Place) -> Query:
    return Query(tuple(placed(goal, place) for goal in query.goals), placed(query.given, place))


def _capacity(setup: Setup, place: Place | None) -> int:
    """Return the most cards that a place can hold."""
    game = setup.game
    zone, number = place or Place("hand")
    if zone in ("prizes", "next"):
        return game.prizes if zone == "prizes" else number
    hand = sum(game.seen.values()) if game.seen else game.hand
    return hand + draws_by(game, number) + sum(e.cards for e in setup.extras if e.turn <= number)
