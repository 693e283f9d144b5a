"""Tells which known site a deck's source is, and so whose terms and credit go with the deck."""

import re

from decklore.decks.record import PRECON_SOURCE
from decklore.sources import CREDITED, Source


def site_of(source: str) -> Source | None:
    """Return the known site that a source's decks came from. An imported corpus may name one.

    The publishers of downloads give no decks but precons, so their names in a file mean nothing.
    """
    if source == PRECON_SOURCE:
        return CREDITED["mtgjson"]
    named = (CREDITED.get(word) for word in re.split(r"[\W_]", source.lower()))
    return next((site for site in named if site and site.kind == "site"), None)
