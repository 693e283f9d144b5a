"""The deck page, which turns a submitted form into a checked deck with its advice."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from decklore.advice.advise import Advice
from decklore.advice.explain.notes import Note
from decklore.advice.limits import Limits
from decklore.advice.mana import ManaBase
from decklore.cards.card import Card
from decklore.colours import MANA_NAMES
from decklore.corpus.arguments import find_deck, find_limits
from decklore.corpus.corpus import Corpus
from decklore.decks.brackets import BRACKETS
from decklore.decks.files.reading import DeckFile, parse_deck
from decklore.decks.files.writing import deck_text
from decklore.decks.price import card_price, deck_price
from decklore.decks.rules import Deck
from decklore.decks.verdict import Verdict, judge
from decklore.errors import DeckloreError, InputError
from decklore.files import decode
from decklore.measures.commanders.average_deck import TYPES
from decklore.site.report import charts
from decklore.site.serve.deck_form import DecisionHistory, Form, replay, with_decisions
from decklore.site.templating import Templates

PATH = "deck.html"
MOST_ADVISED_CARDS = 250

_LONGEST_EDITED_TEXT = 100_000
_LAST_BAR_OF_CURVE = 7


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class _DeckView:
    """What the page shows of a deck. `advice` and `mana` stay None if they cannot be given."""

    file: DeckFile
    """The deck as it is after the swaps that were taken."""
    verdict: Verdict
    spent: float
    limits: Limits
    """The player's limits, with the budget reduced by what was spent."""
    advice: Advice | None = None
    mana: ManaBase | None = None

    @property
    def spell_rows(self) -> list[dict[str, object]]:
        """The rows of the table of spells, whose template finds a column by its name."""
        return [asdict(spell) for spell in self.mana.spells] if self.mana else []

    @property
    def kept(self) -> set[str]:
        return {card.name for card in self.limits.keep}

    @property
    def text(self) -> str:
        return _as_list(self.file)

    @property
    def groups(self) -> dict[str, list[tuple[Card, int]]]:
        deck = self.file.deck
        groups: dict[str, list[tuple[Card, int]]] = {
            "Commander": [(card, 1) for card in deck.commanders],
            "Companion": [(deck.companion, 1)] if deck.companion else [],
        } | {name: [] for name in (*TYPES[2:], "Land")}
        for card in sorted(deck.library, key=lambda card: (card.mana_value, card.name)):
            kind = next((name for name in TYPES if name in card.types), TYPES[-1])
            groups[kind].append((card, deck.library[card]))
        return {kind: cards for kind, cards in groups.items() if cards}

    @property
    def curve(self) -> list[charts.Bar]:
        values = Counter(
            min(int(card.mana_value), _LAST_BAR_OF_CURVE)
            for card in self.file.deck.library.elements()
            if not card.is_land
        )
        cheaper = {str(value): values[value] for value in range(_LAST_BAR_OF_CURVE)}
        return charts.bars(cheaper | {f"{_LAST_BAR_OF_CURVE}+": values[_LAST_BAR_OF_CURVE]})

    @property
    def sources(self) -> list[charts.Bar]:
        bars = charts.bars(self.mana.sources if self.mana else {})
        return [b._replace(label=MANA_NAMES[b.label].capitalize(), colour=b.label) for b in bars]


class DeckPage:
    def __init__(self, corpus: Corpus, templates: Templates) -> None:
        self._corpus, self._templates = corpus, templates

    def render(self, form: Form, upload: Upload | None = None) -> tuple[str, bool]:
        """Return the page's HTML, and whether the request succeeded. If not, the page says why."""
        visit, error = _Visit(self._corpus, form), None
        try:
            visit.act(upload)
        except DeckloreError as caught:
            error = str(caught)
        html = self._templates.render(
            "deck.html",
            PATH,
            visit.answer.verdict.format if visit.answer else None,
            form=form,
            history=visit.history,
            history_json=msgspec.json.encode(visit.history).decode(),
            answer=visit.answer,
            error=error and _sentence(error, upload),
            brew_notes=visit.brew_notes,
            precons=self._corpus.precons,
            brackets=[(bracket, bracket) for bracket in BRACKETS],
            mana_names=MANA_NAMES,
            card_price=card_price,
        )
        return html, error is None


class _Visit:
    """Handles one submission of the form.

    It updates the form, and keeps partial results on error.
    """

    def __init__(self, corpus: Corpus, form: Form) -> None:
        self._corpus, self._catalog, self._form = corpus, corpus.catalog, form
        self.history = DecisionHistory()
        self.answer: _DeckView | None = None
        self.brew_notes: list[Note] = []

    def act(self, upload: Upload | None) -> None:
        form = self._form
        self.history = form.history_now()
        form.text, form.commander = form.respelled(), form.choose or form.commander
        is_blank = not form.text.strip()
        if form.do == "brew" or (is_blank and form.brew and not (form.do or upload)):
            self._start(self._brewed(self._command_zone(), self._limits()), DecisionHistory(had=[]))
        elif form.do == "precon" or (is_blank and form.precon and not upload):
            self._start(deck_text(self._precon()), DecisionHistory())
        elif upload:
            self._start(self._uploaded(upload), DecisionHistory())
        elif is_blank and form.do:
            raise InputError("paste a list or choose a file first.")
        elif is_blank:
            return
        self.answer = self._judged()
        if form.do == "fill":
            self._fill(self.answer)
            self.answer = self._judged()
        self._advise(self.answer)

    def _start(self, text: str, history: DecisionHistory) -> None:
        self._form.text, self._form.commander, self.history = text, "", history

    def _command_zone(self) -> Deck:
        if not self._form.brew.strip():
            raise InputError("name a commander to brew for, or a pair with + between them.")
        return find_deck(self._catalog, self._form.brew.strip(), ())

    def _brewed(self, start: Deck, limits: Limits) -> str:
        brew = self._corpus.adviser.brew(start, limits)
        self.brew_notes = brew.notes
        cards = {self._catalog.require(name): copies for name, copies in brew.cards.items()}
        return deck_text(replace(start, cards=cards))

    def _precon(self) -> Deck:
        try:
            precon = self._corpus.find_precon(self._form.precon)
        except InputError as error:
            raise InputError(
                f"{self._form.precon!r} is not the name of one precon. Choose from the list."
            ) from error
        return find_deck(self._catalog, precon.commanders, precon.cards)

    def _uploaded(self, upload: Upload) -> str:
        file = parse_deck(upload.content, upload.name, self._catalog)
        text = decode(upload.content)
        # A site's JSON describes every printing, and would travel with each press of a button.
        return _as_list(file) if len(text) > _LONGEST_EDITED_TEXT else text

    def _fill(self, answer: _DeckView) -> None:
        had = self.history.owned
        text = self._brewed(answer.file.deck, answer.limits)
        decisions = [one for one in self.history.decisions if one.kind != "take"]
        self._start(text, DecisionHistory(decisions=decisions, had=had))

    def _read(self) -> DeckFile:
        commander = self._form.commander.strip()
        named = [commander] if commander else []
        file = parse_deck(self._form.text.encode(), "The list", self._catalog, named)
        history, deck = self.history, file.deck
        if named and history.has_commanders_of(deck) and not history.has_list_of(deck):
            # It was named for the deck before this one.
            self._form.commander = ""
            return self._read()
        return file

    def _limits(self, file_format: str | None = None) -> Limits:
        return find_limits(self._catalog, file_format, **self._form.limits())

    def _judged(self) -> _DeckView:
        file = self._read()
        limits = self._limits(file.format)
        self.history = self.history.about(file.deck)
        deck, self.history.decisions = replay(file.deck, self.history.decisions, self._catalog)

        had = set(self.history.owned)
        bought = {card: copies for card, copies in deck.cards.items() if card.name not in had}
        spent = deck_price(bought, limits.currency).total
        if limits.budget is not None:
            limits = replace(limits, budget=max(0, round(limits.budget - spent, 2)))
        limits = with_decisions(limits, deck, self.history.decisions, self._catalog)
        file, combos = replace(file, deck=deck), self._corpus.combo_index
        verdict = judge(file, self._catalog, limits.format, combos, limits.currency)
        return _DeckView(file, verdict, spent, limits)

    def _advise(self, answer: _DeckView) -> None:
        deck = answer.file.deck
        if deck.size > MOST_ADVISED_CARDS:
            raise InputError(
                f"the list has {deck.size:,} cards, and advice is for {MOST_ADVISED_CARDS} at "
                "most. Take out what is not part of the deck."
            )
        if not answer.file.commander_advice:
            adviser, limits = self._corpus.adviser, answer.limits
            answer.advice = adviser.advise(deck, limits)
            # Adding a kept card that the deck lacks is left to the plan of swaps above.
            answer.mana = adviser.mana(deck, replace(limits, keep=limits.keep & {*deck.cards}))


def _as_list(file: DeckFile) -> str:
    """Write a deck as a text list. Unknown names stay in it, since the cards may just be new."""
    unknown = (f"{row.quantity} {' '.join(row.name.split())}\n" for row in file.unknown)
    return "".join(unknown) + deck_text(file.deck)


def _sentence(message: str, upload: Upload | None) -> str:
    """Capitalise an error message, unless it starts with the name of the uploaded file."""
    is_file = upload and message.startswith(upload.name)
    return message if is_file else message[:1].upper() + message[1:]
