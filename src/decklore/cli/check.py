"""`decklore check`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import print_json
from decklore.cli.wording import say
from decklore.decks.commanders import commander_label
from decklore.decks.files.arranging import line_ranges
from decklore.decks.files.reading import DeckFile, read_deck
from decklore.decks.record import Format
from decklore.decks.rules import game_name
from decklore.decks.verdict import Finding, Verdict, judge
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.words import counted


def check(
    file: Annotated[Path, MAY_BE_DASH],
    /,
    *,
    commander: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    format: Format = "commander",
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Read a deck file in any format and list everything that is wrong with the deck.

    The exit status is 0 for a legal deck, 1 for one with problems, 2 for an unreadable file.

    Example: `decklore check my-deck.txt --commander "Krenko, Mob Boss"`

    Parameters
    ----------
    file
        The deck, or - for standard input.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    format
        Whose ban list to use. Duel Commander has its own.
    """
    catalog = load_catalog(DataFolder(data))
    deck_file = read_deck(file, catalog, commander)
    verdict = judge(deck_file, catalog, format)
    if json:
        print_json(_as_json(deck_file, verdict, format))
    else:
        _show(deck_file, verdict, format)
    return 0 if verdict.valid else 1


def _as_json(file: DeckFile, verdict: Verdict, format: Format) -> dict[str, object]:
    deck = file.deck
    return {
        "commanders": [card.name for card in deck.commanders],
        "size": deck.size,
        "cards": {card.name: quantity for card, quantity in deck.cards.items()},
        "valid": verdict.valid,
        "problems": [asdict(finding) for finding in verdict.problems],
        "warnings": [asdict(finding) for finding in verdict.warnings],
        "notes": file.notes,
        "format": format,
        "companion": deck.companion.name if deck.companion else None,
        "identity": deck.identity if deck.commanders else None,
        "candidates": file.candidates,
        "game_changers": verdict.game_changers,
        "lowest_bracket": None if format == "duel" else verdict.lowest_bracket,
    }


def _show(file: DeckFile, verdict: Verdict, format: Format) -> None:
    deck = file.deck
    leader = f"{commander_label(deck.commanders)} ({deck.identity})"
    size = counted(deck.size, "card")
    companion = f", with {deck.companion.name} as companion" if deck.companion else ""
    say(f"{leader if deck.commanders else 'Commander unknown'}: {size}{companion}", "bold")
    for note in file.notes:
        say(f"  {note}")
    print()
    if verdict.valid:
        say(f"Legal in {game_name(format)}.", "bold green")
    else:
        _list(verdict.problems, "problem", "bold red")
    if verdict.warnings:
        _list(verdict.warnings, "warning", "bold yellow")
    if format != "duel":
        names = "; ".join(verdict.game_changers) or "none"
        say(f"\nGame Changers: {names}. Lowest bracket: {verdict.lowest_bracket}.")


def _list(findings: list[Finding], noun: str, style: str) -> None:
    say(f"{counted(len(findings), noun)}:", style)
    for finding in findings:
        place = f"{line_ranges(finding.lines)}: " if finding.lines else ""
        print(f"  {place}{finding.message}")
