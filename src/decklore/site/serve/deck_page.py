"""The deck page, which turns a submitted form into a checked deck with its advice."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict

from decklore.advice.advise import Advice
from decklore.advice.explain.notes import Note
from decklore.advice.limits import Limits
from decklore.advice.mana import ManaBase
from decklore.cards.card import DECK_SIZE, Card
from decklore.colours import MANA_NAMES
from decklore.corpus.arguments import find_deck, find_limits
from decklore.corpus.corpus import Corpus
from decklore.decks.brackets import BRACKETS
from decklore.decks.files.editing import edited_list, plain_list
from decklore.decks.files.reading import DeckFile, parse_deck
from decklore.decks.files.writing import deck_text
from decklore.decks.price import card_price, deck_price
from decklore.decks.rules import Deck
from decklore.decks.verdict import Verdict, judge
from decklore.errors import DeckloreError, InputError
from decklore.files import decode
from decklore.measures.commanders.average_deck import TYPES
from decklore.site.report import charts
from decklore.site.serve.deck_form import Decision, DecisionHistory, Form, replay, with_decisions
from decklore.site.serve.deck_goldfish import GoldfishQuestion
from decklore.site.templating import Templates

PATH = "deck.html"
MOST_ADVISED_CARDS = 250

_LONGEST_EDITED_TEXT = 100_000
_LAST_BAR_OF_CURVE = 7
_COMMANDERS_KEPT = 64

_Answer = TypeVar("_Answer")


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class _DeckView:
    """What the page shows of a deck. `advice` and `mana` stay None if they cannot be given."""

    file: DeckFile
    """The deck as it is after the swaps that were taken."""
    listed: Deck
    """The deck as it was before them."""
    text: str
    """The list to copy."""
    verdict: Verdict
    spent: float
    over_budget: float
    limits: Limits
    """The player's limits, with the budget reduced by what was spent."""
    advice: Advice | None = None
    mana: ManaBase | None = None
    unplanned: dict[str, str] = field(default_factory=dict)
    """For each card that was asked for and does not fit the limits, the reason."""

    @property
    def goldfish_question(self) -> str:
        deck = self.listed if self.listed.size == DECK_SIZE else self.file.deck
        question = GoldfishQuestion(
            self.limits.format,
            [card.name for card in deck.commanders],
            deck.companion.name if deck.companion else None,
            before={card.name: copies for card, copies in deck.cards.items()},
            after=self.advice.cards if self.advice else self.verdict.cards,
        )
        return msgspec.json.encode(question).decode()

    @property
    def spell_rows(self) -> list[dict[str, object]]:
        """The rows of the table of spells, whose template finds a column by its name."""
        return [asdict(spell) for spell in self.mana.spells] if self.mana else []

    @property
    def kept(self) -> set[str]:
        return {card.name for card in self.limits.keep}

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
        self._themes = lru_cache(_COMMANDERS_KEPT)(self._find_themes)

    def render(self, form: Form, upload: Upload | None = None) -> tuple[str, bool]:
        """Return the page's HTML, and whether the request succeeded. If not, the page says why."""
        visit, error = _Visit(self._corpus, form), None
        try:
            visit.act(upload)
        except DeckloreError as caught:
            error = str(caught)
        commanders = tuple(visit.history.commanders)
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
            themes=self._themes(()),
            own_themes=self._themes(commanders) if commanders else [],
            precons=self._corpus.precons,
            brackets=[(bracket, bracket) for bracket in BRACKETS],
            mana_names=MANA_NAMES,
            card_price=card_price,
        )
        return html, error is None

    def _find_themes(self, commanders: tuple[str, ...]) -> list[str]:
        """Name the commanders' themes, or all. A corpus that is too small has none."""
        with suppress(InputError):
            return [one.theme for one in self._corpus.listed_themes(None, None, commanders, None)]
        return []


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
        try:
            self.history = form.history_now()
        except InputError:
            # The deck is shown again without its choices, under the error.
            form.history, form.decide, form.do = "{}", "", ""
            self.act(None)
            raise
        form.text, form.commander = form.respelled(), form.choose or form.commander
        is_blank = not form.text.strip()
        if form.do == "rebrew":
            self._brew(" + ".join(self.history.commanders))
        elif form.do == "brew" or (is_blank and form.brew and not (form.do or upload)):
            self._brew(form.brew.strip())
        elif form.do == "precon" or (is_blank and form.precon and not upload):
            self._start(deck_text(self._precon()), DecisionHistory())
        elif upload:
            form.text = self._uploaded(upload)
            self._read()
            self.history = DecisionHistory()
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

    def _brew(self, commanders: str) -> None:
        if not commanders:
            raise InputError("name a commander to brew for, or a pair with + between them.")
        start = find_deck(self._catalog, commanders, ())
        history = self.history.for_new_brew(start, self._catalog)
        limits = with_decisions(self._limits(), start, history.decisions, self._catalog)
        self._start(deck_text(self._brewed(start, limits, history)), history)

    def _brewed(self, start: Deck, limits: Limits, history: DecisionHistory) -> Deck:
        adviser, theme = self._corpus.adviser, self._form.theme or None
        brew, _ = _with_cards_that_fit(
            lambda fitting: adviser.brew(start, fitting, theme), start, limits, history
        )
        self.brew_notes = brew.notes
        cards = {self._catalog.require(name): copies for name, copies in brew.cards.items()}
        return replace(start, cards=cards)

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
        return plain_list(file) if len(text) > _LONGEST_EDITED_TEXT else text

    def _fill(self, answer: _DeckView) -> None:
        deck = answer.file.deck
        changes = Counter(self._brewed(deck, answer.limits, self.history).cards)
        changes.subtract(deck.cards)
        named = sorted((card.name, copies) for card, copies in changes.items() if copies)
        self.history.decisions.append(Decision("resize", changes=tuple(named)))

    def _read(self) -> DeckFile:
        commander = self._form.commander.strip()
        named = [commander] if commander else []
        file = parse_deck(self._form.text.encode(), "The list", self._catalog, named)
        if named and commander == self.history.named and not self.history.has_list_of(file.deck):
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
        self.history.named = self._form.commander.strip()
        deck, self.history.decisions = replay(file.deck, self.history.decisions, self._catalog)

        had = set() if self.history.is_brewed else set(self.history.listed)
        bought = {card: copies for card, copies in deck.cards.items() if card.name not in had}
        spent = deck_price(bought, limits.currency).total
        over_budget = 0.0
        if limits.budget is not None:
            over_budget = max(0, round(spent - limits.budget, 2))
            limits = replace(limits, budget=max(0, round(limits.budget - spent, 2)))
        limits = with_decisions(limits, deck, self.history.decisions, self._catalog)
        listed, file, combos = file.deck, replace(file, deck=deck), self._corpus.combo_index
        verdict = judge(file, self._catalog, limits.format, combos, limits.currency)
        text = edited_list(self._form.text, file, self._catalog)
        return _DeckView(file, listed, text, verdict, spent, over_budget, limits)

    def _advise(self, answer: _DeckView) -> None:
        deck = answer.file.deck
        if deck.size > MOST_ADVISED_CARDS:
            raise InputError(
                f"the list has {deck.size:,} cards, and advice is for {MOST_ADVISED_CARDS} at "
                "most. Take out what is not part of the deck."
            )
        if answer.file.commander_advice:
            return
        adviser, limits, theme = self._corpus.adviser, answer.limits, self._form.theme or None
        answer.advice, answer.unplanned = _with_cards_that_fit(
            lambda fitting: adviser.advise(deck, fitting, theme=theme), deck, limits, self.history
        )
        if theme:
            # A link may name a theme by any word for it, and the menu has only its name.
            self._form.theme = answer.advice.themes[0]
        # Adding a kept card that the deck lacks is left to the plan of swaps above.
        answer.mana = adviser.mana(deck, replace(limits, keep=limits.keep & {*deck.cards}))


def _with_cards_that_fit(
    ask: Callable[[Limits], _Answer], deck: Deck, limits: Limits, history: DecisionHistory
) -> tuple[_Answer, dict[str, str]]:
    """Ask for advice with as many of the planned cards as the limits allow, earliest first.

    Also return the reason for each card that is left out.
    """
    order = {decision.card: at for at, decision in enumerate(history.decisions)}
    held = limits.keep & {*deck.with_companion}
    planned, unplanned, left = [], {}, limits.budget
    for card in sorted(limits.keep - held, key=lambda card: order[card.name]):
        price = limits.price(card)
        if left is None:
            planned.append(card)
        elif price is None:
            unplanned[card.name] = "It has no price, so it cannot be bought within a budget."
        elif price > left:
            unplanned[card.name] = (
                f"It costs {limits.money(price)}, and the budget has {limits.money(left)} for it. "
                f"Raise the budget by {limits.money(price - left)}, or undo an earlier choice."
            )
        else:
            planned.append(card)
            left = round(left - price, 2)
    while True:
        try:
            return ask(replace(limits, keep=held.union(planned))), unplanned
        except DeckloreError as error:
            blamed = [card for card in planned if card.name in str(error)]
            if not blamed:
                raise
            planned.remove(blamed[-1])
            unplanned[blamed[-1].name] = _sentence(str(error), None)


def _sentence(message: str, upload: Upload | None) -> str:
    """Capitalise an error message, unless it starts with the name of the uploaded file."""
    is_file = upload and message.startswith(upload.name)
    return message if is_file else message[:1].upper() + message[1:]
