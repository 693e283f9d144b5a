"""Describes how a game deals cards: the opening hand, mulligans, prizes and draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from decklore.odds.errors import OddsError, check_range

MAX_SIZE = 1000
MAX_TURN = 100
_MAX_RULES = 20
_MAX_MULLIGAN_HAND = 20


@dataclass(frozen=True, kw_only=True)
class Game:
    """How cards are dealt. The defaults are Commander's; `GAMES` has presets for other games.

    Attributes:
        size: Cards in the deck. A `Decklist` brings its own size.
        hand: Cards in the opening hand.
        draws: Cards drawn each turn.
        first_draw: Whether turn 1 has its draw.
        prizes: Cards set aside after the opening hand.
        turns: The last turn of a table by turn.
        until: A condition; the opening hand is redrawn until it holds.
        keep: London mulligan conditions, one for each attempt; the last repeats. Each is
            judged after cards have gone to the bottom.
        bottom: What goes to the bottom, most expendable first: `"land if land > 3"`.
        free_mulligan: Whether the first mulligan costs no card.
        min_hand: A hand of this size is kept whatever it holds.
        redraw: Groups whose cards replace themselves at once.
        extra: ExtraDraw draws: `"draw 1 on 2 with chance 0.66 if (a and b) by 2"`.
        seen: For a game in progress, the cards already drawn: `{"land": 3, "other": 6}`.
        turn: For a game in progress, the last turn whose draw is among `seen`.
    """

    size: int = 99
    hand: int = 7
    draws: int = 1
    first_draw: bool = True
    prizes: int = 0
    turns: int = 10
    until: str = ""
    keep: Sequence[str] = ()
    bottom: Sequence[str] = ()
    free_mulligan: bool = True
    min_hand: int = 4
    redraw: Sequence[str] = ()
    extra: Sequence[str] = ()
    seen: Mapping[str, int] = field(default_factory=dict, hash=False)
    turn: int = 0

    def __post_init__(self) -> None:
        check_range("The deck size", self.size, 1, MAX_SIZE)
        check_range("The hand size", self.hand, 0, MAX_SIZE)
        check_range("The smallest hand", self.min_hand, 0, MAX_SIZE)
        check_range("The draws in a turn", self.draws, 1, MAX_SIZE)
        check_range("The number of prizes", self.prizes, 0, MAX_SIZE)
        check_range("The number of turns", self.turns, 1, MAX_TURN)
        check_range("The current turn", self.turn, 0, MAX_TURN)
        for name, count in self.seen.items():
            check_range(f"The number seen of {name!r}", count, 0, MAX_SIZE)
        for name in ("keep", "bottom", "redraw", "extra"):
            rules = getattr(self, name)
            object.__setattr__(self, name, (rules,) if isinstance(rules, str) else tuple(rules))
        if max(len(self.keep), len(self.bottom), len(self.extra)) > _MAX_RULES:
            raise OddsError(f"Give at most {_MAX_RULES} each of keep, bottom and extra rules.")
        if self.until and self.keep:
            raise OddsError("A game has one opening rule: give `until` or `keep`, not both.")
        if self.keep:
            check_range("With mulligans, the hand size", self.hand, 1, _MAX_MULLIGAN_HAND)
        if self.bottom and not self.keep:
            raise OddsError("Cards go to the bottom only after a mulligan: add a `keep` rule.")
        if self.turn and not self.seen:
            raise OddsError(f"Say which cards were `seen` by turn {self.turn}.")


GAMES: Mapping[str, Game] = MappingProxyType(
    {
        "commander": Game(),
        "magic": Game(size=60, first_draw=False, free_mulligan=False),
        "pokemon": Game(size=60, prizes=6, until="basic", free_mulligan=False),
        "yugioh": Game(size=40, hand=5, first_draw=False, free_mulligan=False),
        "snap": Game(size=12, hand=3, turns=6, free_mulligan=False),
    }
)


def draws_by(game: Game, turn: int) -> int:
    """Return the ordinary draws from now to the end of `turn`."""
    drawn_already = max(game.turn, 0 if game.first_draw else 1)
    return max(0, turn - drawn_already) * game.draws


def mulligan_costs(game: Game) -> list[int]:
    """Return the number of cards put on the bottom at each attempt at an opening hand."""
    free_attempts = [0, 0] if game.free_mulligan else [0]
    return free_attempts + list(range(1, game.hand - game.min_hand + 1))
