"""A card's rules cut into abilities, and each into when it happens and what it does."""

import polars as pl

from decklore.cards.text.normalise import ascii_pattern, plain_text

_TERMS = (
    r"^[a-z -]*[a-z]—|^[a-z -]+ [0-9]*—?\{[^:.]*$",
    r"^(as an additional cost|enchant |cast ~ only|spend only|partner|choose a background)",
    r"^[^:]*(rather than pay (~|its)|cast ~ without paying|~ costs [^.]*(less|more))",
    r"^~ (can't be countered|can be your commander|doesn't untap|can't block\.)",
    r"^[^:]*(~|it) enters tapped[^:]*$",
)
"""Lines that say how a card is paid for or held back, and not what it is played for."""
_DRAWBACKS = (
    r"~ deals [0-9]+ damage to you\.",
    r"(activate|this ability triggers|do this) only [^.]*\.",
    r"spend this mana only [^.]*\.",
    r"(it|they) can't be regenerated\.",
    r",? (and )?you lose [0-9x]+ life",
    r"(,? then)? shuffle\b",
    r" until end of turn",
    r"(its|\w+'s) controller (may (search|draw)|creates|gains|manifests|investigates)[^.]*\.",
)
_FILTER = r"^\{[^t]\}, \{t\}: add (\{.\})(\{.\})\."
_LABEL = r"^([a-z0-9' !-]+ — |[ivx, ]+ — |\+ \{[^—]*— )"
_TRIGGER = r"^((?:when|whenever|at the beginning|at end)\b[^,]*), "
_COST = r'^([^:".]*): '


def card_abilities(cards: pl.DataFrame) -> pl.DataFrame:
    """`card_id, trigger, cost, effect, repeats`: a row for each ability that does something.

    `trigger` and `cost` are empty where the ability has none.
    """
    text = pl.col("text")
    lines = (
        cards.select("card_id", "types", text=plain_text(cards))
        .with_columns(overloads=text.str.contains(r"(^|\n)overload "))
        .with_columns(text.str.replace_all("\n•", " ", literal=True).str.split("\n"))
        .explode("text")
        # One mana in and two out is one mana.
        .with_columns(text.str.replace(_LABEL, "").str.replace(_FILTER, "{t}: add $1 or $2."))
        .filter(~text.str.contains(ascii_pattern("|".join(_TERMS))), ~text.is_in(["", "//"]))
    )
    # A card with overload is played for the version that hits everything.
    lines = lines.with_columns(
        pl.when("overloads").then(text.str.replace_all("target ", "each ")).otherwise(text)
    )
    trigger, cost = pl.col("trigger"), pl.col("cost")
    is_spell = pl.col("types").list.contains("Instant") | pl.col("types").list.contains("Sorcery")
    happens_once = trigger.str.starts_with("when ") & ~trigger.str.contains("whenever")
    happens_once |= cost.str.contains("(sacrifice|discard|exile) ~")
    return lines.with_columns(
        trigger=text.str.extract(ascii_pattern(_TRIGGER)).fill_null(""),
        cost=text.str.extract(_COST).fill_null(""),
        effect=text.str.replace(ascii_pattern(f"{_TRIGGER}|{_COST}"), "").str.replace_all(
            ascii_pattern("|".join(_DRAWBACKS)), ""
        ),
    ).select("card_id", "trigger", "cost", "effect", repeats=~is_spell & ~happens_once)
