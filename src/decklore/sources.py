"""The one list of sources: each one's address, pace, terms and the credit that it is owed.

The code of a source is the module of its name in `crawl/sites/` or `crawl/downloads/`.
"""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    kind: Literal["site", "download"] = "site"
    title: str
    link: str
    credit: str
    base_url: str
    second_host: str | None = None
    """A second host from which files may be downloaded, if the source's own index links to them."""
    pace: float
    """The minimum number of seconds between requests. Settings and robots.txt can only raise it."""
    terms: str
    licence: str | None = None
    minutes: float = 8.0
    """The default time limit for crawling a site. It leaves time for a build within ten minutes."""
    opt_in: bool = False
    needs_contact: bool = False
    """Whether the source's terms require the user's contact address in the User-Agent header."""
    key_variable: str | None = None

    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else ""


SOURCES = {
    source.name: source
    for source in (
        Source(
            name="mtgjson",
            kind="download",
            title="MTGJSON",
            link="https://mtgjson.com",
            credit="Cards, sets and preconstructed decks from MTGJSON",
            base_url="https://mtgjson.com/api/v5",
            pace=1,
            terms="MTGJSON publishes its files under the MIT licence.",
            licence="MIT",
        ),
        Source(
            name="spellbook",
            kind="download",
            title="Commander Spellbook",
            link="https://commanderspellbook.com",
            credit="Combos from Commander Spellbook",
            base_url="https://json.commanderspellbook.com",
            pace=1,
            terms="Commander Spellbook is reported to invite local use of its file, with credit.",
            licence="Local use, with credit",
        ),
        Source(
            name="scryfall",
            kind="download",
            title="Scryfall",
            link="https://scryfall.com",
            credit="Card tags from Scryfall, entered by the volunteers of Scryfall Tagger",
            base_url="https://api.scryfall.com",
            second_host="https://data.scryfall.io",
            pace=1,
            terms=(
                "Scryfall is reported to allow use with credit, but no paywall, no mere "
                "republishing and no training of models on its files."
            ),
            licence="With credit; no paywall, mere republishing or training",
        ),
        Source(
            name="edhrec",
            kind="download",
            title="EDHREC",
            link="https://edhrec.com",
            credit="Cards per commander in casual decks, from EDHREC",
            base_url="https://edhrec.com/data",
            pace=1,
            terms=(
                "EDHREC encourages community projects to use its counts (about 275 MB a week), and "
                "forbids commercial use. Its general terms are reported to forbid automated "
                "requests, and its data policy to allow them with your contact in the User-Agent."
            ),
            licence="Community use; no commercial use",
            opt_in=True,
            needs_contact=True,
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

RETIRED = {
    "edhtop16": Source(
        name="edhtop16",
        title="EDHTop16",
        link="https://edhtop16.com",
        credit="Tournament decks from EDHTop16, which has them from TopDeck.gg",
        base_url="https://edhtop16.com",
        pace=3,
        terms="EDHTop16's API no longer gives out decks; passing on its statistics needs leave.",
    )
}
"""Sources that can no longer be fetched. Their stored decks stay, and are owed their credit."""

CREDITED = SOURCES | RETIRED
