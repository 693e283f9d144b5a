"""Defines the command `decklore commander`."""

import sys
from pathlib import Path

from msgspec import to_builtins

from decklore.cli.conditions import Since, Until, With, Without, show_selection
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import (
    ESTIMATE_NOTE,
    credit,
    estimate_cell,
    marked,
    points,
    print_columns,
    print_json,
    print_table,
    say,
    say_themes,
)
from decklore.cli.results_output import show_card_results, show_matchups
from decklore.corpus.arguments import find_deck
from decklore.corpus.corpus import Corpus
from decklore.corpus.questions.commanders import CommanderProfile, Pairing, Pick, Results
from decklore.decks.files.writing import deck_text, write_deck
from decklore.decks.rules import Deck
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output
from decklore.words import counted, deck_word, listed, percent

_PAIRINGS_SHOWN = 10


def commander(
    name: str,
    partner: str | None = None,
    /,
    *,
    with_cards: With = (),
    without: Without = (),
    since: Since = None,
    until: Until = None,
    limit: int = 20,
    output: Path | None = None,
    format: FormatOption = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Show a commander's cards, its average deck, its distinct builds and its results.

    With conditions or dates, show what is in those of its decks that meet them. The exit status
    is 1 if there are no such decks.

    Example: `decklore commander "Tymna the Weaver" "Kraum, Ludevic's Opus" --format cedh`

    Parameters
    ----------
    name
        The commander, spelled as loosely as in a deck file.
    partner
        The second commander of a pair.
    limit
        Rows in each list of cards.
    output
        Write the average deck to this file, ready to import: .txt, .csv or .dek. With conditions
        or dates, it is the average of the lists that meet them.
    """
    names = [name, partner] if partner else [name]
    if output:
        check_output(output, DataFolder(data))
    with Corpus(data) as corpus:
        if with_cards or without or since or until:
            found = corpus.matching_decks(with_cards, without, names, since, until, limit, format)
            print_json(to_builtins(found)) if json else show_selection(found)
            if output:
                selection = corpus.select(
                    format=format,
                    commanders=names,
                    cards=with_cards,
                    without=without,
                    since=since,
                    until=until,
                )
                chosen = dict(selection.average_deck().select("card", "quantity").rows())
                _write(
                    find_deck(corpus.catalog, names, chosen) if chosen else None,
                    output,
                    found.format,
                )
            return 0 if found.decks else 1
        profile = corpus.commander_profile(names, limit, format)
        copies = {slot.card: slot.quantity for slot in profile.average_deck}
        leaders = profile.usual_pair.split(" + ") if profile.usual_pair else names
        deck = find_deck(corpus.catalog, leaders, copies) if copies else None
    if output:
        _write(deck, output, profile.format)
    print_json(to_builtins(profile)) if json else _show(profile, deck)
    return 0 if deck else 1


def _write(deck: Deck | None, output: Path, format: str) -> None:
    if deck is None:
        print("There is no average deck to write.", file=sys.stderr)
        return
    notes = list(write_deck(deck, output))
    if banned := [card.name for card in deck.cards if card.is_banned(format)]:
        notes.append(f"The deck is as it was played. Not allowed today: {listed(banned)}.")
    print(*notes, f"Wrote {output}.", sep="\n", file=sys.stderr)


def _show_heading(profile: CommanderProfile) -> None:
    decks = counted(profile.decks, f"{profile.format} {deck_word(profile.format)}")
    precons = f", {profile.near_precons:,} close to a precon" if profile.near_precons else ""
    say(f"{profile.commander} ({profile.identity}): {decks}{precons}", "bold")
    if profile.sample:
        say(f"The corpus has {profile.sample}.")
    if profile.rests_on == "edhrec":
        counts = counted(profile.edhrec_decks, "deck")
        say(f"It leads {counts} on EDHREC, whose counts are used here. {credit('edhrec')}")
    say_themes(profile.themes)
    if profile.caution:
        say(profile.caution)


def _show(profile: CommanderProfile, deck: Deck | None) -> None:
    _show_heading(profile)
    if not deck and not profile.pairings:
        say("`decklore brew NAME` builds a deck for it all the same.")
    if profile.cards:
        _show_picks(profile.cards, "Most played", profile.format)
        _show_picks(profile.synergy_cards, "Highest synergy", profile.format)
    if profile.builds:
        print_table(
            ("Build", f"{deck_word(profile.format).capitalize()}s", "Share", "Marked by"),
            [
                (build.name, build.decks, percent(build.share), "; ".join(build.cards))
                for build in profile.builds
            ],
            "Distinct builds",
        )
    if profile.norms:
        print_table(
            ("Role", "Mean", "Usual"),
            [(norm.role, round(norm.mean), f"{norm.low} to {norm.high}") for norm in profile.norms],
            "Counts",
        )
    if profile.results:
        _show_results(profile.results)
    if profile.matchups:
        show_matchups(profile.matchups)
    if profile.card_results:
        show_card_results(profile.card_results)
    if profile.pairings:
        _show_pairings(profile.pairings[:_PAIRINGS_SHOWN])
    if deck:
        say("\nAverage deck", "bold")
        print(deck_text(deck), end="")


def _show_picks(picks: list[Pick], title: str, format: str) -> None:
    columns: dict[str, list[object]] = {
        "Card": [marked(pick.card, pick.is_banned) for pick in picks],
        f"{deck_word(format).capitalize()}s": [pick.decks for pick in picks],
        "Of": [pick.eligible_decks for pick in picks],
        "Inclusion": [percent(pick.inclusion) for pick in picks],
        "Synergy": [points(pick.synergy) for pick in picks],
    }
    estimates = [estimate_cell(pick.inclusion, pick.estimated_inclusion) for pick in picks]
    if any(estimates):
        columns["Estimate"] = [*estimates]
    print_columns(columns, title)
    if any(estimates):
        say(ESTIMATE_NOTE)


def _show_pairings(pairings: list[Pairing]) -> None:
    columns: dict[str, list[object]] = {
        "Commanders": [pair.commander for pair in pairings],
        "Decks": [pair.decks for pair in pairings],
    }
    if any(pair.edhrec_decks for pair in pairings):
        columns["On EDHREC"] = [pair.edhrec_decks or None for pair in pairings]
    print_columns(columns, "As one of a pair")


def _show_results(results: Results) -> None:
    def rate(value: float, low: float | None, high: float | None, usual: float | None) -> str:
        return f"{value:.1%} (95% interval {low:.1%} to {high:.1%}; all commanders {usual:.1%})"

    say("\nTournament results", "bold")
    if results.win_rate is None and results.top_quarter_rate is None:
        say("None of its entries was at an event whose whole field is known, so none counts.")
    if results.win_rate is not None:
        won = rate(
            results.win_rate, results.win_rate_low, results.win_rate_high, results.format_win_rate
        )
        say(f"Won {results.wins:,}, lost {results.losses:,}, drew {results.draws:,}: {won}.")
        say(f"That rests on {results.win_rate_sample}.")
    if results.top_quarter_rate is not None:
        placed = rate(
            results.top_quarter_rate,
            results.top_quarter_low,
            results.top_quarter_high,
            results.format_top_quarter_rate,
        )
        say(f"In the top quarter of its event: {placed}.")
        say(f"That rests on {results.top_quarter_sample}.")
