"""`decklore advise`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec import convert

from decklore.advice.advise import Advice, Count
from decklore.advice.mana import ManaOdds
from decklore.cards.catalog import Catalog
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, FormatOption, Json
from decklore.cli.output import err, print_json, print_table
from decklore.cli.wording import listed, say
from decklore.colours import COLOUR_NAMES
from decklore.corpus.corpus import Corpus
from decklore.decks.files.reading import read_collection, read_deck
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.words import counted, percent


def advise(
    file: Annotated[Path | None, MAY_BE_DASH] = None,
    /,
    *,
    commander: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    owned: Path | None = None,
    bracket: int | None = None,
    limit: int = 12,
    format: FormatOption = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Suggest adds, cuts and swaps for a deck, and compare its counts and odds with the norm.

    Example: `decklore advise my-deck.txt --owned collection.csv --bracket 3`

    Parameters
    ----------
    file
        The deck, whole or in part, or - for standard input. Leave it out to start from --commander.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    owned
        A collection or any list of cards. Only those are suggested.
    bracket
        Keep to a bracket, 1 to 5: its limit on Game Changers, mass land denial and extra turns.
    limit
        Spells to suggest, with a third as many lands; and the length of the other lists.
    """
    with Corpus(data) as corpus:
        catalog = corpus.catalog
        deck = _read_deck(file, commander, catalog) if file else commander
        if not deck:
            raise InputError("give a deck file, or a commander to start from: --commander NAME.")
        collection = read_collection(owned, catalog) if owned else None
        _warn(collection.warnings(catalog) if collection else [], str(owned))
        names = [card.name for card in collection.cards] if collection else None
        answer = corpus.advise(deck, owned=names, bracket=bracket, limit=limit, format=format)
    print_json(answer) if json else _show(convert(answer, Advice))


def _read_deck(file: Path, commanders: tuple[str, ...], catalog: Catalog) -> Deck:
    read = read_deck(file, catalog, commanders)
    _warn(read.warnings(catalog), read.label)
    if read.commander_advice:
        raise InputError(f"{read.label}: {read.commander_advice}")
    return read.deck


def _warn(warnings: Iterable[str], label: str) -> None:
    for warning in warnings:
        err.print(f"{label}: {warning}")


def _show(answer: Advice) -> None:
    basis, bracket = answer.basis, f", bracket {answer.bracket}" if answer.bracket else ""
    leader = f"{' + '.join(answer.commanders)} ({answer.identity})"
    say(f"{leader}: {counted(answer.size, 'card')}{bracket}", "bold")
    precons = f" ({basis.near_precons:,} close to a precon)" if basis.near_precons else ""
    say(
        f"From {counted(basis.decks, f'{answer.format} deck')}: {basis.identity_decks:,} in these "
        f"colours, {basis.commander_decks:,} with this commander{precons}."
    )
    for note in answer.notes:
        say(note)
    adds = [
        (add.card, percent(add.score), ", ".join(add.roles), "; ".join(add.because))
        for add in answer.adds
    ]
    cuts = [(cut.card, percent(cut.score), cut.reason) for cut in answer.cuts]
    swaps = [(swap.cut, swap.add, swap.reason) for swap in answer.swaps]
    pairs = [(pair.have, pair.add, pair.together) for pair in answer.one_card_short]
    counts = list(map(_count, answer.counts))
    if not adds:
        say("\nNo card is left to suggest.")
    for title, headers, rows in (
        ("Add", ("Card", "Score", "Role", "Called for by"), adds),
        ("Cut", ("Card", "Score", "Why"), cuts),
        ("Swap like for like", ("Out", "In", "Why"), swaps),
        ("One card short of a strong pair", ("You have", "Add", "Decks with both"), pairs),
        ("Counts", ("Role", "Deck", "Norm", "Usual", ""), counts),
    ):
        if rows:
            print_table(headers, rows, title)
    if answer.odds:
        _show_odds(answer.odds)
    if answer.unjudged:
        say(f"\nToo new for the corpus to judge, so never cut: {listed(answer.unjudged)}.")


def _count(count: Count) -> tuple[object, ...]:
    verdict = "few" if count.count < count.low else "many" if count.count > count.high else ""
    return count.role, count.count, round(count.mean), f"{count.low} to {count.high}", verdict


def _show_odds(odds: ManaOdds) -> None:
    chances = {
        "2 to 5 lands in the first seven": odds.two_to_five_lands,
        **{f"{drop.turn} lands by turn {drop.turn}": drop.probability for drop in odds.land_drops},
        "Lands for the commander on curve": odds.commander_on_curve,
    }
    print_table(
        ("Event", "Chance"),
        [(event, percent(chance)) for event, chance in chances.items()],
        f"Odds with {odds.lands} lands in {odds.library_size} cards, before ramp and mulligans",
    )
    colours = [
        (
            COLOUR_NAMES[colour.colour],
            colour.sources,
            percent(colour.by_turn_2),
            colour.hardest_card,
            None if colour.hardest_probability is None else percent(colour.hardest_probability),
        )
        for colour in odds.colours
    ]
    if colours:
        headers = ("Colour", "Lands", "By turn 2", "Hardest to cast", "On time")
        print_table(headers, colours, "Colours")
