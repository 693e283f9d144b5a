"""Finds one of Scryfall's tags by a name that a player typed."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from decklore.errors import InputError

FEWEST_TAGS = 4
"""With fewer, a card's tags are mostly about its name or set, and not what it does."""


def find_tag(name: str, tags: Iterable[tuple[str, Sequence[str]]]) -> str:
    """Return the tag with this name or alias. `tags` pairs each tag with its aliases.

    Case, spaces for hyphens and a plural make no difference.
    """
    tags = sorted(tags)
    if not tags:
        raise InputError(
            "there are no tags yet. They come from Scryfall: run `decklore crawl scryfall`, and "
            "then `decklore build`."
        )
    by_name = {_slug(alias): tag for tag, aliases in tags for alias in aliases}
    by_name |= {_slug(tag): tag for tag, _ in tags}
    slug = _slug(name)
    for spelling in (slug, slug.removesuffix("s"), slug.removesuffix("es")):
        if spelling in by_name:
            return by_name[spelling]
    containing = sorted((known for known in by_name if slug and slug in known), key=len)
    close = dict.fromkeys([*get_close_matches(slug, by_name), *containing[:3]])
    hint = f"Did you mean {' or '.join(close)}?" if close else "The table `tags` lists them all."
    raise InputError(f"no tag is named {name!r}. {hint}")


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))
