"""The data behind search: the answers of `card` and `commander`, for every name.

data/index.js lists the names. A name's position there tells which shard holds its answers.
"""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from decklore.corpus.cards import CardProfile, card_profiles
from decklore.corpus.commanders import CommanderProfile, commander_profiles
from decklore.store.database import Database

_SHARD_SIZES = {"card": 128, "commander": 16}

_CARDS = """
    select name as card, identity, mana_cost, type_line, rules_text, oracle_id
    from cards order by name
"""
_COMMANDERS = """
    select commander, mode(identity order by identity), list(distinct card order by card)
    from decks join deck_cards using (deck_id)
    where is_commander group by commander order by commander
"""

_Profiles = Mapping[str, CardProfile | CommanderProfile]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A million small records hold no cycles, and searching them for some takes seconds."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def write_lookups(database: Database, data: Path) -> None:
    cards = {card["card"]: card for card in database.frame(_CARDS).to_dicts()}
    commanders = [
        {"commander": label, "identity": identity, "cards": [cards[name] for name in names]}
        for label, identity, names in database.rows(_COMMANDERS)
    ]
    formats = [format for format, decks in database.deck_counts.items() if decks]
    # Even an unplayed card has substitutes. Those of one format are enough for it.
    default = database.choose_format(None)
    of_cards = (card_profiles(database, each, unplayed=each == default) for each in formats)
    of_commanders = (commander_profiles(database, each) for each in formats)
    data.mkdir()
    index = {
        "card": _write_shards(data, "card", list(cards.values()), of_cards),
        "commander": _write_shards(data, "commander", commanders, of_commanders),
    }
    _write_script(data / "index.js", index)


def _write_shards(
    data: Path, kind: str, entries: list[dict[str, Any]], by_format: Iterable[_Profiles]
) -> dict[str, Any]:
    """Write each entry with its `profiles`, at most one a format, and return their index."""
    profiles: defaultdict[str, list[msgspec.Raw]] = defaultdict(list)
    decks: Counter[str] = Counter()
    for of_format in by_format:
        for name, profile in of_format.items():
            profiles[name].append(msgspec.Raw(msgspec.json.encode(profile)))
            decks[name] += profile.decks
    size = _SHARD_SIZES[kind]
    for shard, start in enumerate(range(0, len(entries), size)):
        _write_script(
            data / f"{kind}-{shard}.js",
            [
                entry | {"profiles": profiles[entry[kind]]}
                for entry in entries[start : start + size]
            ],
        )
    listed = [(entry[kind], entry["identity"], decks[entry[kind]]) for entry in entries]
    return {"shard_size": size, "entries": listed}


def _write_script(path: Path, value: object) -> None:
    path.write_bytes(b"deliver(%b)\n" % msgspec.json.encode(value))
