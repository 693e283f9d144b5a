"""Gathers the data for the pages of cards and commanders: their profiles, combos and trends."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from decklore.cards.card import Card
from decklore.corpus.questions.cards import card_profiles
from decklore.corpus.questions.commanders import CommanderProfile, Slot, commander_profiles
from decklore.decks.files.writing import deck_text
from decklore.decks.price import deck_price
from decklore.decks.rules import Deck
from decklore.resources import query
from decklore.store.published.database import Database

Profiles = Iterator[tuple[str, dict[str, Any]]]
"""Pairs of a card's or commander's name and its profile in one format."""

_PICKS = 40
_PARTNERS = 20
_COMBOS = 8
_MONTHS = {"limit": 36, "least_part": 0.1}
_TRENDS = """
    from commander_trends where format = $format and ($commander is null or commander = $commander)
"""
_CARD_DECKS = """
    select card, sum(decks)::bigint
    from (select card, decks from card_shares union all select card, decks from edhrec_shares)
    group by card
"""


class PageCombo(Struct):
    """A combo as a page lists it, with the number of stored decks that hold it."""

    id: str
    cards: list[str]
    templates: list[str]
    prerequisites: str
    results: list[str]
    bracket: int | None
    decks: int


def listed_combos(
    database: Database, kind: str, limit: int, **asked: str | None
) -> dict[str, list[PageCombo]]:
    """Return the combos of each card, commander or format, those in the most decks first.

    `kind` is `card`, `commander` or `format`, and says which names the result is keyed by.
    """
    sql = query(f"{kind}_combos") + query("listed_combos")
    return database.grouped(PageCombo, sql, {"limit": limit, **asked})


def _samples(profile: CommanderProfile) -> dict[str, Any]:
    """Put into words what the profile and each of its rates rest on."""
    samples = {"decks": profile.sample}
    if results := profile.results:
        samples |= {
            "win_rate": results.win_rate_sample,
            "top_quarter_rate": results.top_quarter_sample,
        }
    return {"samples": {name: str(sample) for name, sample in samples.items() if sample}}


class ProfilePages:
    """Makes the profiles that the pages of cards and commanders show."""

    def __init__(
        self, database: Database, cards: Mapping[str, Card], formats: list[str], default_format: str
    ) -> None:
        self._database, self._cards = database, cards
        self._formats, self._default_format = formats, default_format

    def card_decks(self) -> dict[str, int]:
        """Count each card's decks in all formats and on EDHREC, to rank the matches of a search."""
        return dict(self._database.rows(_CARD_DECKS))

    def card_pages(self, card: str | None) -> Profiles:
        """Yield the profiles of `card`, or of every card if it is None.

        A card has a profile in the default format, and in every other format that plays it.
        """
        for format in self._formats:
            is_default = format == self._default_format
            profiles = card_profiles(
                self._database, format, card, partner_limit=_PARTNERS, unplayed=is_default
            )
            combos = listed_combos(self._database, "card", _COMBOS, format=format, name=card)
            # Each is let go as it is used, or two formats' profiles would be in memory at once.
            for name in list(profiles):
                profile = profiles.pop(name)
                if is_default or profile.decks:
                    # The format's sample is the same for every card, so the page itself has it.
                    yield name, asdict(profile) | {"combos": combos[name], "sample": None}

    def commander_pages(self, commander: str | None) -> Profiles:
        """Yield the profiles of `commander`, or of all if it is None, in each format with data."""
        database = self._database
        for format in self._formats:
            asked = {"format": format, "commander": commander}
            combos = listed_combos(database, "commander", _COMBOS, format=format, name=commander)
            months = database.grouped(lambda *row: row, query("commander_months"), asked | _MONTHS)
            trends = {row["commander"]: row for row in database.frame(_TRENDS, asked).to_dicts()}
            for name, profile in commander_profiles(database, format, commander, _PICKS).items():
                more = {"combos": combos[name], "months": months[name], "trend": trends.get(name)}
                yield (
                    name,
                    asdict(profile)
                    | more
                    | _samples(profile)
                    | self._as_deck(profile.average_deck),
                )

    def _as_deck(self, slots: list[Slot]) -> dict[str, Any]:
        deck = Deck(
            [self._cards[slot.card] for slot in slots if slot.type == "Commander"],
            {self._cards[slot.card]: slot.quantity for slot in slots},
        )
        return {"deck_text": deck_text(deck), "deck_price": deck_price(deck.cards)._asdict()}
