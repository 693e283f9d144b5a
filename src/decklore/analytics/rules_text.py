"""Rules text made comparable between cards."""

import polars as pl

_SELF = (
    r"\bthis (creature|artifact|enchantment|land|spell|card|permanent|aura|equipment|vehicle"
    r"|saga|class|case|siege|spacecraft|planeswalker)\b"
)


def plain_text(cards: pl.DataFrame) -> pl.Series:
    """Each card's rules in lower case, without reminders, and with `~` where it names itself."""
    texts = [
        _without_name(text, name, "Legendary" in type_line)
        for name, type_line, text in cards.select("name", "type_line", "rules_text").iter_rows()
    ]
    return (
        pl.Series("text", texts, dtype=pl.String)
        .str.replace_all(r" ?\([^()]*\)", "")
        .str.to_lowercase()
        .str.replace_all(_SELF, "~")
    )


def _without_name(text: str, name: str, is_legend: bool) -> str:
    for face in name.split(" // "):
        text = text.replace(face, "~")
        if is_legend:
            text = text.replace(face.partition(",")[0], "~")
    return text
