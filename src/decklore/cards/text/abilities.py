"""Splits rules text into abilities, and each ability into its trigger, its cost and its effect."""

import polars as pl

from decklore.cards.text.normalise import plain_text
from decklore.cards.text.patterns import ENTERS_TAPPED, OVERLOAD, any_of, polars_pattern

_TERMS = (
    r"^[a-z -]*[a-z]—|^[a-z -]+ [0-9]*—?\{[^:.]*$",
    r"^(as an additional cost|enchant |cast ~ only|spend only|partner|choose a background)",
    r"^[^:]*(rather than pay (~|its)|cast ~ without paying|~ costs [^.]*(less|more))",
    r"^~ (can't be countered|can be your commander|doesn't untap|can't block\.)",
    rf"^[^:]*{ENTERS_TAPPED}[^:]*$",
)
"""These lines say how a card is paid for or limited, and not what it is played for."""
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
    """Return a row of `card_id, text, trigger, cost, effect, repeats` for each useful ability.

    `text` is the whole ability. `trigger` and `cost` are empty where it has none, and `effect` is
    the rest without its drawbacks. `repeats` is false for an ability that happens only once.
    """
    text = pl.col("text")
    lines = (
        cards.select("card_id", "types", text=plain_text(cards))
        .with_columns(overloads=text.str.contains(OVERLOAD))
        .with_columns(text.str.replace_all("\n•", " ", literal=True).str.split("\n"))
        .explode("text")
        # One mana in and two out is one mana.
        .with_columns(text.str.replace(_LABEL, "").str.replace(_FILTER, "{t}: add $1 or $2."))
        .filter(~text.str.contains(polars_pattern(any_of(*_TERMS))), ~text.is_in(["", "//"]))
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
        trigger=text.str.extract(polars_pattern(_TRIGGER)).fill_null(""),
        cost=text.str.extract(_COST).fill_null(""),
        effect=text.str.replace(polars_pattern(f"{_TRIGGER}|{_COST}"), "").str.replace_all(
            polars_pattern(any_of(*_DRAWBACKS)), ""
        ),
    ).select("card_id", "text", "trigger", "cost", "effect", repeats=~is_spell & ~happens_once)
