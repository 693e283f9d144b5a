"""Numbers and lists as the answers about cards and decks put them."""

from decklore.cli.output import console
from decklore.cli.terminal import on_terminal
from decklore.decks.price import Currency, money
from decklore.sources import SOURCES


def say(text: str, style: str | None = None) -> None:
    if style and on_terminal():
        console(stderr=False).print(text, style=style, soft_wrap=True)
    else:
        print(text)


def credit(*sources: str) -> str:
    return " ".join(f"{SOURCES[name].credit} ({SOURCES[name].link})." for name in sources)


def price_cell(price: float | None, currency: Currency) -> str | None:
    return money(price, currency) if price else None


def points(difference: float) -> str:
    return f"{difference:+.1%}"


def marked(name: str, is_banned: bool) -> str:
    return f"{name} (banned)" if is_banned else name
