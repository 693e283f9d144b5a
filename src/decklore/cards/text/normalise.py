"""Rules text made comparable between cards."""

import polars as pl


def ascii_pattern(pattern: str) -> str:
    """The same for English text, and many times faster than with Unicode's idea of a word."""
    return pattern.replace(r"\w", "[a-z0-9]").replace(r"\b", r"(?-u:\b)")


_SELF = ascii_pattern(
    r"this (creature|artifact|enchantment|land|spell|card|permanent|aura|equipment|vehicle"
    r"|saga|class|case|siege|spacecraft|planeswalker)\b"
)
REMINDER = r" ?\([^()]*\)"
_MANA_OF_LAND_TYPES = r"(?m)^\((\{t\}: add [^()]*)\)"


def plain_text(cards: pl.DataFrame) -> pl.Series:
    """Each card's rules in lower case, without reminders, and with `~` where it names itself."""
    return nameless_text(cards).str.replace_all(REMINDER, "")


def nameless_text(cards: pl.DataFrame) -> pl.Series:
    """`plain_text` with the reminders."""
    texts = [
        _without_name(text, name, "Legendary" in type_line)
        for name, type_line, text in cards.select("name", "type_line", "rules_text").iter_rows()
    ]
    return (
        pl.Series("text", texts, pl.String)
        .str.to_lowercase()
        .str.replace_all(_SELF, "~")
        .str.replace_all(_MANA_OF_LAND_TYPES, "$1")
    )


def _without_name(text: str, name: str, is_legend: bool) -> str:
    for face in name.split(" // "):
        text = text.replace(face, "~")
        if is_legend:
            text = text.replace(face.partition(",")[0], "~")
    return text
