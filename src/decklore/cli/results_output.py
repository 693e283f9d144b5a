"""Prints a commander's matchups, and the cards that surely go with its results."""

from datetime import date

from decklore.cli.output import points, print_table, say
from decklore.corpus.questions.results import CardResults, Matchups
from decklore.words import counted, percent


def show_matchups(matchups: Matchups) -> None:
    print_table(
        ("Against", "Won", "Lost", "Drawn", "Win rate", "95% interval"),
        [
            (
                one.opponent,
                one.wins,
                one.losses,
                one.draws,
                percent(one.win_rate),
                f"{percent(one.win_rate_low)} to {percent(one.win_rate_high)}",
            )
            for one in matchups.opponents
        ],
        "Matchups",
    )
    matches = counted(matchups.matches, "match", "matches")
    dates = _span(matchups.first_played, matchups.last_played, "%Y-%m-%d")
    say(
        f"From {matches} against other commanders in {counted(matchups.events, 'event')}{dates} "
        f"({', '.join(matchups.sources)})."
    )
    if "mtgo" in matchups.sources:
        say("Magic Online publishes only the matches of its play-offs.")


def show_card_results(results: CardResults) -> None:
    title = "Cards and finishes"
    tested = counted(results.tested, "card")
    months = _span(results.first_month, results.last_month, "%Y-%m")
    if not results.sure:
        say(f"\n{title}", "bold")
        say(f"Of {tested} tested{months}, none surely goes with better or worse finishes.")
        return
    print_table(
        ("Card", "Entries with", "Without", "Effect", "Interval"),
        [
            (
                one.card,
                one.entries_with,
                one.entries_without,
                points(one.effect),
                f"{points(one.effect_low)} to {points(one.effect_high)}",
            )
            for one in results.sure
        ],
        title,
    )
    say(
        f"These are sure, of {tested} tested{months}. The effect is how much more of the field an "
        "entry with the card beat than one without, in the same month. The card need not be the "
        "cause."
    )


def _span(first: date | None, last: date | None, pattern: str) -> str:
    days = dict.fromkeys(day.strftime(pattern) for day in (first, last) if day)
    return f", {' to '.join(days)}" if days else ""
