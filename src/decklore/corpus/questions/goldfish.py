"""Gathering what a goldfish needs: the deck, its combos, and the precons to compare it with."""

from collections.abc import Sequence

from decklore.cards.card import DECK_SIZE
from decklore.corpus.arguments import find_deck, optional_format, whole_number
from decklore.corpus.questions.precons import every_precon
from decklore.decks.combos import ComboIndex
from decklore.decks.files.reading import DeckFile
from decklore.errors import InputError
from decklore.goldfish.playbook import MOST_CARDS, Playbook, Setup
from decklore.goldfish.report import Goldfish, goldfish, pace
from decklore.goldfish.simulate import Options, ShownGame, show_game
from decklore.store.cache import cached
from decklore.store.published.database import Database
from decklore.words import counted

_MOST_TURNS = 30
_MOST_PRECONS = 50
_MOST_GAMES = 1_000_000
_NO_COMBOS = (
    "Combos were not looked for. They come from Commander Spellbook: run "
    "`decklore crawl spellbook`."
)
_NO_PRECONS = (
    "No precons are known to compare it with. They come from MTGJSON: run "
    "`decklore crawl mtgjson` and `decklore build`."
)


def parse_options(turns: int, games: int, seed: int, mulligan: bool) -> Options:
    for what, number, most in (("turns", turns, _MOST_TURNS), ("games", games, _MOST_GAMES)):
        if not 1 <= whole_number(number, f"the number of {what}") <= most:
            raise InputError(f"the number of {what} must be from 1 to {most:,}, and is {number}.")
    return Options(int(turns), int(games), whole_number(seed, "the seed"), bool(mulligan))


def play_deck(
    file: DeckFile,
    format: str | None,
    options: Options,
    combos: ComboIndex | None,
    precon_mana: Sequence[float],
) -> Goldfish:
    deck, notes = file.deck, []
    if not deck.commanders:
        notes.append(f"It is played without a commander. {file.commander_advice or ''}".strip())
    if deck.size != DECK_SIZE:
        notes.append(f"It is played as it is, with {counted(deck.size, 'card')}.")
    if deck.unknown_copies:
        notes.append("The names that match no card are played as cards that cannot be cast.")
    if not combos:
        notes.append(_NO_COMBOS)
    if not precon_mana:
        notes.append(_NO_PRECONS)
    return goldfish(file.label, _setup(file, format, combos), options, precon_mana, notes)


def play_one_game(
    file: DeckFile, format: str | None, options: Options, combos: ComboIndex | None
) -> ShownGame:
    return show_game(file.label, Playbook(_setup(file, format, combos)), options)


def precon_paces(database: Database | None) -> list[float]:
    """Return the `pace` of an even sample of the precons. That takes seconds, so it is cached."""
    if database is None:
        return []
    # A precon's number can change from one build to the next, and its cards' names do not.
    lists = sorted((one.commanders, sorted(one.cards.items())) for one in every_precon(database))
    count = min(len(lists), _MOST_PRECONS)
    lists = [lists[position * len(lists) // count] for position in range(count)]

    def play() -> list[float]:
        decks = (
            find_deck(database.catalog, commanders, dict(cards)) for commanders, cards in lists
        )
        return [pace(Setup.of(deck)) for deck in decks]

    return cached(database.folder, "precon-paces", lists, list[float], play)


def _setup(file: DeckFile, format: str | None, combos: ComboIndex | None) -> Setup:
    deck = file.deck
    if deck.size > MOST_CARDS:
        raise InputError(
            f"{file.label} has {deck.size:,} cards, and a goldfish takes up to {MOST_CARDS}."
        )
    if not deck.library:
        raise InputError(f"{file.label} has no cards to draw. Give a whole deck, or a precon.")
    format = optional_format(format) or file.format or "commander"
    return Setup.of(deck, combos.held(deck) if combos else (), format)
