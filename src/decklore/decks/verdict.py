"""All that is wrong with a deck file, and the lowest bracket that it fits."""

from dataclasses import dataclass

from decklore.cards.catalog import Catalog
from decklore.decks.brackets import lowest_bracket
from decklore.decks.commanders import rulebreaker
from decklore.decks.files.reading import DeckFile, describe_unknown
from decklore.decks.rules import Problem, Reason, find_problems


@dataclass(frozen=True)
class Finding:
    reason: Reason
    message: str
    card: str | None
    """A card's full name or, for an unknown card, the name as written."""
    lines: list[int]
    suggestion: str | None = None


@dataclass(frozen=True)
class Verdict:
    problems: list[Finding]
    warnings: list[Finding]
    """Against the usual rules, but a Rulebreaker commander may allow it."""
    game_changers: list[str]
    lowest_bracket: int

    @property
    def valid(self) -> bool:
        return not self.problems


def judge(file: DeckFile, catalog: Catalog, format: str) -> Verdict:
    problems = [
        Finding("unknown_card", sentence, entry.name, [entry.line] if entry.line else [], meant)
        for entry, sentence, meant in describe_unknown(file.unknown, catalog)
    ]
    warnings = []
    lines = file.lines
    for problem in _rule_problems(file, format):
        name = problem.card.name if problem.card else None
        message, places = problem.detail, lines.get(problem.card, []) if problem.card else []
        if problem.reason == "commander" and problem.card in file.deck.commanders:
            places = [row.line for row in file.rows if row.zone == "commander" and row.line]
        elif problem.reason == "commander" and not problem.card:
            message = file.commander_advice or message
        if problem.excused and (commander := rulebreaker(file.deck.commanders)):
            message += f" {commander.name} may allow it: read its Rulebreaker ability."
            warnings.append(Finding(problem.reason, message, name, places))
        else:
            problems.append(Finding(problem.reason, message, name, places))
    problems.sort(key=lambda finding: (not finding.lines, finding.lines))
    game_changers = sorted(card.name for card in lines if card.is_game_changer)
    return Verdict(problems, warnings, game_changers, lowest_bracket(lines).bracket)


def _rule_problems(file: DeckFile, format: str) -> list[Problem]:
    """While a commander's name is unknown, its colours and its partner cannot be judged."""
    problems = find_problems(file.deck, format)
    if any(entry.zone == "commander" for entry in file.unknown):
        return [problem for problem in problems if problem.reason not in ("commander", "colour")]
    return problems
