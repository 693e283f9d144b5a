"""`decklore changes`."""

from typing import Annotated

from cyclopts import Parameter, validators

from decklore.cli.options import DEFAULT_DATA, Data, Json
from decklore.cli.output import points, print_json, print_table, say
from decklore.corpus.corpus import Corpus, as_dict
from decklore.corpus.questions.changes import Changes, Move
from decklore.decks.price import money
from decklore.words import percent


def changes(
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gt=0))] = 10,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Compare the last two builds: decks, rejections, unknown names, shares, bans and prices.

    Example: `decklore refresh && decklore changes`

    Parameters
    ----------
    limit
        How many unknown names, commanders, cards and price moves to show.
    """
    with Corpus(data) as corpus:
        answer = corpus.build_changes(limit)
    if json:
        print_json(as_dict(answer))
    else:
        _show(answer)


def _show(found: Changes) -> None:
    this = f"{found.built_at:%Y-%m-%d %H:%M} UTC"
    if found.previous_built_at is None:
        say(
            f"The build of {this} is the first, or follows an erasure, so it is compared with none."
        )
        return
    say(f"From the build of {found.previous_built_at:%Y-%m-%d %H:%M} UTC to that of {this}.")
    print_table(
        ["Source", "Before", "Now", "Change"],
        ([one.source, one.before, one.after, one.after - one.before] for one in found.sources),
        "Decks",
    )
    if rejections := [one for one in found.rejections if one.before != one.after]:
        print_table(
            ["Source", "Reason", "Before", "Now", "Change"],
            (
                [one.source, one.reason, one.before, one.after, one.after - one.before]
                for one in rejections
            ),
            "Rejections",
        )
    if found.new_unknown_names:
        rows = ([one.name, one.decks] for one in found.new_unknown_names)
        print_table(["Name", "Decks"], rows, "New names that match no card")
    _show_moves("Commander", found.commanders)
    _show_moves("Card", found.cards)
    if not (rejections or found.new_unknown_names or found.commanders or found.cards):
        say("\nRejections, unknown names, and the shares of commanders and cards are as they were.")
    _show_bans_and_prices(found)


def _show_bans_and_prices(found: Changes) -> None:
    if found.legalities:
        print_table(
            ["Card", "Format", "Before", "Now"],
            (
                [one.card, one.format, one.before.replace("_", " "), one.after.replace("_", " ")]
                for one in found.legalities
            ),
            "Bans and unbans",
        )
    if found.prices:
        print_table(
            ["Card", "Before", "Now", "Change"],
            (
                [
                    one.card,
                    money(one.before, one.currency),
                    money(one.after, one.currency),
                    f"{one.after / one.before - 1:+.0%}",
                ]
                for one in found.prices
            ),
            "Large price moves",
        )


def _show_moves(what: str, moves: list[Move]) -> None:
    if moves:
        print_table(
            [what, "Format", "Before", "Now", "Change"],
            (
                [
                    one.name,
                    one.format,
                    percent(one.before),
                    percent(one.after),
                    points(one.after - one.before),
                ]
                for one in moves
            ),
            f"{what}s whose share of decks moved most",
        )
