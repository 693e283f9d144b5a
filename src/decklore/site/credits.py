"""Whom pages and pictures credit for their data."""

import re
from collections.abc import Iterable

from decklore.decks.record import PRECON_SOURCE
from decklore.sources import CREDITED, Source


def site_of(source: str) -> Source | None:
    """The known site that a source's data came from. An imported corpus may name one."""
    words = ["mtgjson"] if source == PRECON_SOURCE else re.split(r"[\W_]", source.lower())
    return next((CREDITED[word] for word in words if word in CREDITED), None)


def credited(sources: Iterable[str]) -> list[Source]:
    """The sites behind these sources, and MTGJSON, which every card comes from."""
    sites = {site_of(source) for source in ("mtgjson", *sources)}
    return [site for site in CREDITED.values() if site in sites]
