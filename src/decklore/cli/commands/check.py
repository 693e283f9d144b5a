"""`decklore check`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec import to_builtins
from msgspec.structs import replace

from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import print_json, say, say_themes
from decklore.corpus.card_list import CardList
from decklore.decks.files.listing import line_ranges
from decklore.decks.price import Currency, money
from decklore.decks.record import Format
from decklore.decks.rules import game_name
from decklore.decks.verdict import DeckCombo, Finding, Verdict, judge
from decklore.words import counted

_MOST_SHOWN = 12


def check(
    file: Annotated[Path, MAY_BE_DASH],
    /,
    *,
    commander: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    format: Format | None = None,
    currency: Currency = "usd",
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Check a deck file: what is wrong with it, its combos, its lowest bracket and its price.

    The exit status is 0 for a legal deck, 1 for one with problems, 2 for an unreadable file.

    Example: `decklore check my-deck.txt --commander "Krenko, Mob Boss"`

    Parameters
    ----------
    file
        The deck in any format, a precon's name, or - for standard input.
    commander
        The commander, if the file does not mark it. Give it twice for partners.
    format
        Whose ban list to use. Default: the format that the file names, or else commander.
    currency
        Price the deck in dollars or euros.
    """
    cards = CardList(data)
    deck = cards.open_deck(file, commander)
    verdict = judge(deck, cards.catalog, format, cards.combos(), currency)
    verdict = replace(verdict, themes=cards.themes(deck.deck))
    if json:
        print_json(to_builtins(verdict))
    else:
        _show_legality(verdict)
        _show_bracket(verdict)
        _show_power(verdict)
        _show_combos(verdict.combos, "known combo", "")
        _show_combos(verdict.doubtful_combos, "combo", " with every named card here, not counted")
        _show_price(verdict)
        for sentence in verdict.not_judged:
            say(f"\n{sentence}")
    return 0 if verdict.valid else 1


def _show_legality(verdict: Verdict) -> None:
    leader = f"{' + '.join(verdict.commanders)} ({verdict.identity})"
    size = counted(verdict.size, "card")
    companion = f", with {verdict.companion} as companion" if verdict.companion else ""
    say(f"{leader if verdict.commanders else 'Commander unknown'}: {size}{companion}", "bold")
    say_themes(verdict.themes)
    for note in verdict.notes:
        say(f"  {note}")
    print()
    if verdict.valid:
        say(f"Legal in {game_name(verdict.format)}.", "bold green")
    else:
        _list(verdict.problems, "problem", "bold red")
    if verdict.warnings:
        _list(verdict.warnings, "warning", "bold yellow")


def _list(findings: list[Finding], noun: str, style: str) -> None:
    say(f"{counted(len(findings), noun)}:", style)
    for finding in findings:
        place = f"{line_ranges(finding.lines)}: " if finding.lines else ""
        print(f"  {place}{finding.message}")


def _show_bracket(verdict: Verdict) -> None:
    if verdict.lowest_bracket is None:
        return
    say(f"\nLowest bracket: {verdict.lowest_bracket}", "bold")
    combos = [reason for reason in verdict.bracket_reasons if reason.kind == "combo"]
    for reason in verdict.bracket_reasons:
        if reason not in combos[_MOST_SHOWN:]:
            print(f"  Bracket {reason.bracket}. {reason.message}")
    if not verdict.bracket_reasons:
        print("  No Game Changer, mass land denial or extra turn.")


def _show_power(verdict: Verdict) -> None:
    say("\nMarks of a strong deck, which set no bracket:", "bold")
    for kind, names in verdict.power.items():
        label = "Tutors" if kind == "tutor" else kind.capitalize()
        print(f"  {label}: {len(names)}" + (f" ({'; '.join(names)})" if names else ""))


def _show_combos(combos: list[DeckCombo], noun: str, remark: str) -> None:
    if combos:
        say(f"\n{counted(len(combos), noun)}{remark}:", "bold")
    for combo in combos[:_MOST_SHOWN]:
        print(f"  {' + '.join(combo.cards)}")
        if combo.results:
            print(f"    Gives: {'; '.join(combo.results)}.")
        if combo.obstacle:
            print(f"    {combo.obstacle}")
        elif needs := [need.rstrip(".") for need in (*combo.templates, *combo.prerequisites)]:
            print(f"    Needs: {'. '.join(needs)}.")
    if combos[_MOST_SHOWN:]:
        print(f"  And {len(combos) - _MOST_SHOWN:,} more, which --json lists.")


def _show_price(verdict: Verdict) -> None:
    if verdict.price is None:
        return
    say(f"\nPrice: {money(verdict.price, verdict.currency)}, plain basic lands aside", "bold")
    if verdict.unpriced:
        print(f"  Not counted, for lack of a price: {'; '.join(verdict.unpriced)}.")
