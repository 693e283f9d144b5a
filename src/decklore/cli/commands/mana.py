"""`decklore mana`."""

from pathlib import Path
from typing import Annotated

from decklore.advice.mana import ManaBase
from decklore.cli.deck_options import Cards, LimitOptions, read_question, save
from decklore.cli.deck_output import print_swaps
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import print_json, print_table, say
from decklore.cli.plan_gain import print_plan_gain
from decklore.colours import MANA_NAMES
from decklore.corpus.arguments import check_limit
from decklore.corpus.corpus import Corpus, as_dict
from decklore.words import counted, percent


def mana(
    file: Annotated[Path, MAY_BE_DASH],
    /,
    *,
    commander: Cards = (),
    limit: int = 10,
    limits: LimitOptions | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Judge a deck's mana, and swap lands until no swap helps.

    Example: `decklore mana my-deck.txt --budget 20 --output fixed.txt`

    Parameters
    ----------
    file
        The deck, a precon's name, or - for standard input.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    limit
        How many of the spells that are hardest to cast are shown. --json has them all.
    """
    limits, limit = limits or LimitOptions(), check_limit(limit)
    with Corpus(data) as corpus:
        deck, parsed = read_question(corpus, file, commander, limits, data)
        answer = corpus.adviser.mana(deck, parsed)
        corpus.adviser.play_plan(deck, answer)
        answer.notes += save(corpus.catalog, deck, answer.cards, limits.output)
    if json:
        print_json(as_dict(answer))
    else:
        _show(answer, limit)


def _show(mana: ManaBase, limit: int) -> None:
    say(f"{' + '.join(mana.commanders)}: {counted(mana.lands, 'land')}", "bold")
    print_plan_gain(mana.goldfish, has_swaps=bool(mana.swaps))
    for note in mana.notes:
        say(str(note))
    states = [mana, mana.after] if mana.swaps else [mana]
    rows: list[tuple[object, ...]] = [
        (f"Sources of {MANA_NAMES[colour]}", *(state.sources[colour] for state in states))
        for colour in mana.sources
    ]
    rows += [
        ("Always enter tapped", *(state.tapped for state in states)),
        ("Sometimes enter tapped", *(state.sometimes_tapped for state in states)),
        ("Spells castable on their turn", *(percent(state.castable) for state in states)),
    ]
    rows += [
        (f"{name} castable", *(percent(state.commander_castable[name]) for state in states))
        for name in mana.commander_castable
    ]
    print_table(("", "Now", "After the swaps")[: 1 + len(states)], rows, "Lands")
    if hardest := [(one.card, one.turn, percent(one.castable)) for one in mana.spells[:limit]]:
        title = "Hardest to cast: the chance of the right colours, given enough lands"
        print_table(("Card", "Turn", "Castable"), hardest, title)
    if mana.swaps:
        print_swaps(mana.swaps, mana.price, mana.currency)
    else:
        say("\nNo land swap within these limits helps.")
