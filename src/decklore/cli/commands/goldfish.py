"""`decklore goldfish`."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec import to_builtins

from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import credit, points, print_json, print_table, say
from decklore.corpus.card_list import CardList
from decklore.corpus.questions.goldfish import (
    parse_options,
    play_deck,
    play_one_game,
)
from decklore.decks.record import Format
from decklore.errors import InputError
from decklore.goldfish.report import Goldfish
from decklore.goldfish.simulate import Options, ShownGame
from decklore.words import counted, listed, percent

_DEFAULTS = Options()
_COMPARED_TURNS = (3, 4, 5, 6, 8)


def goldfish(
    *files: Annotated[Path, MAY_BE_DASH],
    commander: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    turns: int = _DEFAULTS.turns,
    games: int = _DEFAULTS.games,
    seed: int = _DEFAULTS.seed,
    mulligan: bool = True,
    show: Annotated[bool, Parameter(negative="")] = False,
    format: Format | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Play a deck's first turns without an opponent: when does it cast its commander and combo?

    Example: `decklore goldfish my-deck.txt "Draconic Domination"`

    Parameters
    ----------
    files
        A deck in any format, a precon's name, or - for standard input. Several are compared.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    turns
        How many turns each game lasts.
    games
        How many games are played.
    seed
        The same seed gives the same shuffles.
    mulligan
        Take London mulligans, or keep every hand of seven.
    show
        Print one game move by move. Another --seed shows another.
    format
        In duel, no mulligan is free and the first turn has no draw. Default: what the file says,
        else commander.
    """
    if not files:
        raise InputError("give a deck file or a precon's name.")
    if commander and files[1:]:
        raise InputError("--commander goes with one deck. Mark each commander in its own file.")
    options, cards = parse_options(turns, games, seed, mulligan), CardList(data)
    decks, combos = [cards.open_deck(file, commander) for file in files], cards.combos()
    for deck in decks:
        for warning in deck.warnings(cards.catalog):
            print(f"{deck.label}: {warning}", file=sys.stderr)
    if show:
        shown = [play_one_game(deck, format, options, combos) for deck in decks]
        if json:
            print_json(to_builtins(shown if shown[1:] else shown[0]))
        else:
            _show_games(shown)
        return
    precon_mana = cards.precon_paces()
    answers = [play_deck(deck, format, options, combos, precon_mana) for deck in decks]
    if json:
        print_json(to_builtins(answers if answers[1:] else answers[0]))
        return
    if answers[1:]:
        _show_side_by_side(answers)
    else:
        _show(answers[0])
    if any(answer.combos for answer in answers):
        say(f"\n{credit('spellbook')}")


def _show_games(games: Sequence[ShownGame]) -> None:
    for position, game in enumerate(games):
        if position:
            print()
        say(f"{game.deck}: one game, with seed {game.seed}", "bold")
        for move in game.opening:
            print(f"  {move}")
        for turn, moves in enumerate(game.turns, 1):
            say(f"Turn {turn}", "bold")
            for move in moves:
                print(f"  {move}")


def _show(answer: Goldfish) -> None:
    errors = answer.standard_errors
    say(f"{answer.deck}: {counted(answer.games, 'game')} without an opponent", "bold")
    for name, turn in answer.on_curve.items():
        chance = _share(answer.commanders[name][turn - 1], errors.commanders[name][turn - 1])
        say(f"{name} by turn {turn}: {chance}", "bold")
    for note in answer.notes:
        say(note)

    columns: dict[str, Sequence[object]] = {
        "Turn": range(1, len(answer.lands) + 1),
        "Lands": answer.lands,
        "Mana": answer.mana,
    }
    columns |= {name: list(map(percent, chances)) for name, chances in answer.commanders.items()}
    if answer.combos:
        columns[f"Combo (of {answer.combos:,})"] = list(map(percent, answer.combo))
    print_table(list(columns), zip(*columns.values(), strict=True), "By turn")
    say(_error_line([answer]))

    shares = {
        "Took a mulligan": (answer.mulligans, errors.mulligans),
        "Kept fewer than seven cards": (answer.smaller_hand, errors.smaller_hand),
    }
    if answer.commanders:
        late = f"No commander by turn {answer.late_turn}"
        shares[f"{late}: too few lands"] = answer.too_few_lands, errors.too_few_lands
        shares[f"{late}: a missing colour"] = answer.missing_colour, errors.missing_colour
    rows = [(event, _share(*share)) for event, share in shares.items()]
    print_table(("", ""), rows, "Bad starts")
    _show_tweaks(answer)
    if rank := answer.among_precons:
        say(
            f"\nWith {rank.mana:.2f} mana on turn {rank.turn}, it is faster than "
            f"{rank.faster_than:.0%} of {counted(rank.precons, 'precon')}, whose median is "
            f"{rank.median_mana:.2f}."
        )
    if answer.unmodelled:
        say(f"\nRamp and draw that is not modelled: {listed(answer.unmodelled)}.")


def _show_tweaks(answer: Goldfish) -> None:
    if not answer.tweaks:
        return
    rows = [
        (
            tweak.change.capitalize(),
            f"{points(tweak.commander)} ± {tweak.commander_error:.1%}",
            f"{tweak.mana_spent:+.2f} ± {tweak.mana_spent_error:.2f}",
            tweak.verdict,
        )
        for tweak in answer.tweaks
    ]
    headers = (
        "",
        f"Commander by turn {min(answer.on_curve.values())}",
        f"Mana spent by turn {len(answer.lands)}",
        "Verdict",
    )
    print_table(headers, rows, "In exchange for a spell of middling cost")


def _show_side_by_side(answers: Sequence[Goldfish]) -> None:
    last = len(answers[0].lands)
    turns = [turn for turn in _COMPARED_TURNS if turn < last] + [last]
    rows: list[Sequence[object]] = [("Commander", *(" + ".join(one.commanders) for one in answers))]

    def add(label: str, cell: Callable[[Goldfish], object]) -> None:
        rows.append((label, *map(cell, answers)))

    for turn in turns:
        rows.append((f"  cast by turn {turn}", *(_cast_by(one, turn) for one in answers)))
    for turn in turns:
        rows.append((f"Mana on turn {turn}", *(one.mana[turn - 1] for one in answers)))
    for turn in turns if any(one.combos for one in answers) else ():
        chances = (percent(one.combo[turn - 1]) if one.combos else "none" for one in answers)
        rows.append((f"Combo by turn {turn}", *chances))
    add("Took a mulligan", lambda one: percent(one.mulligans))
    add("Late: too few lands", lambda one: percent(one.too_few_lands))
    add("Late: a missing colour", lambda one: percent(one.missing_colour))
    if answers[0].among_precons:
        add("Precons that are slower", lambda one: _slower_precons(one))
    add("Cards not modelled", lambda one: len(one.unmodelled))
    title = f"{counted(answers[0].games, 'game')} each, without an opponent"
    print_table(("", *(one.deck for one in answers)), rows, title)
    say(_error_line(answers))
    for answer in answers:
        for note in answer.notes:
            say(f"{answer.deck}: {note}")


def _cast_by(answer: Goldfish, turn: int) -> str:
    return " + ".join(percent(chances[turn - 1]) for chances in answer.commanders.values())


def _slower_precons(answer: Goldfish) -> str | None:
    return f"{answer.among_precons.faster_than:.0%}" if answer.among_precons else None


def _error_line(answers: Sequence[Goldfish]) -> str:
    errors = [answer.standard_errors for answer in answers]
    counts = max(max(*one.lands, *one.mana) for one in errors)
    chances = max(max(curve) for one in errors for curve in (one.combo, *one.commanders.values()))
    return f"Standard errors are at most {counts:.2f} for counts, and {chances:.1%} for chances."


def _share(share: float, error: float) -> str:
    return f"{percent(share)} ± {error:.1%}"
