"""Whom the site credits for its data."""

import re

from decklore.decks.record import PRECON_SOURCE
from decklore.sources import SOURCES, Source


def site_of(source: str) -> Source | None:
    """The known site that a source's decks came from. An imported corpus may name one."""
    words = ["mtgjson"] if source == PRECON_SOURCE else re.split(r"[\W_]", source.lower())
    return next((SOURCES[word] for word in words if word in SOURCES), None)
