"""The spellings that lead to each card."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from decklore.cards.card import Card

_NOT_A_LETTER = re.compile(r"[^\w]+|[ʼʻ]")
_BLANK = re.compile(r"_+")
_ENTITY = re.compile(r"&(?:amp;){0,2}(#?\w{1,10};)")


def unescaped(name: str) -> str:
    """Decode the HTML entities in a name such as `Urza&#39;s Saga`, even if escaped repeatedly."""
    if "&" not in name:
        return name
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), name)


def name_key(name: str) -> str:
    """Strip a name of what sources disagree on: case, accents, spacing and punctuation."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name.replace("™", "")).casefold().replace("æ", "ae")
    return _BLANK.sub("_", _NOT_A_LETTER.sub("", name.lower()))


def has_words(name: str, key: str) -> bool:
    """Return whether some consecutive words of a name have this key. `Urza's` is two words."""
    words = [name_key(word) for word in re.split(r"[\s'’/-]+", name)]
    return any(key in accumulate(words[start:]) for start in range(len(words)))


def index_names(cards: Sequence[Card]) -> dict[str, int]:
    """Map name keys to card ids.

    A full name beats a front face, which beats any other face; then a playable card beats a joke
    card. A key that is still tied leads nowhere. A card that does not get the key of its full name
    is entered under that name, exactly as spelled.
    """
    claims: dict[str, list[tuple[tuple[int, bool], int]]] = defaultdict(list)
    for card in cards:
        unplayable = card.commander_legality == card.duel_legality == "not_legal"
        for rank, spelling in _spellings(card):
            claims[name_key(spelling)].append(((rank, unplayable), card.card_id))

    index = {}
    for key, claimants in claims.items():
        best = min(claimants)[0]
        winners = {card_id for rank, card_id in claimants if rank == best}
        if key and len(winners) == 1:
            index[key] = winners.pop()
    return index | {
        card.name: card.card_id for card in cards if index.get(name_key(card.name)) != card.card_id
    }


def _spellings(card: Card) -> Iterator[tuple[int, str]]:
    yield 0, card.name
    if " // " in card.name:
        for position, face in enumerate(card.name.split(" // ")):
            yield 1 + min(position, 1), face


def with_aliases(index: Mapping[str, int], aliases: Mapping[str, int]) -> dict[str, int]:
    """Add aliases to an index. None can take the place of a real name."""
    keyed = {name_key(alias): card_id for alias, card_id in aliases.items()}
    keyed.pop("", None)
    return keyed | dict(index)


def is_name_of(card: Card, key: str) -> bool:
    """Return whether this is the key of the card's own name, or of one of its faces."""
    return any(name_key(spelling) == key for _, spelling in _spellings(card))


def unambiguous(names: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Map name keys to card ids, leaving out a key that several cards share."""
    claims = defaultdict(set)
    for name, card_id in names:
        claims[name_key(name)].add(card_id)
    return {key: ids.pop() for key, ids in claims.items() if key and len(ids) == 1}
