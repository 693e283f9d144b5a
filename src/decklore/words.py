"""Names and numbers as commands, pictures and the report spell them."""

FORMAT_NAMES = {"commander": "Commander", "cedh": "cEDH", "duel": "Duel Commander"}


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
