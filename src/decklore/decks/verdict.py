"""Assembles all that `check` says about a deck: its problems, combos, bracket and price."""

from msgspec import Struct

from decklore.cards.catalog import Catalog
from decklore.cards.text.power import POWER_KINDS, power_kinds
from decklore.decks.brackets import BracketReason, has_brackets, lowest_bracket
from decklore.decks.combos import Combo, ComboIndex, obstacle
from decklore.decks.files.reading import DeckFile, describe_unknown
from decklore.decks.price import Currency, deck_price
from decklore.decks.rules import Deck, Problem, Reason, find_problems
from decklore.decks.theme_share import ThemeShare

_NO_COMBOS = (
    "Combos were not looked for, so the lowest bracket may be higher. They come from Commander "
    "Spellbook: run `decklore crawl spellbook`."
)
_NO_PRICES = "No card here has a price. Prices come from MTGJSON: run `decklore crawl mtgjson`."


class Finding(Struct, frozen=True):
    reason: Reason
    message: str
    card: str | None
    """This is a card's full name or, for an unknown card, the name as written."""
    lines: list[int]
    suggestion: str | None = None


class DeckCombo(Struct, frozen=True):
    id: str
    cards: list[str]
    results: list[str]
    prerequisites: list[str]
    templates: list[str]
    bracket: int | None
    obstacle: str | None
    """This says why the deck cannot run the combo, or why that cannot be confirmed."""


class Verdict(Struct, frozen=True):
    """This is the result of checking a deck. Its fields are the keys of `check --json`."""

    commanders: list[str]
    size: int
    cards: dict[str, int]
    valid: bool
    problems: list[Finding]
    warnings: list[Finding]
    """These break the usual rules, but a Rulebreaker commander allows them."""
    notes: list[str]
    format: str
    companion: str | None
    identity: str | None
    candidates: list[str]
    game_changers: list[str]
    lowest_bracket: int | None
    bracket_reasons: list[BracketReason]
    power: dict[str, list[str]]
    """This names the deck's cards of each of `POWER_KINDS`, which set no bracket."""
    combos: list[DeckCombo]
    doubtful_combos: list[DeckCombo]
    """The deck has all the cards of these combos, but each has an `obstacle`."""
    price: float | None
    currency: Currency
    unpriced: list[str]
    not_judged: list[str]
    """These say what could not be judged because a download is missing, and how to get it."""
    themes: list[ThemeShare] = []
    """These come from a build, and are empty without one."""


def judge(
    file: DeckFile,
    catalog: Catalog,
    format: str | None = None,
    combos: ComboIndex | None = None,
    currency: Currency = "usd",
) -> Verdict:
    """Check a deck by the rules of `format`, or else of the file's format, or else of Commander."""
    deck, format = file.deck, format or file.format or "commander"
    problems, warnings = _findings(file, catalog, format)
    card_ids = [card.card_id for card in deck.with_companion]
    named = combos.among(card_ids, deck.commanders) if combos else []
    named.sort(key=lambda combo: -(combo.bracket or 0))
    listed = {combo: _listed(combo, deck, format) for combo in named}
    floor = lowest_bracket(deck.with_companion, [c for c in named if not listed[c].obstacle])
    price = deck_price({card: deck.cards.get(card, 1) for card in deck.with_companion}, currency)
    is_priced = bool(price.total) or not price.unpriced
    not_judged = [] if combos else [_NO_COMBOS]
    if not is_priced:
        not_judged.append(_NO_PRICES)
    return Verdict(
        commanders=[card.name for card in deck.commanders],
        size=deck.size,
        cards={card.name: quantity for card, quantity in deck.cards.items()},
        valid=not problems,
        problems=problems,
        warnings=warnings,
        notes=list(file.notes),
        format=format,
        companion=deck.companion.name if deck.companion else None,
        identity=deck.identity if deck.commanders else None,
        candidates=list(file.candidates),
        game_changers=sorted(card.name for card in deck.with_companion if card.is_game_changer),
        lowest_bracket=floor.bracket if has_brackets(format) else None,
        bracket_reasons=floor.reasons if has_brackets(format) else [],
        power={
            kind: sorted(card.name for card in deck.with_companion if kind in power_kinds(card))
            for kind in POWER_KINDS
        },
        combos=[combo for combo in listed.values() if not combo.obstacle],
        doubtful_combos=[combo for combo in listed.values() if combo.obstacle],
        price=price.total if is_priced else None,
        currency=currency,
        unpriced=price.unpriced,
        not_judged=not_judged,
    )


def _listed(combo: Combo, deck: Deck, format: str) -> DeckCombo:
    return DeckCombo(
        combo.id,
        sorted(card.name for card in deck.with_companion if card.card_id in combo.cards),
        list(combo.results),
        list(combo.prerequisites),
        [template.name or "Another card" for template in combo.templates],
        combo.bracket,
        obstacle(combo, deck, format),
    )


def _findings(file: DeckFile, catalog: Catalog, format: str) -> tuple[list[Finding], list[Finding]]:
    """Return the problems, in the order of their lines, and the warnings."""
    problems = [
        Finding("unknown_card", sentence, entry.name, [entry.line] if entry.line else [], meant)
        for entry, sentence, meant in describe_unknown(file.unknown, catalog)
    ]
    warnings: list[Finding] = []
    lines = file.lines
    for problem in _rule_problems(file, format):
        name = problem.card.name if problem.card else None
        message, places = problem.detail, lines.get(problem.card, []) if problem.card else []
        if problem.reason == "commander" and problem.card in file.deck.commanders:
            places = [row.line for row in file.rows if row.zone == "commander" and row.line]
        elif problem.reason == "commander" and not problem.card:
            message = file.commander_advice or message
        (warnings if problem.excused else problems).append(
            Finding(problem.reason, message, name, places)
        )
    return sorted(problems, key=lambda finding: (not finding.lines, finding.lines)), warnings


def _rule_problems(file: DeckFile, format: str) -> list[Problem]:
    """Return the broken rules, skipping colours and partners if a commander is unknown."""
    problems = find_problems(file.deck, format)
    if any(entry.zone == "commander" for entry in file.unknown):
        return [problem for problem in problems if problem.reason not in ("commander", "colour")]
    return problems
