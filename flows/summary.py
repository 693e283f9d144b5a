"""Formats the outcome of each step of a refresh, for the terminal and for Prefect's artifact."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple


class Step(NamedTuple):
    name: str
    outcome: Literal["ok", "off", "failed"]
    message: str


def as_text(steps: Sequence[Step]) -> str:
    shown = [step for step in steps if step.outcome != "off"]
    width = max(len(step.name) for step in shown)
    return "\n".join(f"{step.name:{width}}  {step.outcome:6}  {step.message}" for step in shown)


def as_markdown(steps: Sequence[Step]) -> str:
    rows = [f"| {step.name} | {step.outcome} | {_literal(step.message)} |" for step in steps]
    return "\n".join(["| Step | Outcome | Message |", "| --- | --- | --- |", *rows])


def _literal(text: str) -> str:
    """Escape Markdown in a message, which may quote paths and what sites sent."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
