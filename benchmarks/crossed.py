"""Make any number of decks that are as varied as real ones, by crossing real decks.

Each new deck is a real one with a third of its spells swapped for those of a mate: mostly a deck
of the same commander, otherwise any deck within its colours. The real decks are in `../shared`.
With `invented`, which a benchmark must be asked for, generated decks are crossed instead.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from decklore.colours import MASKS
from decklore.demo.world import World
from decklore.importing import import_paths
from decklore.measures.matrix import SHARD_DECKS, identity_masks
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

SHARED = Path(__file__).resolve().parents[2] / "shared"
FORMAT_SHARES = {"commander": 0.8, "cedh": 0.1, "duel": 0.1}
SAME_COMMANDER = 0.7


@dataclass(frozen=True)
class Parents:
    cards: pl.DataFrame
    decks: pl.DataFrame
    leads: csr_array
    singles: csr_array
    basics: csr_array


def announce_data(invented: bool) -> None:
    """Say which decks are crossed, or stop if the real ones are wanted and missing."""
    if invented:
        print("Data: invented cards and decks. The figures do not compare with the docs'.")
    elif real_decks():
        print(f"Data: the real cards and decks in {SHARED}, and crosses of those decks.")
    else:
        sys.exit(f"There are no real decks in {SHARED}. Pass --invented to use generated ones.")


def real_decks() -> list[Path]:
    return sorted(SHARED.glob("decks/*.jsonl.gz"))


def card_files(scratch: Path, invented: bool) -> list[Path]:
    if invented:
        return list(World(tail=24_000).write_card_files(scratch))
    return sorted([*SHARED.glob("cards/*.json.xz"), *SHARED.glob("cards/*.tsv")])


def load_parents(scratch: Path, invented: bool) -> Parents:
    folder = DataFolder(scratch / "parents")
    if not folder.raw.exists():
        import_paths(folder, card_files(scratch, invented))
        if invented:
            RawStore(folder).add(World(50_000, tail=24_000, tournaments=0.2).decks())
        else:
            import_paths(folder, real_decks())
    accepted = accept_decks(folder)
    matrix, is_basic = accepted.matrix, accepted.cards["is_basic"].to_numpy()
    others = matrix.plays - matrix.leads
    singles, basics = (_only(others, kept[others.indices]) for kept in (~is_basic, is_basic))
    return Parents(accepted.cards, matrix.decks, matrix.leads, singles, basics)


def cross(
    parents: Parents, count: int, chosen: pl.Expr | bool = True, seed: int = 0
) -> Iterator[tuple[np.ndarray, csr_array]]:
    """Yield shards of new decks: the row of each one's parent, and its nonbasic cards."""
    rng, decks = np.random.default_rng(seed), parents.decks
    share = pl.col("format").replace_strict(FORMAT_SHARES) / pl.len().over("format")
    pool = decks.filter(chosen).select("deck_id", chance=share / share.sum())
    kin = decks.group_by("format", "commander").agg("deck_id", kin="deck_id").explode("deck_id")
    kin = kin.sort("deck_id")["kin"].to_arrow()
    masks, formats = identity_masks(decks["identity"]), decks["format"].to_numpy()
    within = {
        (format, mask): np.flatnonzero((formats == format) & (masks & ~np.uint8(mask) == 0))
        for format in FORMAT_SHARES
        for mask in MASKS.values()
    }
    starts, members = kin.offsets.to_numpy(), kin.values.to_numpy()
    for start in range(0, count, SHARD_DECKS):
        size = min(SHARD_DECKS, count - start)
        rows = rng.choice(pool["deck_id"].to_numpy(), size, p=pool["chance"].to_numpy())
        mates = members[rng.integers(starts[rows], starts[rows + 1])]
        is_stranger = (np.diff(starts)[rows] == 1) | (rng.random(size) > SAME_COMMANDER)
        for child, pick in zip(np.flatnonzero(is_stranger), rng.random(size), strict=False):
            others = within[formats[rows[child]], masks[rows[child]]]
            mates[child] = others[int(pick * len(others))]
        own = parents.singles[rows]
        offered = parents.singles[mates] > own + parents.leads[rows]
        swaps = np.minimum(np.diff(own.indptr) // 3, np.diff(offered.indptr) // 2)
        kept, taken = ~_drawn(own, swaps, rng), _drawn(offered, swaps, rng)
        yield rows, _only(own, kept) + _only(offered, taken)


def _drawn(matrix: csr_array, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw `counts` entries from each row at random, and return a flag for every entry."""
    sizes = np.diff(matrix.indptr)
    keys = rng.random((len(sizes), sizes.max() + 1))
    is_entry = np.arange(keys.shape[1]) < sizes[:, None]
    keys = np.where(is_entry, keys, 2)
    bars = np.sort(keys)[np.arange(len(sizes)), counts]
    return (keys < bars[:, None])[is_entry]


def _only(matrix: csr_array, kept: np.ndarray) -> csr_array:
    starts = np.r_[0, kept.cumsum(dtype=np.int32)].astype(np.int32)[matrix.indptr]
    return csr_array((np.ones(starts[-1], np.uint8), matrix.indices[kept], starts), matrix.shape)


def write_corpus(path: Path, parents: Parents, count: int, seed: int = 0) -> None:
    """Write crossed decks as JSON lines. Another seed gives other decks, with other ids."""
    names = [msgspec.json.encode(name).decode() for name in parents.cards["name"]]
    fields = pa.array([f"{name}:1" for name in names])
    heads, tails = [], []
    for row, deck in enumerate(parents.decks.iter_rows(named=True)):
        commanders, basics, singles = (
            part.indices[part.indptr[row] : part.indptr[row + 1]]
            for part in (parents.leads, parents.basics, parents.singles)
        )
        leaders = ",".join(names[card] for card in commanders)
        day = msgspec.json.encode(deck["updated"]).decode()
        heads.append(f'"format":"{deck["format"]}","date":{day},"commanders":[{leaders}]')
        lands = {names[card]: 1 for card in basics}
        if missing := 100 - len(commanders) - len(singles) - len(basics):
            filler = next(iter(lands), '"Wastes"')
            lands[filler] = lands.get(filler, 0) + missing
        tails.append(",".join(f"{name}:{copies}" for name, copies in lands.items()))
    ends, written = pl.DataFrame({"head": heads, "tail": tails}), 0
    with path.open("wb") as corpus:
        for rows, singles in cross(parents, count, seed=seed):
            lists = pa.ListArray.from_arrays(singles.indptr, fields.take(singles.indices))
            cards = pl.concat_str(
                pl.Series(pc.binary_join(lists, ",")).replace("", None),
                pl.col("tail").replace("", None),
                separator=",",
                ignore_nulls=True,
            )
            number = (pl.int_range(pl.len()) + written).cast(pl.String).str.zfill(8)
            line = pl.concat_str(
                pl.lit(f'{{"source":"crossed","id":"{seed}-'),
                number,
                pl.lit('",'),
                "head",
                pl.lit(',"cards":{'),
                cards,
                pl.lit("}}"),
            )
            ends[rows].select(line).write_csv(corpus, include_header=False, quote_style="never")
            written += len(rows)
