"""Formats a refresh's steps and what it changed, for the terminal and for Prefect's artifacts."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from decklore.corpus.questions.changes import Changes

_CHANGE_COLUMNS = ("change", "name", "where", "before", "after")


class RefreshStep(NamedTuple):
    name: str
    outcome: Literal["ok", "off", "failed"]
    message: str


def as_text(steps: Sequence[RefreshStep]) -> str:
    shown = [step for step in steps if step.outcome != "off"]
    width = max(len(step.name) for step in shown)
    return "\n".join(f"{step.name:{width}}  {step.outcome:6}  {step.message}" for step in shown)


def as_markdown(steps: Sequence[RefreshStep]) -> str:
    rows = [
        f"| {step.name} | {step.outcome} | {_escape_markdown(step.message)} |" for step in steps
    ]
    return "\n".join(["| Step | Outcome | Message |", "| --- | --- | --- |", *rows])


def changes_table(changes: Changes) -> list[dict[str, object]]:
    """Return what `decklore changes` shows as the rows of one table, without what is the same."""
    rows: list[tuple[object, ...]] = [
        *(("decks", one.source, "", one.before, one.after) for one in changes.sources),
        *(("rejected", r.reason, r.source, r.before, r.after) for r in changes.rejections),
        *(("unknown name", one.name, "", 0, one.decks) for one in changes.new_unknown_names),
        *(("legality", one.card, one.format, one.before, one.after) for one in changes.legalities),
        *(("price", one.card, one.currency, one.before, one.after) for one in changes.prices),
    ]
    for kind, moves in (("commander", changes.commanders), ("card", changes.cards)):
        rows += [
            (f"{kind}'s share", one.name, one.format, f"{one.before:.2%}", f"{one.after:.2%}")
            for one in moves
        ]
    table = [dict(zip(_CHANGE_COLUMNS, row, strict=True)) for row in rows]
    return [row for row in table if row["before"] != row["after"]]


def _escape_markdown(text: str) -> str:
    """Escape Markdown in a message, which may quote paths and what sites sent."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
