"""The data behind search: the answers of `card` and `commander`, for every name.

data/index.js lists the names. A name's position there tells which shard holds its answers.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from decklore.questions.cards import CardProfile, card_profiles
from decklore.questions.commanders import CommanderProfile, commander_profiles
from decklore.store.published import Database

_SHARD_SIZES = {"card": 128, "commander": 16}

_Profiles = Callable[[Database, str], Mapping[str, CardProfile | CommanderProfile]]


def write_lookups(database: Database, data: Path) -> None:
    cards = database.frame(
        """
        select name as card, identity, mana_cost, type_line, rules_text, oracle_id
        from cards order by name
        """
    )
    commanders = database.frame(
        "select commander, mode(identity order by identity) as identity "
        "from decks group by commander order by commander"
    )
    data.mkdir()
    index = {
        "card": _write_shards(database, data, "card", cards.to_dicts(), card_profiles),
        "commander": _write_shards(
            database, data, "commander", commanders.to_dicts(), commander_profiles
        ),
    }
    _write_script(data / "index.js", index)


def _write_shards(
    database: Database, data: Path, kind: str, entries: list[dict[str, Any]], answer: _Profiles
) -> dict[str, Any]:
    """Write each entry with its `profiles`, one for each format that plays it. Return the index."""
    profiles: defaultdict[str, list[msgspec.Raw]] = defaultdict(list)
    decks: Counter[str] = Counter()
    for format in filter(database.deck_counts.get, database.deck_counts):
        for name, profile in answer(database, format).items():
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
