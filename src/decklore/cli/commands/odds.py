"""`decklore odds`: draw probabilities."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from decklore import odds as calculator
from decklore.cli.odds_options import (
    DeckOptions,
    GameOptions,
    MethodOptions,
    OutputOptions,
    QuestionOptions,
    read_game,
    read_groups,
    read_sizes,
)
from decklore.cli.odds_output import DeckResult, Result, plot, show_csv, show_json, show_text
from decklore.errors import InputError
from decklore.odds import Decklist, Fewest, Game, Method, OddsError

_Ask = Callable[[Mapping[str, int] | Decklist], Result]


def odds(
    query: str = "",
    /,
    *,
    deck: DeckOptions | None = None,
    game: GameOptions | None = None,
    question: QuestionOptions | None = None,
    method: MethodOptions | None = None,
    output: OutputOptions | None = None,
) -> int:
    """Work out an exact draw probability.

    ```
    decklore odds -g land=36 -g ramp=10 "land >= 3 by 3 and ramp by 2"
    decklore odds --game pokemon -g basic=12 -g ace=4 "ace = 0 in prizes"
    decklore odds -g land=30 "land >= 3 by 3" --fewest land --reach 85%
    decklore odds --deck mine.txt 'type:land >= 4 by 4 and "Sol Ring" by 2'
    ```

    Parameters
    ----------
    query
        Tests joined by `and`, `or`, `not` and brackets, then perhaps `given` and more tests.
        A test is a sum of groups, a comparison (`>= 1` if left out) and a place: `by TURN`,
        `in hand`, `in prizes` or `in next N`. With no place, the answer is a table by turn.
    """
    deck, game, output = deck or DeckOptions(), game or GameOptions(), output or OutputOptions()
    if output.json and output.csv:
        raise InputError("give --json or --csv, not both.")
    try:
        ask = _question(
            query,
            question or QuestionOptions(),
            read_game(game),
            Method(**vars(method or MethodOptions())),
        )
        if deck.deck:
            rows = [DeckResult({}, ask(_read_deck(deck.deck, deck, game)))]
        else:
            rows = _ask_groups(ask, deck)
    except OddsError as error:
        raise InputError(str(error)) from None
    if output.plot:
        plot(rows, query or "Mulligan rate", output.plot, deck.data)
    (show_json if output.json else show_csv if output.csv else show_text)(rows)
    return int(any(isinstance(row.result, Fewest) and row.result.copies is None for row in rows))


def _question(query: str, options: QuestionOptions, game: Game, method: Method) -> _Ask:
    if options.distribution + options.mulligan_rate + (options.fewest is not None) > 1:
        raise InputError("give only one of --distribution, --mulligan-rate and --fewest.")
    if (options.fewest is None) != (options.reach is None):
        raise InputError("--fewest and --reach go together, as in `--fewest land --reach 90%`.")
    if options.mulligan_rate:
        if query:
            raise InputError("--mulligan-rate takes no query.")
        return partial(calculator.mulligan_rate, game=game, method=method)
    if not query.strip():
        raise InputError('ask something, as in `decklore odds -g land=36 "land >= 3 by 3"`.')
    ask: Callable[..., Result]
    if options.fewest is not None and options.reach is not None:
        ask = partial(calculator.fewest_copies, group=options.fewest, reach=options.reach)
    elif options.distribution:
        ask = calculator.distribution
    else:
        ask = calculator.by_turn if calculator.lacks_place(query) else calculator.probability
    return partial(ask, query, game=game, method=method)


def _ask_groups(ask: _Ask, options: DeckOptions) -> list[DeckResult]:
    if options.commander:
        raise InputError("--commander goes with --deck. For partners without one, give --size 98.")
    rows, errors = [], []
    for varying, sizes in read_sizes(read_groups(options.group)):
        try:
            rows.append(DeckResult(varying, ask(sizes)))
        except OddsError as error:
            errors.append(str(error))
    if not rows:
        raise OddsError(errors[0])
    if errors:
        print(f"Left out {len(errors):,} impossible decks. The first: {errors[0]}", file=sys.stderr)
    return rows


def _read_deck(path: Path, options: DeckOptions, game: GameOptions) -> Decklist:
    # These load DuckDB and numpy, which take longer than most questions about groups do.
    from decklore.corpus.card_list import CardList
    from decklore.decks.groups import decklist

    groups = {name: cards.split(";") for name, cards in read_groups(options.group).items()}
    for name, cards in groups.items():
        if cards[0].replace("..", "").isdigit():
            raise InputError(f"with --deck, a group lists its cards: -g '{name}=Sol Ring;Farseek'.")
    card_list = CardList(options.data)
    catalog, file = card_list.catalog, card_list.open_deck(path, options.commander)
    warnings = file.warnings(catalog)
    if file.commander_advice and game.game == "commander":
        warnings.append(f"{file.commander_advice} For now, every card is shuffled.")
    for warning in warnings:
        print(warning, file=sys.stderr)
    return decklist(file.deck, catalog, groups, game.size, card_list.tagged)
