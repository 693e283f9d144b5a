"""The data behind search: the answers of `card` and `commander`, for every name.

index.js lists the names. A name's position there tells which shard holds its answers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from decklore.corpus.overview import Pages

_SHARD_SIZES = {"card": 128, "commander": 16}


def data_folder(pages: Pages) -> str:
    """Named after the build, so that no page ever loads the data of another one."""
    return f"data/{pages.built_at:%Y%m%dT%H%M%S%f}"


def write_lookups(pages: Pages, site: Path) -> None:
    data = site / data_folder(pages)
    cards = {card["card"]: card for card in pages.all_cards()}
    commanders = [
        {"commander": label, "identity": identity, "cards": [cards[name] for name in names]}
        for label, identity, names in pages.all_commanders()
    ]
    formats = [format for format, decks in pages.deck_counts.items() if decks]
    of_cards = map(pages.card_profiles, formats)
    of_commanders = map(pages.commander_profiles, formats)
    data.mkdir(parents=True)
    index = {
        "card": _write_shards(data, "card", list(cards.values()), of_cards),
        "commander": _write_shards(data, "commander", commanders, of_commanders),
    }
    _write_script(data / "index.js", index)


def _write_shards(
    data: Path, kind: str, entries: list[dict[str, Any]], by_format: Iterable[Mapping[str, Any]]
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
