"""What is known of each source: its address, pace, terms and the credit that it is owed."""

import os
from dataclasses import dataclass

from decklore.settings import Settings, is_loopback

_LOOPBACK_PACE = 0.05


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    title: str
    link: str
    credit: str
    base_url: str
    pace: float
    """Seconds between requests. Settings and robots.txt can only lengthen it."""
    terms: str
    minutes: float = 8.0
    """The default budget, which leaves time for a build within ten minutes."""
    opt_in: bool = False
    key_variable: str | None = None

    def address(self, settings: Settings) -> str:
        return (settings.source(self.name).base_url or self.base_url).rstrip("/")

    def chosen_pace(self, settings: Settings) -> float:
        wanted = settings.source(self.name).pace
        if is_loopback(self.address(settings)):
            return wanted or _LOOPBACK_PACE
        return max(wanted or 0, self.pace)

    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else ""


SOURCES = {
    source.name: source
    for source in (
        Source(
            name="mtgjson",
            title="MTGJSON",
            link="https://mtgjson.com",
            credit="Cards, sets and preconstructed decks from MTGJSON",
            base_url="https://mtgjson.com/api/v5",
            pace=1,
            terms="MTGJSON publishes its files under the MIT licence.",
            minutes=3,
        ),
        Source(
            name="mtgtop8",
            title="MTGTop8",
            link="https://www.mtgtop8.com",
            credit="Tournament decks from MTGTop8",
            base_url="https://www.mtgtop8.com",
            pace=5,
            terms="MTGTop8 has no known terms, and its robots.txt allows slow crawling.",
        ),
        Source(
            name="edhtop16",
            title="EDHTop16",
            link="https://edhtop16.com",
            credit="Tournament decks from EDHTop16, which has them from TopDeck.gg",
            base_url="https://edhtop16.com",
            pace=3,
            terms="EDHTop16 offers its API for fair use; passing on its statistics needs leave.",
        ),
        Source(
            name="topdeck",
            title="TopDeck.gg",
            link="https://topdeck.gg",
            credit="Data provided by TopDeck.gg",
            base_url="https://topdeck.gg",
            pace=13,
            terms="TopDeck.gg's API is free for non-commercial use with a credit and a link.",
            key_variable="TOPDECK_API_KEY",
        ),
        Source(
            name="tappedout",
            title="TappedOut",
            link="https://tappedout.net",
            credit="Decks from TappedOut",
            base_url="https://tappedout.net",
            pace=20,
            terms=(
                "TappedOut's terms (https://tappedout.net/terms-of-use/) are reported to forbid "
                "robots and crawlers, so ask for its consent first; it may also answer with a "
                "challenge, which ends the crawl."
            ),
            opt_in=True,
        ),
        Source(
            name="archidekt",
            title="Archidekt",
            link="https://archidekt.com",
            credit="Decks from Archidekt",
            base_url="https://archidekt.com",
            pace=3,
            terms=(
                "Archidekt's terms are reported to allow personal, non-commercial use only and to "
                "forbid automated requests, while its staff welcome light reading of the API with "
                "a link back."
            ),
            opt_in=True,
        ),
    )
}


def why_off(name: str, settings: Settings) -> str | None:
    """Why a source is not crawled and how to change that, or None if it is on."""
    source, enabled = SOURCES[name], settings.source(name).enabled
    switch = f"put `enabled = true` under `[sources.{name}]` in decklore.toml in the data folder"
    if source.opt_in and not enabled and not is_loopback(source.address(settings)):
        return (
            f"Off until you opt in. It is one of only two ways to casual decks. {source.terms} "
            f"Read the terms; if you then want it, {switch}."
        )
    if enabled is False:
        return f"Switched off in the settings. To switch it on, {switch}."
    if source.key_variable and not source.key():
        return (
            f"Off until {source.key_variable} is in the environment; {source.link} gives out "
            f"keys. {source.terms}"
        )
    return None
