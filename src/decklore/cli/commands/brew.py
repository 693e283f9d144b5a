"""`decklore brew`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from decklore.advice.brew import Brew
from decklore.cli.deck_options import LimitOptions, answered_deck, read_question, save
from decklore.cli.deck_output import basis_line, source_credits, theme_lines
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import print_json
from decklore.corpus.corpus import Corpus, as_dict
from decklore.decks.files.writing import deck_text
from decklore.decks.price import money
from decklore.errors import InputError
from decklore.words import percent

_COMBOS_SHOWN = 5


def brew(
    *commander: str,
    start: Annotated[Path | None, MAY_BE_DASH, Parameter(name="--from")] = None,
    theme: str | None = None,
    limits: LimitOptions | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Build a whole deck for a commander, and print it ready to paste into a deck site.

    The exit status is 1 if the limits allow no deck; the message names the nearest that do.

    Example: `decklore brew "Krenko, Mob Boss" --budget 50 --bracket 2 --output krenko.txt`

    Parameters
    ----------
    commander
        The commander, or the two of a pair. A companion may come along.
    start
        A part of a deck to build around, or a precon's name. Its cards cost nothing.
    theme
        Build towards this theme, such as infect or Elves. Default: one or two of the commander's.
    """
    if not commander and not start:
        raise InputError('name a commander, as in `decklore brew "Krenko, Mob Boss"`.')
    limits = limits or LimitOptions()
    with Corpus(data) as corpus:
        deck, parsed = read_question(corpus, start, commander, limits, data)
        answer = corpus.adviser.brew(deck, parsed, theme)
        answer.notes += save(corpus.catalog, deck, answer.cards, limits.output)
        if json:
            print_json(as_dict(answer))
        else:
            print(deck_text(answered_deck(corpus.catalog, deck, answer.cards)), end="")
            # Apart from the list, so that all of standard output can be pasted.
            print("", *_summary(answer), sep="\n", file=sys.stderr)


def _summary(brew: Brew) -> list[str]:
    counts = ", ".join(f"{count} {role}" for role, count in brew.counts.items())
    facts = [
        f"To buy: {money(brew.price, brew.currency)}." if brew.price else "",
        f"Lowest bracket: {brew.lowest_bracket}." if brew.lowest_bracket else "",
        f"Spells are castable on their turn {percent(brew.castable)} of the time.",
    ]
    return [
        f"{' + '.join(brew.commanders)} ({brew.identity}): {counts}.",
        *theme_lines(brew.themes),
        " ".join(filter(None, facts)),
        *(f"Combo: {' + '.join(cards)}." for cards in brew.combos[:_COMBOS_SHOWN]),
        basis_line(brew.basis, brew.format),
        *map(str, brew.notes),
        *filter(None, [source_credits(brew.basis, shows_combos=bool(brew.combos))]),
    ]
