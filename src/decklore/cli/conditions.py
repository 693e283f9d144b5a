"""The options that choose some of the decks, and the list of what those decks play."""

from typing import Annotated

from cyclopts import Parameter

from decklore.cli.output import points, print_table, say
from decklore.corpus.questions.played_with import PlayedWith
from decklore.corpus.window import Window
from decklore.words import counted, deck_word, listed, percent

_REPEATABLE = Parameter(negative="", show_default=False)

With = Annotated[
    tuple[str, ...],
    _REPEATABLE,
    Parameter(name="--with", help="Only decks that play this card too. May be repeated."),
]
Without = Annotated[
    tuple[str, ...],
    _REPEATABLE,
    Parameter(name="--without", help="Only decks that do not play this card. May be repeated."),
]
Commanders = Annotated[
    tuple[str, ...],
    _REPEATABLE,
    Parameter(name="--commander", help="Only decks that it leads. Repeat it for a pair."),
]
SourceOption = Annotated[
    tuple[str, ...],
    _REPEATABLE,
    Parameter(name="--source", help="Only decks from this source. May be repeated."),
]
ThemeOption = Annotated[
    str | None, Parameter(help="Only decks that follow this theme, such as landfall or Elves.")
]
Since = Annotated[
    str | None, Parameter(help="Only decks from this date on: 2024, 2024-06 or 2024-06-15.")
]
Until = Annotated[
    str | None, Parameter(help="Only decks up to the end of this year, month or day.")
]


def show_selection(selection: PlayedWith) -> None:
    conditions = [
        f"led by {selection.commander}" if selection.commander else "",
        f"with {listed(selection.with_cards)}" if selection.with_cards else "",
        f"without {listed(selection.without_cards, 'or')}" if selection.without_cards else "",
        str(Window(selection.since, selection.until)),
    ]
    decks = counted(selection.decks, f"{selection.format} {deck_word(selection.format)}")
    say(f"{decks} {', '.join(filter(None, conditions))}", "bold")
    if selection.decks:
        say(f"These are {selection.sample}.")
    if selection.undated_decks:
        say(f"The dates leave out {counted(selection.undated_decks, 'undated deck')}.")
    for title, cards in (
        ("Most played in them", selection.cards),
        ("Played more than is usual for their colours", selection.synergy_cards),
    ):
        if cards:
            print_table(
                (
                    "Card",
                    f"{deck_word(selection.format).capitalize()}s",
                    "Share",
                    "Usual",
                    "Synergy",
                ),
                [
                    (c.card, c.decks, percent(c.share), percent(c.usual_share), points(c.synergy))
                    for c in cards
                ],
                title,
            )
