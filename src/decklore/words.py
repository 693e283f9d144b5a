"""Formats names, counts and percentages for the commands, the charts and the report."""

from collections.abc import Sequence

FORMAT_NAMES = {"commander": "Commander", "cedh": "cEDH", "duel": "Duel Commander"}


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def deck_word(format: str) -> str:
    """Name a stored deck. In a tournament format it is a list, which may have many entries."""
    return "deck" if format == "commander" else "list"


def listed(names: Sequence[str], joint: str = "and") -> str:
    """Join names as in "a, b and c". Semicolons separate them if a name contains a comma."""
    comma = "; " if any("," in name for name in names) else ", "
    return f" {joint} ".join(filter(None, [comma.join(names[:-1]), *names[-1:]]))


def front_name(card: str) -> str:
    """Return the name of a card's first face."""
    return card.partition(" // ")[0]


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
