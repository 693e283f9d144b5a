"""Formats the outcome of each step of a refresh, for the terminal and for Prefect's artifact."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple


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


def _escape_markdown(text: str) -> str:
    """Escape Markdown in a message, which may quote paths and what sites sent."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
