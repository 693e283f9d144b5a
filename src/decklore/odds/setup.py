"""Parses and validates a deck and a game into the input that both engines work from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from decklore.odds.deck import DeckContents, Decklist, kinds_of
from decklore.odds.errors import ImpossibleError, OddsError
from decklore.odds.game import Game, draws_by
from decklore.odds.parser import (
    group_key,
    parse_bottom,
    parse_cards,
    parse_extra,
    parse_hand_rule,
)
from decklore.odds.syntax import (
    ALWAYS,
    BottomRule,
    Cards,
    Condition,
    Count,
    ExtraDraw,
    Kind,
    Place,
    counts,
)

_OTHER = "other"


@dataclass(frozen=True)
class Setup:
    """A deck and a game with every rule parsed, and the tests that the question asks."""

    game: Game
    kinds: Mapping[Kind, int]
    deck_assumptions: tuple[str, ...]
    asked: tuple[Count, ...]
    until: Condition | None
    keep: tuple[Condition, ...]
    bottom: tuple[BottomRule, ...]
    redraw: tuple[Cards, ...]
    extras: tuple[ExtraDraw, ...]
    # None stands for the cards that nothing counts.
    seen: tuple[tuple[Cards | None, int], ...]

    @cached_property
    def counted(self) -> tuple[Cards, ...]:
        """Every set of cards that the query or a rule of the game counts."""
        rules = [self.until or ALWAYS, *self.keep, *(rule.condition for rule in self.bottom)]
        tests = [*self.asked, *counts(*rules, *(extra.condition for extra in self.extras))]
        cards = [*(test.cards for test in tests), *(rule.cards for rule in self.bottom)]
        return tuple(dict.fromkeys([*cards, *self.redraw]))

    def membership(self, kind: Kind) -> tuple[bool, ...]:
        """Return, for each counted set of cards, whether this kind is in it.

        Kinds with the same result are interchangeable for the question.
        """
        return tuple(kind in cards for cards in self.counted)

    def redraws(self, kind: Kind) -> bool:
        return any(kind in cards for cards in self.redraw)

    def copies(self, cards: Cards) -> int:
        return sum(copies for kind, copies in self.kinds.items() if kind in cards)

    @cached_property
    def seen_kinds(self) -> dict[Kind, int]:
        """The number of cards of each kind that have already been drawn in a game in progress."""
        taken = dict.fromkeys(self.kinds, 0)
        entries = [(self._matching(cards), cards, count) for cards, count in self.seen]
        # Narrow names choose first, so that `land` cannot use up the Forests.
        for kinds, cards, count in sorted(entries, key=lambda entry: len(entry[0])):
            if count > (there := sum(self.kinds[kind] - taken[kind] for kind in kinds)):
                name = cards.text if cards else _OTHER
                raise ImpossibleError(
                    f"Cannot have seen {count} of `{name}`: the deck has {there}."
                )
            for kind in kinds:
                share = min(count, self.kinds[kind] - taken[kind])
                taken[kind] += share
                count -= share
        return taken

    def _matching(self, cards: Cards | None) -> list[Kind]:
        if cards is None:
            return [kind for kind in self.kinds if not any(self.membership(kind))]
        kinds = [kind for kind in self.kinds if kind in cards]
        for other in self.counted:
            if len({kind in other for kind in kinds}) > 1:
                raise OddsError(
                    f"Only some of `{cards.text}` are `{other.text}`, so say which were seen: "
                    "`a & b` is the cards in both, and `a - b` those in the first alone."
                )
        return kinds

    @property
    def library(self) -> int:
        """The number of cards that are left to draw after the opening hand and the prizes."""
        game = self.game
        return game.size - game.prizes - (sum(game.seen.values()) if game.seen else game.hand)


def set_up(deck: DeckContents, game: Game, asked: Iterable[Count]) -> Setup:
    if isinstance(deck, Decklist):
        game = replace(game, size=sum(deck.copies.values()))
    if game.seen:
        game = replace(game, until="", keep=(), bottom=())
    has_other = not isinstance(deck, Decklist) and _OTHER in map(group_key, deck)
    setup = Setup(
        game=game,
        kinds={},
        deck_assumptions=tuple(deck.assumptions) if isinstance(deck, Decklist) else (),
        asked=tuple(asked),
        until=parse_hand_rule(game.until) if game.until else None,
        keep=tuple(map(parse_hand_rule, game.keep)),
        bottom=tuple(map(parse_bottom, game.bottom)),
        redraw=tuple(map(parse_cards, game.redraw)),
        extras=tuple(sorted(map(parse_extra, game.extra), key=lambda extra: extra.turn)),
        seen=tuple(
            (None if group_key(name) == _OTHER and not has_other else parse_cards(name), count)
            for name, count in game.seen.items()
        ),
    )
    _check_sizes(setup)
    for count in (*setup.asked, *counts(*(extra.condition for extra in setup.extras))):
        if count.place:
            _check_place(setup, count.place)
    named = [*setup.counted, *(cards for cards, _ in setup.seen if cards)]
    names = (name for cards in named for name in cards.names())
    return replace(setup, kinds=kinds_of(deck, game.size, names))


def _check_sizes(setup: Setup) -> None:
    game = setup.game
    if setup.library < 0:
        raise OddsError(
            f"A deck of {game.size} is too small: the {'cards seen' if game.seen else 'hand'}"
            f"{' and prizes' if game.prizes else ''} would take {game.size - setup.library}."
        )
    if game.keep and not game.free_mulligan and game.min_hand >= game.hand:
        raise OddsError(f"No mulligan is possible: set the smallest hand below {game.hand}.")
    for extra in setup.extras:
        if extra.turn <= game.turn:
            raise OddsError(f"`{extra.text}` is in the past: it is turn {game.turn} already.")


def _check_place(setup: Setup, place: Place) -> None:
    game = setup.game
    zone, number = place
    if zone == "prizes" and not game.prizes:
        raise OddsError("This game has no prizes. Choose `pokemon`, or set the number of prizes.")
    if zone == "next" and setup.extras:
        raise OddsError("Extra draws happen on turns, so ask `by` a turn rather than `in next`.")
    if zone == "turn" and number < game.turn:
        raise OddsError(f"Turn {number} is in the past: it is turn {game.turn} already.")
    draws = draws_by(game, number) if zone == "turn" else number
    if draws > setup.library:
        when = f"Turn {number}" if zone == "turn" else f"`in next {number}`"
        raise OddsError(f"{when} takes {draws} draws, but only {setup.library} cards are left.")
