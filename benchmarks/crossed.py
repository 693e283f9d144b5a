"""Any number of decks as varied as real ones: the real decks crossed with each other.

Each new deck is a real one with a third of its spells swapped for those of a mate: mostly a deck
of the same commander, otherwise any deck within its colours. Without `../shared`, the generated
world stands in for the real decks.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from decklore.colours import MASKS
from decklore.demo.world import World
from decklore.importing import import_paths
from decklore.pipeline.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore

SHARED = Path(__file__).resolve().parents[2] / "shared"
FORMAT_SHARES = {"commander": 0.8, "cedh": 0.1, "duel": 0.1}
SAME_COMMANDER = 0.7


@dataclass(frozen=True)
class Parent:
    format: str
    identity: str
    commanders: tuple[str, ...]
    singles: tuple[str, ...]
    basics: tuple[str, ...]
    date: str | None


def card_files(scratch: Path) -> list[Path]:
    if SHARED.is_dir():
        return sorted([*SHARED.glob("cards/*.json.xz"), *SHARED.glob("cards/*.tsv")])
    return list(World(tail=24_000).write_card_files(scratch))


def load_parents(scratch: Path) -> list[Parent]:
    folder = DataFolder(scratch / "parents")
    import_paths(folder, [*card_files(scratch), *sorted(SHARED.glob("decks/*.jsonl.gz"))])
    if not SHARED.is_dir():
        RawStore(folder).add(World(50_000, tail=24_000, tournaments=0.2).decks())
    accepted = accept_decks(folder)
    names = np.array(accepted.cards["name"].to_list(), dtype=object)
    is_basic, plays = accepted.cards["is_basic"].to_numpy(), accepted.matrix.plays
    others = plays - accepted.matrix.leads
    parents = []
    for row, deck in enumerate(accepted.matrix.decks.iter_rows(named=True)):
        ids = others.indices[others.indptr[row] : others.indptr[row + 1]]
        parents.append(
            Parent(
                deck["format"],
                deck["identity"],
                tuple(deck["commander"].split(" + ")),
                tuple(names[ids[~is_basic[ids]]]),
                tuple(names[ids[is_basic[ids]]]),
                deck["updated"] and deck["updated"].isoformat(),
            )
        )
    return parents


def cross(parents: list[Parent], count: int, colours: str = "") -> Iterator[dict]:
    """Decks as lines of a corpus, each with at least these colours."""
    rng = random.Random(0)
    by_format, by_commander, within = defaultdict(list), defaultdict(list), defaultdict(list)
    for parent in parents:
        if set(colours) <= set(parent.identity):
            by_format[parent.format].append(parent)
        by_commander[parent.format, parent.commanders].append(parent)
        for identity, mask in MASKS.items():
            if not MASKS[parent.identity] & ~mask:
                within[parent.format, identity].append(parent)

    formats = rng.choices(list(by_format), [FORMAT_SHARES[name] for name in by_format], k=count)
    for number, format in enumerate(formats):
        parent = rng.choice(by_format[format])
        kin = by_commander[format, parent.commanders]
        if len(kin) == 1 or rng.random() > SAME_COMMANDER:
            kin = within[format, parent.identity]
        yield {
            "source": "crossed",
            "id": f"{number:08}",
            "format": format,
            "date": parent.date,
            "commanders": parent.commanders,
            "cards": _child(parent, rng.choice(kin), rng),
        }


def _child(parent: Parent, mate: Parent, rng: random.Random) -> dict[str, int]:
    held = {*parent.singles, *parent.commanders}
    offered = [name for name in mate.singles if name not in held]
    singles = list(parent.singles)
    swaps = min(len(singles) // 3, len(offered) // 2)
    places = rng.sample(range(len(singles)), swaps)
    for place, name in zip(places, rng.sample(offered, swaps), strict=True):
        singles[place] = name
    cards = dict.fromkeys((*singles, *parent.basics), 1)
    if missing := 100 - len(cards) - len(parent.commanders):
        filler = parent.basics[0] if parent.basics else "Wastes"
        cards[filler] = cards.get(filler, 0) + missing
    return cards


def write_corpus(path: Path, parents: list[Parent], count: int) -> None:
    with path.open("wb") as corpus:
        corpus.writelines(msgspec.json.encode(deck) + b"\n" for deck in cross(parents, count))
