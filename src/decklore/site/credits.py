"""Whom pages and pictures credit for their data."""

from collections.abc import Iterable, Sequence

from decklore.decks.sites import site_of
from decklore.sources import CREDITED, Source
from decklore.words import counted


def credited(deck_sources: Iterable[str], downloads: Iterable[str]) -> list[Source]:
    """The sites behind these decks and downloads, and MTGJSON, which every card comes from."""
    sites = {*map(site_of, deck_sources), *map(CREDITED.get, ("mtgjson", *downloads))}
    return [site for site in CREDITED.values() if site in sites]


def evidence_words(decks: int, edhrec_decks: int, deck_sources: Sequence[str] = ()) -> str:
    """What a graph rests on, such as "358 stored decks and EDHREC's counts of 9,000 decks"."""
    stored = counted(decks, "stored deck" if edhrec_decks else "deck")
    if deck_sources:
        stored += f" (from {', '.join(deck_sources)})"
    if not edhrec_decks:
        return stored
    counts = f"EDHREC's counts of {counted(edhrec_decks, 'deck')}"
    return f"{stored} and {counts}" if decks else counts
