"""Empties the caches of what has been worked out from cards, when a new build has other cards."""

import sys

_PACKAGES = ("decklore.cards.", "decklore.decks.", "decklore.goldfish.", "decklore.advice.")


def clear_card_caches() -> None:
    """Clear every cached function of the packages that read cards.

    A card with a new price is another key, so without this the caches would grow with each night.
    """
    for name, module in list(sys.modules.items()):
        for value in list(vars(module).values()) if name.startswith(_PACKAGES) else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()
