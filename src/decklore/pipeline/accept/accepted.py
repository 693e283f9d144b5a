"""From the raw store to the accepted decks: screen each batch, then drop the duplicates."""

from dataclasses import dataclass

import polars as pl
import pyarrow as pa
from msgspec.structs import replace

from decklore.cards.catalog import Catalog
from decklore.cards.frame import card_frame
from decklore.decks.record import PRECON_SOURCE
from decklore.errors import InputError
from decklore.measures.matrix import SHARD_DECKS, DeckMatrix, Flags
from decklore.measures.metagame.event_reports import RESULT_COLUMNS
from decklore.measures.metagame.events import Events, find_events
from decklore.measures.precons import closest_precons
from decklore.pipeline.accept.card_rules import CardRules
from decklore.pipeline.accept.correct_dates import correct_values
from decklore.pipeline.accept.packed_decks import ListFile, Lists, Shard
from decklore.pipeline.accept.screen import screen
from decklore.pipeline.step_cache import StepRunner
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw.batches import DamagedBatchError, no_decks
from decklore.store.raw.decks import RawStore

DECK_COLUMNS = (
    "deck_id", "source", "source_id", "format", "identity", "commander", "companion", "updated",
    "as_of", "url", *RESULT_COLUMNS, "has_quantities", "has_banned_card", "precon", "weight",
)  # fmt: skip

_KEY = ["source", "source_id"]
_COPY_COLUMNS = ("digest", "origin", "entry", "serial", "updated", "stored_at")
_EVENT_COLUMNS = (*_KEY, "format", "updated", "url", "event_id", *RESULT_COLUMNS)
_CHANGING = {"roles": pa.list_(pa.string()), "price_usd": pa.float64(), "price_eur": pa.float64()}
_NAMES_WITH_SUGGESTIONS = 2_000


@dataclass(frozen=True)
class Accepted:
    catalog: Catalog
    rules: Catalog
    """The catalog without prices and roles, which change often and decide no rule."""
    cards: pl.DataFrame
    decks: pl.DataFrame
    """Row i is `deck_id` i. The decks of a format, and of a partition, are consecutive.

    Besides `DECK_COLUMNS` it has `list_id` and `card_set`, and in `first_copy` the `arrival`, dates
    and `list_id` of whichever of the deck and its duplicates was stored first.
    """
    lists: ListFile
    copies: pl.DataFrame
    """For every stored deck, its `source` and how it came."""
    rejections: pl.DataFrame
    unresolved_names: pl.DataFrame
    impossible_values: pl.DataFrame
    events: Events

    def runs(self, *columns: str) -> dict[tuple[str, ...], pl.DataFrame]:
        """The decks of each format, or of each format and identity."""
        sizes = self.decks.group_by(columns).agg(pl.min("deck_id"), pl.len()).sort("deck_id")
        return {tuple(key): self.decks.slice(first, size) for *key, first, size in sizes.rows()}

    def shard(self, decks: pl.DataFrame, *columns: str) -> Shard:
        """Some rows of `decks`, with these columns or else all."""
        return Shard(decks.select(columns or pl.all()), self.lists.take(decks["list_id"]))

    @property
    def matrix(self) -> DeckMatrix:
        """All the decks in memory at once, which a build never has."""
        return self.shard(self.decks).matrix()

    def by_format(self) -> dict[str, DeckMatrix]:
        return self.matrix.by_format()


def by_commander(decks: pl.DataFrame) -> list[pl.DataFrame]:
    """Shards in which each commander's decks of a format are consecutive, and none is split."""
    key = ["format", "commander"]
    sizes = decks.with_row_index("row").group_by(key).agg("row", pl.len(), pl.min("identity"))
    # In the order of the lists on disk, and with few identities in a shard.
    sizes = sizes.sort("format", "identity", "commander")
    shards = []
    for _, commanders in sizes.group_by("format", maintain_order=True):
        number = (commanders["len"].cum_sum() - 1) // SHARD_DECKS
        for shard in commanders.with_columns(number=number).partition_by("number"):
            shards.append(decks[shard["row"].explode()])
    return shards


def accept_decks(folder: DataFolder, runner: StepRunner | None = None) -> Accepted:
    runner = runner or StepRunner()
    catalog = load_catalog(folder)
    plain = [replace(card, roles=(), price_usd=None, price_eur=None) for card in catalog.cards]
    rules = replace(catalog, cards=plain)
    cards = runner.once(card_frame, plain).with_columns(
        pl.Series(name, pa.array([getattr(card, name) for card in catalog.cards], kind))
        for name, kind in _CHANGING.items()
    )
    lists = ListFile(folder.root, len(plain))
    copies, stored, unknown = _screen_store(folder, rules, lists, runner)
    corrected = correct_values(stored, lists, cards, runner)
    stored, cards = corrected.stored, cards.with_columns(released=corrected.released)
    impossible_values = corrected.impossible_values
    del corrected

    stored = _numbered(stored.with_columns(original=_originals(stored)))
    # Rejected decks are part of an event's field too.
    played = stored.select(*_EVENT_COLUMNS, "deck_id", "commander")
    [events] = runner.map(find_events, [played.filter(pl.col("source") != PRECON_SOURCE)])
    closeness = _precon_closeness(stored, lists, cards["is_basic"].to_numpy(), runner)
    return Accepted(
        catalog=catalog,
        rules=rules,
        cards=cards,
        decks=_kept(stored, closeness, events.reported),
        lists=lists,
        copies=copies,
        rejections=_rejections(stored),
        unresolved_names=runner.once(_with_suggestions, unknown, catalog=rules),
        impossible_values=impossible_values,
        events=events,
    )


def _screen_store(
    folder: DataFolder, rules: Catalog, lists: ListFile, runner: StepRunner
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """For the decks that count: how they came, their verdicts, and their unknown names."""
    store = RawStore(folder)
    for path, lost in store.damage().items():
        if lost != 0:
            raise DamagedBatchError(path, lost)
    current = store.current(*_COPY_COLUMNS, "arrival")
    # Taking out the last deck must take it out of the published tables too.
    if current.is_empty() and not folder.database.exists():
        raise InputError(
            f"{folder.root} has no decks yet. Run `decklore refresh` to fetch some, or "
            "`decklore import` on files that you have."
        )
    paths = {path.name: path for path in store.batches()}
    del store
    runs = current["batch"].rle().struct.unnest().rows() or [(0, None)]
    contents = (paths[name].read_bytes() if name else no_decks() for _, name in runs)
    screened = runner.cached(screen, contents, card_rules=CardRules.of(rules))
    parts, unknown, start = [], [], 0
    for (count, _), batch in zip(runs, screened, strict=True):
        rows, first_id = current["row"].slice(start, count), lists.append(batch.lists).start
        parts.append(batch.decks[rows].with_columns(list_id=pl.col("position") + first_id))
        names = batch.unknown.filter(pl.col("row").is_in(rows.cast(pl.Int32).implode()))
        unknown.append(names.group_by("name").len("decks"))
        start += count
    came = current.select(
        *_KEY,
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        stored_on=pl.col("stored_at").dt.date(),
        arrival="arrival",
    )
    names = pl.concat(unknown).group_by("name").agg(pl.col("decks").sum())
    return (
        current.select("source", *_COPY_COLUMNS),
        came.hstack(pl.concat(parts).drop("position").rechunk()),
        names.sort("decks", "name", descending=[True, False]),
    )


def _originals(stored: pl.DataFrame) -> pl.Series:
    """For each deck that passed, the `row` that stands for it and its duplicates."""
    same = ("format", "commander", "card_set")
    repeated = (
        stored.select("row", "updated", *_KEY, *same)
        .filter(pl.col("card_set").is_not_null() & pl.col("card_set").is_duplicated())
        .sort("updated", *_KEY, nulls_last=True)
        .select("row", original=pl.col("row").first().over(same))
    )
    own = stored.select(pl.when(pl.col("list_id").is_not_null()).then("row")).to_series()
    return own.scatter(repeated["row"], repeated["original"])


def _numbered(stored: pl.DataFrame) -> pl.DataFrame:
    """Add the `deck_id` of each deck's list, which is null for a rejected deck."""
    order = ("format", "identity", *_KEY)
    kept = stored.select("row", "original", *order).filter(pl.col("row") == pl.col("original"))
    rows = kept.select(pl.col("row").sort_by(order)).to_series()
    ids = pl.Series(dtype=pl.Int32).extend_constant(None, stored.height)
    ids = ids.scatter(rows, pl.int_range(len(rows), dtype=pl.Int32, eager=True))
    return stored.with_columns(deck_id=ids.gather(stored["original"]))


def _precon_closeness(
    stored: pl.DataFrame, lists: ListFile, is_basic: Flags, runner: StepRunner
) -> pl.DataFrame:
    """`precon` and `weight`, by `list_id`."""
    # A precon may have lost its place to a player's earlier or unchanged copy of it.
    precons = stored.filter(pl.col("deck_id").is_not_null(), source=PRECON_SOURCE).sort("source_id")
    precons = precons.unique("deck_id", keep="first", maintain_order=True)
    known, names = lists.take(precons["list_id"]), precons["source_id"]
    found = runner.cached(_closest_precons, lists, precons=known, names=names, is_basic=is_basic)
    return pl.concat(found)


def _closest_precons(
    lists: Lists, precons: Lists, names: pl.Series, is_basic: Flags
) -> pl.DataFrame:
    return closest_precons(lists.plays(), precons.plays(), names, is_basic)


def _kept(stored: pl.DataFrame, closeness: pl.DataFrame, reported: pl.DataFrame) -> pl.DataFrame:
    originals = stored.select("row", "original", "deck_id", "arrival").drop_nulls()
    rows = originals.filter(pl.col("row") == pl.col("original")).sort("deck_id")["row"]
    firsts = originals.group_by("deck_id").agg(pl.col("row").min_by("arrival")).sort("deck_id")
    first_copy = stored.select("list_id", "updated", "as_of", "arrival")[firsts["row"]]
    columns = [name for name in DECK_COLUMNS if name in stored and name not in RESULT_COLUMNS]
    kept = stored.select(*columns, "list_id", "card_set")[rows]
    results = kept.select(_KEY).join(reported, on=_KEY, how="left", maintain_order="left")
    return kept.with_columns(
        *results.drop(_KEY), *closeness[kept["list_id"]], first_copy=first_copy.to_struct()
    )


def _rejections(stored: pl.DataFrame) -> pl.DataFrame:
    duplicates = stored.select(*_KEY, "commander", "row", "original").filter(
        pl.col("row") != pl.col("original")
    )
    kept = stored.select(kept_source="source", kept_id="source_id")[duplicates["original"]]
    duplicates = duplicates.hstack(kept).select(
        *_KEY,
        reason=pl.lit("duplicate"),
        detail=pl.format("The same {} deck as {} {}.", "commander", "kept_source", "kept_id"),
    )
    broken = stored.select(*_KEY, "reason", "detail").drop_nulls("reason")
    return pl.concat([broken, duplicates]).sort(_KEY)


def _with_suggestions(names: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    # A suggestion takes milliseconds, which a corpus in another language would multiply.
    suggestions = [catalog.suggest(name) for name in names["name"].head(_NAMES_WITH_SUGGESTIONS)]
    padding = [None] * (names.height - len(suggestions))
    return names.with_columns(suggestion=pl.Series([*suggestions, *padding], dtype=pl.String))
