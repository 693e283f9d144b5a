"""The deck-building rules applied to a whole batch of raw decks at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.cards.card import DECK_SIZE
from decklore.colours import IDENTITIES, MASKS
from decklore.decks import rules
from decklore.decks.commanders import (
    commander_label,
    commander_mask,
    commander_problem,
    spare_colours,
)
from decklore.decks.rulebreakers import waivers
from decklore.measures.matrix import Flags, Ints
from decklore.measures.metagame.event_reports import RESULT_COLUMNS
from decklore.pipeline.accept.card_rules import CardRules, Zone, resolve_zone
from decklore.pipeline.accept.packed_decks import NO_COMPANION, UNKNOWN_QUANTITY, PackedDecks
from decklore.store.raw.batches import DECK_SCHEMA, parse_decks
from decklore.store.raw.copies import FEWEST_NAMES

_CARRIED = ("format", "updated", "url", "event_id", "rounds", *RESULT_COLUMNS)

RESULT_SCHEMA = {**dict.fromkeys(RESULT_COLUMNS, pl.Int32()), "event": pl.String()}
SCREENED_SCHEMA = pl.Schema(
    {
        "format": pl.String(),
        "identity": pl.String(),
        # Null if a name in the command zone is unknown.
        "commander": pl.String(),
        "companion": pl.String(),
        "updated": pl.Date(),
        "url": pl.String(),
        "event_id": pl.String(),
        "rounds": pl.Schema(DECK_SCHEMA)["rounds"],
        **RESULT_SCHEMA,
        "has_quantities": pl.Boolean(),
        "has_banned_card": pl.Boolean(),
        # Only a rejected deck has these two, which become its row of `rejections`.
        "reason": pl.String(),
        "detail": pl.String(),
        # Only a deck that passed has the rest. `list_id` is its place in `Screened.lists`.
        "list_id": pl.Int32(),
        # A hash of its set of cards, which is the same for duplicates.
        "card_set": pl.UInt64(),
        # The release date of its newest card.
        "newest_card": pl.Date(),
    }
)


@dataclass(frozen=True)
class Screened:
    decks: pl.DataFrame
    """A row for each deck of the batch, in its order, with the columns of `SCREENED_SCHEMA`."""
    lists: PackedDecks
    """The cards of the decks that passed, ordered by format, identity and commander."""
    unknown: pl.DataFrame
    """Each `name` that matches no card, with the `row` of the deck that has it."""


def screen(content: bytes, card_rules: CardRules) -> Screened:
    """Judge every deck in a batch's file.

    Removed and superseded decks are judged too, so that the cached result stays valid when the
    choice of decks changes.
    """
    batch = _Screening(parse_decks(content), card_rules)
    # A deck is rejected for the first rule that it breaks.
    batch.reject_unknown_names()
    batch.reject_commanders()
    batch.set_companions_apart()
    batch.reject_sizes()
    batch.judge_unusual_decks()
    batch.reject_colours()
    batch.reject_copies()
    return batch.result()


class _Screening:
    """A batch of decks, held as arrays while the rules are applied to it.

    Python loops only over distinct names, command zones and rejections.
    """

    def __init__(self, table: pa.Table, card_rules: CardRules) -> None:
        self.rules, self.cards = card_rules, card_rules.catalog.cards
        self.decks = pl.DataFrame(table.select([*_CARRIED, "commanders", "companion"]))
        self.verdicts: dict[int, tuple[str, str]] = {}
        self._read_zones()
        self._read_cards(table["cards"].combine_chunks(), table["quantities"].combine_chunks())
        self.masks = self._by_zone(lambda zone: commander_mask(zone.commanders), np.uint8)
        self.has_waiver = self._by_zone(lambda zone: bool(waivers(zone.commanders)), np.bool_)

    def _read_zones(self) -> None:
        groups = self.decks.with_row_index().group_by("commanders", "companion").agg("index")
        self.zones: list[Zone] = []
        self.zone_of = np.zeros(self.decks.height, dtype=np.int64)
        for names, companion, rows in groups.iter_rows():
            self.zone_of[rows] = len(self.zones)
            self.zones.append(resolve_zone(names, companion, self.rules.catalog))
        leaders = [sorted(card.card_id for card in zone.commanders) for zone in self.zones]
        starts = np.cumsum([0, *map(len, leaders)], dtype=np.int32)
        card_ids = np.array([card_id for ids in leaders for card_id in ids], dtype=np.int32)
        self.leads = csr_array(
            (np.ones(len(card_ids), dtype=np.uint8), card_ids, starts),
            shape=(len(leaders), len(self.cards)),
        )[self.zone_of]

    def _read_cards(self, lists: pa.ListArray, quantity_lists: pa.ListArray) -> None:
        entries, quantities = lists.flatten(), quantity_lists.flatten()
        names = entries.dictionary.to_pylist()
        name_ids = np.array(list(map(self.rules.card_id, names)), dtype=np.int32)
        spellings = entries.indices.to_numpy()
        card_ids = name_ids[spellings]
        rows = np.repeat(np.arange(len(lists), dtype=np.int32), lists.value_lengths())

        unknown = card_ids < 0
        self.unknown = pl.DataFrame(
            {"row": rows[unknown], "name": pl.Series(names, dtype=pl.String)[spellings[unknown]]}
        )
        self.counted = np.ones(len(lists), dtype=np.bool_)
        self.counted[rows[np.asarray(quantities.is_null())]] = False

        kept = ~unknown & ~self.rules.outside[card_ids]
        copies = quantities.fill_null(1).to_numpy().astype(np.int32)
        listed = csr_array((copies[kept], (rows[kept], card_ids[kept])), shape=self.leads.shape)
        # Some sources repeat the commander in the list, which is no second copy.
        repeated = (listed.multiply(self.leads) > 0).multiply(self.rules.limits == 1)
        self.copies = csr_array(listed + (self.leads.astype(np.int32) - repeated))
        self.copies.sum_duplicates()
        self.rows = _entry_rows(self.copies)
        self.copies.data[~self.counted[self.rows]] = 1

    def _by_zone(self, value: Callable[[Zone], object], dtype: type) -> NDArray[Any]:
        return np.array([value(zone) for zone in self.zones], dtype=dtype)[self.zone_of]

    def _sum_by_deck(self, values: NDArray[Any]) -> Ints:
        return np.bincount(self.rows, values, self.decks.height).astype(np.int64)

    def _undecided(self, decks: Flags) -> list[int]:
        return [row for row in np.flatnonzero(decks).tolist() if row not in self.verdicts]

    def _plain_deck(self, row: int) -> rules.Deck:
        zone, entries = self.zones[self.zone_of[row]], slice(*self.copies.indptr[row : row + 2])
        cards = (self.cards[card_id] for card_id in self.copies.indices[entries])
        quantities = dict(zip(cards, self.copies.data[entries].tolist(), strict=True))
        return rules.Deck(zone.commanders, quantities, zone.companion)

    def _reject(self, rows: Iterable[int], reason: str, detail: Callable[[int], str]) -> None:
        for row in map(int, rows):
            if row not in self.verdicts:
                self.verdicts[row] = reason, detail(row)

    def _reject_entries(self, wrong: Flags, reason: str, detail: Callable[[int], str]) -> None:
        """Reject each deck for the first of its wrong entries in `copies`."""
        entries = np.flatnonzero(wrong)
        rows, first = np.unique(self.rows[entries], return_index=True)
        entry_of = dict(zip(rows.tolist(), entries[first].tolist(), strict=True))
        self._reject(rows, reason, lambda row: detail(entry_of[row]))

    def reject_unknown_names(self) -> None:
        in_zones = pl.DataFrame(
            {"name": [zone.unknown_names for zone in self.zones]}, {"name": pl.List(pl.String)}
        )[self.zone_of].with_row_index("row")
        in_zones = in_zones.cast({"row": pl.Int32}).explode("name").drop_nulls()
        self.unknown = pl.concat([in_zones, self.unknown]).unique(maintain_order=True)
        names = dict(self.unknown.group_by("row").agg("name").iter_rows())
        self._reject(names, "unknown_card", lambda row: _unknown_detail(names[row]))

    def reject_commanders(self) -> None:
        problems = self._by_zone(lambda zone: commander_problem(zone.commanders) or "", object)
        self._reject(np.flatnonzero(problems), "commander", lambda row: str(problems[row]))

    def set_companions_apart(self) -> None:
        one_over = self.copies.sum(axis=1) == DECK_SIZE + 1
        for row in self._undecided(one_over & (self.copies @ self.rules.companions > 0)):
            if companion := rules.listed_companion(self._plain_deck(row)):
                self.zones.append(replace(self.zones[self.zone_of[row]], companion=companion))
                self.zone_of[row] = len(self.zones) - 1
                self.copies[row, companion.card_id] = 0
        self.copies.eliminate_zeros()
        self.rows = _entry_rows(self.copies)

    def reject_sizes(self) -> None:
        card_ids = self.copies.indices
        sizes = self.copies.sum(axis=1)
        wrong = sizes != DECK_SIZE
        for row in np.flatnonzero(wrong & self.has_waiver):
            wrong[row] = not rules.size_waiver(sizes[row], self.zones[self.zone_of[row]].commanders)
        self._reject(
            np.flatnonzero(wrong & (self.counted | (sizes > DECK_SIZE))),
            "size",
            lambda row: rules.size_detail(sizes[row]),
        )
        if self.counted.all():
            return
        room = self._sum_by_deck(self.rules.limits[card_ids])
        fragment = (sizes < FEWEST_NAMES) & (
            self._sum_by_deck(self.rules.any_number[card_ids]) == 0
        )
        self._reject(
            np.flatnonzero(~self.counted & (fragment | (wrong & (room < DECK_SIZE)))),
            "size",
            lambda row: (
                f"The list has {sizes[row]} names and no quantities: "
                + ("too few to be a whole deck." if fragment[row] else "none can fill the rest.")
            ),
        )

    def judge_unusual_decks(self) -> None:
        """Judge one at a time the few decks with a companion, a chosen colour or a Rulebreaker."""
        unusual = self._by_zone(
            lambda zone: bool(zone.companion or spare_colours(zone.commanders)), np.bool_
        )
        for row in self._undecided(unusual | self.has_waiver):
            deck = self._plain_deck(row)
            self.masks[row] = MASKS[deck.identity]
            for problem in rules.find_problems(deck, self.decks["format"][row]):
                if problem.reason not in ("size", "banned") and not problem.excused:
                    self.verdicts.setdefault(row, (problem.reason, problem.detail))

    def reject_colours(self) -> None:
        card_ids = self.copies.indices
        forbidden = np.where(self.has_waiver, 0, ~self.masks)
        self._reject_entries(
            self.rules.masks[card_ids] & forbidden[self.rows] != 0,
            "colour",
            lambda entry: rules.colour_detail(
                self.cards[card_ids[entry]], IDENTITIES[self.masks[self.rows[entry]]]
            ),
        )

    def reject_copies(self) -> None:
        card_ids, copies = self.copies.indices, self.copies.data
        self._reject_entries(
            copies > self.rules.limits[card_ids],
            "singleton",
            lambda entry: rules.singleton_detail(self.cards[card_ids[entry]], copies[entry]),
        )

    def _banned_decks(self) -> Flags:
        duel = (self.decks["format"] == "duel").to_numpy()
        in_commander, in_duel = (self.copies @ banned > 0 for banned in self.rules.banned)
        zone_in_commander, zone_in_duel = (
            self._by_zone(partial(_has_ban, format=game), np.bool_)
            for game in ("commander", "duel")
        )
        banned: Flags = np.where(duel, in_duel | zone_in_duel, in_commander | zone_in_commander)
        return banned

    def result(self) -> Screened:
        labels = [
            commander_label(zone.commanders) if zone.commanders and not zone.unknown_names else None
            for zone in self.zones
        ]
        names = [zone.companion.name if zone.companion else None for zone in self.zones]
        verdicts = pl.DataFrame(
            [(row, *verdict) for row, verdict in self.verdicts.items()],
            schema={"row": pl.UInt32, "reason": pl.String, "detail": pl.String},
            orient="row",
        )
        decks = (
            self.decks.drop("commanders")
            .with_row_index("row")
            .with_columns(
                identity=pl.Series(IDENTITIES)[self.masks],
                commander=pl.Series(labels, dtype=pl.String)[self.zone_of],
                companion=pl.Series(names, dtype=pl.String)[self.zone_of],
                has_quantities=self.counted,
                has_banned_card=self._banned_decks(),
            )
            .join(verdicts, on="row", how="left", maintain_order="left")
        )
        passed = decks.filter(pl.col("reason").is_null())
        rows = passed.sort("format", "identity", "commander", "row")["row"].to_numpy()

        self.copies.data[~self.counted[self.rows]] = UNKNOWN_QUANTITY
        # That a commander is there once is known even so.
        known = self.leads.multiply(~self.counted[:, None]).astype(np.int32) * (
            1 - UNKNOWN_QUANTITY
        )
        quantities = (self.copies + known.tocsr())[rows]
        companions = self._by_zone(
            lambda zone: zone.companion.card_id if zone.companion else NO_COMPANION, np.int64
        )
        card_ids, starts = quantities.indices, quantities.indptr[:-1]
        # A sum of random numbers, one per card, tells sets of cards apart whatever their order.
        tokens = np.random.default_rng(0).bit_generator.random_raw(len(self.cards))
        newest = pl.Series(np.maximum.reduceat(self.rules.released[card_ids], starts))
        facts = pl.DataFrame({"row": rows}).with_columns(
            list_id=pl.int_range(pl.len(), dtype=pl.Int32),
            card_set=np.add.reduceat(tokens[card_ids], starts),
            newest_card=newest.replace(0, None).cast(pl.Date),
        )
        decks = decks.join(facts, on="row", how="left", maintain_order="left")
        return Screened(
            decks.drop("row").match_to_schema(SCREENED_SCHEMA),
            PackedDecks.of(quantities, self.leads[rows], companions[rows]),
            self.unknown,
        )


def _entry_rows(matrix: csr_array) -> NDArray[np.int32]:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _unknown_detail(names: list[str]) -> str:
    others = f", nor {len(names) - 3} more" if len(names) > 3 else ""
    return f"No card is named {' or '.join(f'“{name}”' for name in names[:3])}{others}."


def _has_ban(zone: Zone, format: str) -> bool:
    zone_alone = rules.Deck(zone.commanders, dict.fromkeys(zone.commanders, 1), zone.companion)
    return any(rules.find_bans(zone_alone, format))
