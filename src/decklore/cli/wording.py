"""Numbers and lists as the answers about cards and decks put them."""

from collections.abc import Sequence

from decklore.cli.output import console
from decklore.cli.terminal import on_terminal


def say(text: str, style: str | None = None) -> None:
    if style and on_terminal():
        console(stderr=False).print(text, style=style, soft_wrap=True)
    else:
        print(text)


def listed(names: Sequence[str], joint: str = "and") -> str:
    """With semicolons, since card names have commas."""
    return f" {joint} ".join(filter(None, ["; ".join(names[:-1]), names[-1]]))


def points(difference: float) -> str:
    return f"{difference:+.1%}"


def marked(name: str, is_banned: bool) -> str:
    return f"{name} (banned)" if is_banned else name
