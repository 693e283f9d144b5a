"""The notes that go with advice: limits that were not met, and cautions about the evidence."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from decklore.advice.aims.theme import ThemeAim
from decklore.advice.candidates import Candidates
from decklore.advice.castable.chance import castable
from decklore.advice.castable.priorities import Standing
from decklore.advice.context import ENOUGH_DECKS, Evidence
from decklore.advice.kept import lacking_kept, over_bracket
from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE
from decklore.cards.mana.costs import costs, mana_mask
from decklore.colours import MANA_NAMES
from decklore.decks.rules import Deck, find_problems
from decklore.measures import FEW_FORMAT_DECKS
from decklore.words import counted, listed

_SHORT_CASTABLE = 0.7
"""A colour is short if the spells that need no other are castable less often than this."""

_THIN_THEME = 15
"""A deck with fewer cards than this of the theme that was asked for carries a note."""

_FEWEST_LANDS = 20
"""A deck with fewer lands than this is unfinished, so its colours are not judged."""


# A dataclass or a struct would be written to JSON as an object, and a note is a string there.
class Note:
    """Some sentences for the player, and a hint that names another command to try.

    The commands and their JSON give both. The deck page, which has buttons for those commands,
    shows only the text.
    """

    def __init__(self, text: str, hint: str = "") -> None:
        self.text, self.hint = text, hint

    def __str__(self) -> str:
        return f"{self.text} {self.hint}" if self.hint else self.text


def broken_limits(deck: Deck, limits: Limits, evidence: Evidence) -> Iterator[Note]:
    """Say which rules and limits a deck still breaks after all the changes that were allowed."""
    for problem in find_problems(deck, limits.format):
        if problem.reason != "size" and not problem.excused:
            yield Note(problem.detail)
    yield from map(Note, over_bracket(deck, limits, evidence))


def not_kept(deck: Deck, limits: Limits) -> Iterator[Note]:
    if missing := lacking_kept(deck, limits):
        yield Note(
            f"No swap here brings in {listed([card.name for card in missing])}.",
            hint="`decklore brew --from` fills a deck around the cards to keep.",
        )


def short_theme(deck: Deck, aim: ThemeAim, hint: str = "") -> Iterator[Note]:
    """Say if a deck has few cards of the theme that was asked for, and whether more exist."""
    if not aim.asked:
        return
    cards = aim.themes.weights(aim.asked)
    count = sum(copies for card, copies in deck.library.items() if card in cards)
    if count < _THIN_THEME:
        has_more = sum(map(deck.allows, aim.spells)) >= _THIN_THEME
        yield Note(
            f"Within {'these limits' if has_more else 'its colours'} the deck comes to only "
            f"{counted(count, 'card')} of the {aim.asked} theme.",
            hint if has_more else "",
        )


def too_few_swaps(allowed: int, needed: int) -> Iterator[Note]:
    if allowed < needed:
        yield Note(
            f"The deck needs {counted(needed, 'swap')} to keep to its limits, and this plan stops "
            f"at {allowed}.",
            hint=f"`--swaps {needed}` meets them.",
        )


def unjudged_combos(limits: Limits, evidence: Evidence) -> Iterator[Note]:
    if limits.bracket and limits.bracket < 4 and not evidence.combos:
        yield Note(
            "Brackets also limit combos, which could not be judged without Commander Spellbook's "
            "list. `decklore refresh` fetches it."
        )


def short_colours(deck: Deck) -> Iterator[Note]:
    """Name each colour for which the deck has too few sources."""
    sources = deck.sources.counts()
    if sum(deck.sources.lands.values()) < _FEWEST_LANDS:
        return
    chances = castable(deck)
    for colour in deck.sources.needed:
        others = mana_mask(deck.sources.needed.replace(colour, ""))
        needing = []
        for spell, chance in chances.items():
            symbols = costs(spell)[0].symbols
            if mana_mask(colour) in symbols and not any(s & others == s for s in symbols):
                needing.append(chance)
        if needing and (mean := fmean(needing)) < _SHORT_CASTABLE:
            name = MANA_NAMES[colour]
            yield Note(
                f"{name.capitalize()} is short: with {counted(sources[colour], 'source')}, a "
                f"{name} spell can be cast on its turn {mean:.0%} of the time."
            )


def hard_commanders(deck: Deck) -> Iterator[Note]:
    """Name each commander whose colours the lands often fail to give."""
    if sum(deck.sources.lands.values()) < _FEWEST_LANDS:
        return
    standing = Standing.of(deck)
    for card in standing.hard_to_cast:
        yield Note(
            f"{card.name} is hard to cast: within these limits, the lands give its colours on its "
            f"turn {standing.commanders[card]:.1%} of the time."
        )


def size(deck: Deck) -> Iterator[Note]:
    gap = DECK_SIZE - deck.size
    if gap and deck.library:
        yield Note(
            f"The deck has room for {gap} more." if gap > 0 else f"The deck is {-gap} over.",
            hint=f"Swaps keep its size; `decklore brew --from` makes it {DECK_SIZE}.",
        )


def prices(unpriced: Sequence[str], limits: Limits, evidence: Evidence) -> Iterator[Note]:
    if not evidence.has_prices:
        if limits.budget is not None:
            yield Note(
                "Nothing was bought, since there are no prices. `decklore refresh` fetches them."
            )
    elif unpriced:
        yield Note(f"The price leaves out {listed(unpriced)}, for which none is known.")


def basis(candidates: Candidates) -> Iterator[Note]:
    """Warn where the advice rests on few decks, or on the decks of another format."""
    format, basis, scores = candidates.limits.format, candidates.evidence.basis, candidates.scores
    if scores.ranker_problem:
        yield Note(scores.ranker_problem)
    if scores.is_borrowed:
        yield Note(
            f"The corpus has {'few' if basis.decks else 'no'} {format} decks, so the advice also "
            f"draws on other formats. The rules are still those of {format}."
        )
    elif basis.decks < FEW_FORMAT_DECKS and not scores.edhrec_decks:
        yield Note(f"The corpus has few {format} decks. Take this as a rough guide.")
    if basis.commander_decks + scores.edhrec_decks < ENOUGH_DECKS:
        known = "few" if basis.commander_decks or scores.edhrec_decks else "no"
        text = (
            f"The corpus has {known} decks of this commander, so the advice leans on its rules "
            "text and on commanders like it."
        )
        if format == "commander" and not candidates.evidence.has_edhrec:
            text += " `decklore init` can add EDHREC's counts."
        yield Note(text)
