"""Turns the raw store into the accepted decks: screens each batch, then drops the duplicates.

Users know a deck by its `source` and `source_id`. The stages know it by two numbers:

- `deck_id` is its row in the accepted decks, and its key in the published tables. It changes
  whenever a deck is added, so no cached step is given it.
- `list_id` says where its cards are in the `PackedDeckFile`.
"""

from dataclasses import dataclass

import polars as pl
import pyarrow as pa
from msgspec.structs import replace

from decklore.cards.catalog import Catalog
from decklore.cards.frame import card_frame
from decklore.decks.record import PRECON_SOURCE
from decklore.errors import InputError
from decklore.measures.keys import is_repeated, key_order
from decklore.measures.matrix import SHARD_DECKS, DeckMatrix, Flags
from decklore.measures.metagame.event_reports import RESULT_COLUMNS
from decklore.measures.metagame.events import Events, find_events
from decklore.measures.precons import closest_precons
from decklore.pipeline.accept.card_rules import CardRules
from decklore.pipeline.accept.correct_dates import correct_values
from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks
from decklore.pipeline.accept.screen import RESULT_SCHEMA, screen
from decklore.pipeline.step_cache import StepRunner
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.memory import release_memory
from decklore.store.raw.batches import DamagedBatchError, no_decks
from decklore.store.raw.decks import RawStore

ACCEPTED_SCHEMA = pl.Schema(
    {
        # sql/tables/decks.sql describes these.
        "deck_id": pl.Int32(),
        "source": pl.String(),
        "source_id": pl.String(),
        "format": pl.String(),
        "identity": pl.String(),
        "commander": pl.String(),
        "companion": pl.String(),
        "updated": pl.Date(),
        "as_of": pl.Date(),
        "url": pl.String(),
        **RESULT_SCHEMA,
        "has_quantities": pl.Boolean(),
        "has_banned_card": pl.Boolean(),
        "precon": pl.String(),
        "weight": pl.Float64(),
        # These are not published. `card_set` is a hash of the deck's set of cards.
        "list_id": pl.Int32(),
        "card_set": pl.UInt64(),
        # Of the deck and its duplicates, this describes the one that was stored first. `arrival`
        # is its rank in the order of storing.
        "first_copy": pl.Struct(
            {"list_id": pl.Int32, "updated": pl.Date, "as_of": pl.Date, "arrival": pl.UInt32}
        ),
    }
)
UNPUBLISHED_COLUMNS = ("list_id", "card_set", "first_copy")

_KEY = ["source", "source_id"]
_COPY_COLUMNS = ("digest", "origin", "entry", "serial", "updated", "stored_at")
_EVENT_COLUMNS = (*_KEY, "format", "updated", "url", "event_id", "rounds", *RESULT_COLUMNS)
_CHANGING = {"roles": pa.list_(pa.string()), "price_usd": pa.float64(), "price_eur": pa.float64()}
_NAMES_WITH_SUGGESTIONS = 2_000


@dataclass(frozen=True)
class Accepted:
    """The decks that a build publishes, the cards, and what was left out and why."""

    catalog: Catalog
    rules: Catalog
    """The catalog without prices and roles, which change often and decide no rule."""
    cards: pl.DataFrame
    """The rows of the table `cards`. Row i is the card with `card_id` i."""
    decks: pl.DataFrame
    """A row of `ACCEPTED_SCHEMA` for each deck, ordered by format and identity and so by id."""
    lists: PackedDeckFile
    """The cards of each deck."""
    copies: pl.DataFrame
    """A row for every stored deck, rejected or not, that says when and how it was stored."""
    rejections: pl.DataFrame
    unresolved_names: pl.DataFrame
    impossible_values: pl.DataFrame
    events: Events

    @property
    def matrix(self) -> DeckMatrix:
        """All the decks in memory at once. This is for benchmarks: a build works on shards."""
        return self.lists.shard(self.decks).matrix()

    def by_format(self) -> dict[str, DeckMatrix]:
        return self.matrix.by_format()


def split_by(decks: pl.DataFrame, *columns: str) -> dict[tuple[str, ...], pl.DataFrame]:
    """Split all the accepted decks by format, or by format and identity, without copying them."""
    sizes = decks.group_by(columns).agg(pl.min("deck_id"), pl.len()).sort("deck_id")
    return {tuple(key): decks.slice(first, size) for *key, first, size in sizes.rows()}


def by_commander(decks: pl.DataFrame) -> list[pl.DataFrame]:
    """Split decks into groups of about `SHARD_DECKS`, each of whole commanders in one format."""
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
    rules = catalog.with_cards(plain)
    cards = runner.once(card_frame, plain).with_columns(
        pl.Series(name, pa.array([getattr(card, name) for card in catalog.cards], kind))
        for name, kind in _CHANGING.items()
    )
    lists = PackedDeckFile(folder.root, len(plain))
    copies, stored, unknown = _screen_store(folder, rules, lists, runner)
    release_memory()
    corrected = correct_values(stored, lists, cards, runner)
    stored, cards = corrected.stored, cards.with_columns(released=corrected.released)
    impossible_values = corrected.impossible_values
    del corrected

    stored = _numbered(stored)
    # Rejected decks are part of an event's field too.
    played = stored.select(*_EVENT_COLUMNS, "deck_id", "commander")
    [events] = runner.map(find_events, [played], is_played=pl.col("source") != PRECON_SOURCE)
    left_out = stored.select(*_KEY, "commander", "deck_id", "reason", "detail").filter(
        ~stored["is_kept"]
    )
    # Even a column of nulls takes 16 bytes a deck, so each goes as soon as it has been used.
    stored = stored.drop("event_id", "rounds", *RESULT_COLUMNS, "reason", "detail")
    del played
    closeness = _precon_closeness(stored, lists, cards["is_basic"].to_numpy(), runner)
    decks = _kept(stored, closeness, events)
    return Accepted(
        catalog=catalog,
        rules=rules,
        cards=cards,
        decks=decks,
        lists=lists,
        copies=copies,
        rejections=_rejections(left_out, decks),
        unresolved_names=runner.once(_with_suggestions, unknown, catalog=rules),
        impossible_values=impossible_values,
        events=events,
    )


def _screen_store(
    folder: DataFolder, rules: Catalog, lists: PackedDeckFile, runner: StepRunner
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Screen the raw store, and add the cards of the decks that pass to `lists`.

    Three frames are returned. The first says how each stored deck came. The second has its
    `source`, `source_id`, row index `row`, `stored_on`, `arrival` and the columns of
    `SCREENED_SCHEMA`. The third has each unknown `name` with its number of `decks`.
    """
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
    release_memory()
    runs = current["batch"].rle().struct.unnest().rows() or [(0, None)]
    contents = (paths[name].read_bytes() if name else no_decks() for _, name in runs)
    screened = runner.cached(screen, contents, card_rules=CardRules.of(rules, runner))
    parts, unknown, start = [], [], 0
    for (count, _), batch in zip(runs, screened, strict=True):
        rows, first_id = current["row"].slice(start, count), lists.append(batch.lists).start
        parts.append(batch.decks[rows].with_columns(pl.col("list_id") + first_id))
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
        came.hstack(_joined(parts)),
        names.sort("decks", "name", descending=[True, False]),
    )


def _joined(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate frames into contiguous columns, emptying them so that none is held twice."""
    columns = ([part.drop_in_place(name) for part in parts] for name in parts[0].columns)
    return pl.DataFrame([pl.concat(pieces, rechunk=True) for pieces in columns])


def _numbered(stored: pl.DataFrame) -> pl.DataFrame:
    """Add `deck_id`, which duplicates share and a rejected deck lacks, and `is_kept`.

    Of several duplicates, the one with the earliest date is kept.
    """
    same = ("format", "commander", "card_set")
    repeated = (
        stored.select("row", "updated", *_KEY, *same)
        .filter(is_repeated(stored["card_set"]))
        .sort("updated", *_KEY, nulls_last=True)
        .select("row", kept_row=pl.col("row").first().over(same))
    )
    passed_rows = stored.select(pl.when(pl.col("list_id").is_not_null()).then("row")).to_series()
    kept_rows = passed_rows.scatter(repeated["row"], repeated["kept_row"])
    is_kept = stored["row"].eq_missing(kept_rows)

    order = pl.Series(key_order(stored, "format", "identity"))
    rows = order.filter(is_kept.gather(order))
    ids = pl.Series(dtype=pl.Int32).extend_constant(None, stored.height)
    ids = ids.scatter(rows, pl.int_range(len(rows), dtype=pl.Int32, eager=True))
    return stored.with_columns(deck_id=ids.gather(kept_rows), is_kept=is_kept)


def _precon_closeness(
    stored: pl.DataFrame, lists: PackedDeckFile, is_basic: Flags, runner: StepRunner
) -> pl.DataFrame:
    """Return the columns `precon` and `weight`, with row i for the deck with `list_id` i."""
    # A precon may have lost its place to a player's earlier or unchanged copy of it.
    precons = stored.filter(pl.col("deck_id").is_not_null(), source=PRECON_SOURCE).sort("source_id")
    precons = precons.unique("deck_id", keep="first", maintain_order=True)
    known, names = lists.take(precons["list_id"]), precons["source_id"]
    found = runner.cached(_closest_precons, lists, precons=known, names=names, is_basic=is_basic)
    return pl.concat(found)


def _closest_precons(
    lists: PackedDecks, precons: PackedDecks, names: pl.Series, is_basic: Flags
) -> pl.DataFrame:
    return closest_precons(lists.plays(), precons.plays(), names, is_basic)


def _kept(stored: pl.DataFrame, closeness: pl.DataFrame, events: Events) -> pl.DataFrame:
    """Return a row of `ACCEPTED_SCHEMA` for each deck that is kept."""
    passed = stored.select("row", "is_kept", "deck_id", "arrival").drop_nulls()
    rows = passed.filter("is_kept").sort("deck_id")["row"]
    firsts = passed.group_by("deck_id").agg(pl.col("row").min_by("arrival")).sort("deck_id")
    first_copy = stored.select("list_id", "updated", "as_of", "arrival")[firsts["row"]]
    columns = [name for name in ACCEPTED_SCHEMA if name in stored]
    kept = stored.select(columns)[rows]
    results = _best_results(kept.select("deck_id", *_KEY), events)
    return kept.with_columns(
        *results, *closeness[kept["list_id"]], first_copy=first_copy.to_struct()
    ).match_to_schema(ACCEPTED_SCHEMA)


def _best_results(kept: pl.DataFrame, events: Events) -> pl.DataFrame:
    """Return the event and result of each list's best placed entry, the earliest of equals.

    A list that is no entry has what its own source reports, if anything.
    """
    columns = ("deck_id", *RESULT_COLUMNS)
    entries = events.entries.sort("standing", "played", *_KEY, nulls_last=True).select(columns)
    own = kept.join(events.reported, on=_KEY).select(columns)
    best = pl.concat([entries, own], how="vertical_relaxed").unique("deck_id", keep="first")
    return kept.join(best, on="deck_id", how="left", maintain_order="left").select(RESULT_COLUMNS)


def _rejections(left_out: pl.DataFrame, decks: pl.DataFrame) -> pl.DataFrame:
    duplicates = left_out.drop_nulls("deck_id")
    kept = decks.select(kept_source="source", kept_id="source_id")[duplicates["deck_id"]]
    duplicates = duplicates.hstack(kept).select(
        *_KEY,
        reason=pl.lit("duplicate"),
        detail=pl.format("The same {} deck as {} {}.", "commander", "kept_source", "kept_id"),
    )
    broken = left_out.select(*_KEY, "reason", "detail").drop_nulls("reason")
    return pl.concat([broken, duplicates]).sort(_KEY)


def _with_suggestions(names: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    # A suggestion takes milliseconds, which a corpus in another language would multiply.
    suggestions = [catalog.suggest(name) for name in names["name"].head(_NAMES_WITH_SUGGESTIONS)]
    padding = [None] * (names.height - len(suggestions))
    return names.with_columns(suggestion=pl.Series([*suggestions, *padding], dtype=pl.String))
