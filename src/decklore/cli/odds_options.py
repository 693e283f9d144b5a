"""The options of `decklore odds`, and their reading into groups and a game."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.errors import InputError
from decklore.odds import GAMES, Game, Method

_MAX_DECKS = 10_000
_SIZES = re.compile(r"\s*([0-9]{1,9})(?:\.\.([0-9]{1,9}))?\s*")


def _section(title: str, order: int) -> Parameter:
    return Parameter(name="*", group=Group(title, sort_key=order), negative="", show_default=False)


@_section("The deck", 1)
@dataclass(frozen=True, kw_only=True)
class DeckOptions:
    """
    Parameters
    ----------
    group
        A group and its size: `land=36`. Cards in two groups: `'land&blue=14'`. A range,
        `land=33..38`, makes a table. With --deck, names for a group: `'ramp=Sol Ring;Farseek'`.
    deck
        A deck file, a precon's name, or `-`. Queries may then use card names, roles such as
        `ramp`, `type:elf`, `tag:tutor`, `mv:1..3` and `produces:G`.
    commander
        The deck's commander, if the file does not say.
    """

    group: Annotated[tuple[str, ...], Parameter(alias="-g")] = ()
    deck: Annotated[Path | None, MAY_BE_DASH] = None
    commander: tuple[str, ...] = ()
    data: Data = DEFAULT_DATA


@_section("The game", 2)
@dataclass(frozen=True, kw_only=True)
class GameOptions:
    """
    Parameters
    ----------
    game
        A preset, which the other flags override. Default: commander.
    size
        Cards in the deck.
    hand
        Cards in the opening hand.
    play
        Skip the draw of turn 1, or take it.
    draws_per_turn
        Cards drawn each turn.
    prizes
        Cards set aside after the opening hand.
    turns
        The last turn of a table by turn.
    until
        Redraw the opening hand until this holds. `''` turns a preset's rule off.
    keep
        Take London mulligans, keeping a hand if this holds: `'land = 2..5'`. Give one for each
        attempt; the last repeats.
    bottom
        What goes to the bottom, most expendable first: `'land if land > 3'`.
    free_mulligan
        Whether the first mulligan is free. In commander it is.
    min_hand
        Keep any hand of this size. Default: 4.
    redraw
        A group whose cards replace themselves at once.
    extra
        An extra draw: `'draw 1 on 2 with chance 0.66 if (a and b) by 2'`.
    seen
        Cards already drawn in a game in progress: `land=3`, `other=6`.
    turn
        The last turn whose draw is among those seen. Default: 0.
    """

    game: Literal["commander", "magic", "pokemon", "yugioh", "snap"] = "commander"
    size: int | None = None
    hand: int | None = None
    play: Annotated[bool | None, Parameter(negative="--draw")] = None
    draws_per_turn: int | None = None
    prizes: int | None = None
    turns: int | None = None
    until: str | None = None
    keep: tuple[str, ...] = ()
    bottom: tuple[str, ...] = ()
    free_mulligan: Annotated[bool | None, Parameter(negative="--no-free-mulligan")] = None
    min_hand: int | None = None
    redraw: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    turn: int | None = None


@_section("Other questions", 3)
@dataclass(frozen=True, kw_only=True)
class QuestionOptions:
    """
    Parameters
    ----------
    distribution
        Give the chance of every number, and the mean, for a query such as `'land in hand'`.
    mulligan_rate
        Give the chance that the first hand is sent back. Takes no query.
    fewest
        Find the fewest copies of this group with which the chance is --reach.
    reach
        The chance wanted: `0.9` or `90%`.
    """

    distribution: bool = False
    mulligan_rate: bool = False
    fewest: str | None = None
    reach: str | None = None


@_section("Simulation", 4)
@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    """
    Parameters
    ----------
    simulate
        Play out shuffled games instead of counting exactly.
    trials
        Games to simulate.
    seed
        The same seed gives the same games.
    max_states
        Simulate if an exact answer would visit more states than this.
    """

    simulate: bool = False
    trials: Annotated[int, Parameter(show_default=True)] = Method.trials
    seed: int = Method.seed
    max_states: Annotated[int, Parameter(show_default=True)] = Method.max_states


@_section("Output", 5)
@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """
    Parameters
    ----------
    csv
        Print the answer as CSV, and its assumptions on standard error.
    plot
        Draw the answer into this PNG, SVG or PDF file.
    """

    json: Json = False
    csv: bool = False
    plot: Path | None = None


def read_game(options: GameOptions) -> Game:
    changes: dict[str, Any] = vars(options).copy()
    preset = GAMES[changes.pop("game")]
    play = changes.pop("play")
    changes["first_draw"] = None if play is None else not play
    changes["draws"] = changes.pop("draws_per_turn")
    changes["seen"] = _read_seen(options.seen)
    if options.keep and options.until is None:
        changes["until"] = ""
    return replace(preset, **{name: value for name, value in changes.items() if value is not None})


def read_groups(entries: tuple[str, ...]) -> dict[str, str]:
    groups: dict[str, str] = {}
    for entry in entries:
        name, _, value = (part.strip() for part in entry.partition("="))
        if not name or not value:
            raise InputError(f"-g {entry!r} should be a name and a size, as in `-g land=36`.")
        if name in groups:
            raise InputError(f"the group {name!r} is given twice.")
        groups[name] = value
    return groups


def read_sizes(groups: dict[str, str]) -> Iterator[tuple[dict[str, int], dict[str, int]]]:
    """Yield, for each combination of the ranges, the sizes that vary and all the sizes."""
    ranges = {}
    for name, text in groups.items():
        match = _SIZES.fullmatch(text)
        ranges[name] = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not ranges[name]:
            raise InputError(
                f"the size of {name!r} should be a whole number or a rising range, such as 36 or "
                f"33..38, not {text!r}. Give each group its own -g."
            )
    if (decks := prod(map(len, ranges.values()))) > _MAX_DECKS:
        raise InputError(f"those ranges make {decks:,} decks; a table has {_MAX_DECKS:,} at most.")
    for numbers in product(*ranges.values()):
        sizes = dict(zip(ranges, numbers, strict=True))
        yield {name: sizes[name] for name in sizes if ".." in groups[name]}, sizes


def _read_seen(entries: tuple[str, ...]) -> dict[str, int]:
    seen: dict[str, int] = {}
    for entry in entries:
        name, count = entry.rsplit("=", 1) if "=" in entry else (entry, "1")
        if not re.fullmatch("[0-9]{1,9}", count.strip()):
            raise InputError(f"--seen {entry!r} should be a group and a number, as in `land=3`.")
        seen[name.strip()] = seen.get(name.strip(), 0) + int(count)
    return seen
