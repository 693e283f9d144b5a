"""Gathers the data for the pages of commanders, from the queries of `decklore commander`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import polars as pl
from msgspec.structs import asdict, astuple

from decklore.cards.card import Card
from decklore.corpus.questions.commanders import (
    LEAST_ELIGIBLE_DECKS,
    CommanderProfile,
    commander_norms,
    commander_summaries,
)
from decklore.corpus.site_data.card_pages import card_prices, card_texts
from decklore.corpus.site_data.combos import combos_version, listed_combos
from decklore.corpus.site_data.history import HistoryPages
from decklore.corpus.site_data.parts import Part, Table, edhrec_version, fingerprint
from decklore.decks.files.writing import card_line, zones_text
from decklore.resources import query
from decklore.store.published.database import Database

_PICKS = 40
_MONTHS = {"limit": 36, "least_part": 0.1}
_TRENDS = """
    select
        commander, earlier_since, since, until, earlier_entries, recent_entries, earlier_share,
        recent_share, direction
    from commander_trends where format = $format and ($commander is null or commander = $commander)
"""
_FROM_EDHREC = (
    "(from average_decks where rests_on = 'edhrec')",
    "(from role_norms where rests_on = 'edhrec')",
)
_NORMS = {
    "owner": pl.String,
    "role": pl.String,
    "decks": pl.Int64,
    "mean": pl.Float64,
    "low": pl.Int64,
    "high": pl.Int64,
}
_NOT_IN_SUMMARY = {
    "format", "identity", "pairings", "sample", "cards", "synergy_cards", "average_deck", "norms",
}  # fmt: skip


class CommanderPages:
    """A commander has a profile in each format with data on it.

    `members` has the card, or the two cards, of each commander that has a page.
    """

    def __init__(
        self, database: Database, formats: list[str], members: Mapping[str, Sequence[Card]]
    ) -> None:
        self._database, self._formats, self._members = database, formats, members
        self._history = HistoryPages(database)

    def parts(self) -> dict[str, Part]:
        """Divide the data by what changes it: the list of commanders, EDHREC, or any night."""
        database = self._database

        def of_every_commander() -> object:
            history = fingerprint(database, "edhrec_commander_history")
            return combos_version(database), history, list(self._members)

        return {
            "text": Part(self._text, 32, of_every_commander),
            "edhrec": Part(
                partial(self._lists, "commander", rests_on="edhrec"),
                16,
                lambda: [edhrec_version(database), fingerprint(database, *_FROM_EDHREC)],
            ),
            "nightly": Part(self._nightly, 16),
        }

    def _own_cards(self, commander: str | None) -> tuple[list[str], list[Card]]:
        """Return each card of the commander, or of every commander, beside the commander's name."""
        names = self._members if commander is None else [commander]
        owners = [name for name in names for _ in self._members[name]]
        return owners, [card for name in names for card in self._members[name]]

    def _text(self, commander: str | None) -> Iterator[Table]:
        owners, cards = self._own_cards(commander)
        names = [card.name for card in cards]
        rows = pl.DataFrame([owners, names], {"owner": pl.String, "name": pl.String}, orient="col")
        yield card_texts(self._database, rows)
        combos = listed_combos(self._database, "commander_combos", names=sorted(set(owners)))
        yield Table(combos, "other_combos")
        yield Table(self._history.series("decks", commander))

    def _nightly(self, commander: str | None) -> Iterator[Table]:
        database = self._database
        yield card_prices(*self._own_cards(commander))
        for format in self._formats:
            asked = {"format": format, "commander": commander}
            profiles = commander_summaries(database, format, commander, _PICKS)
            if not profiles:
                continue
            summaries = [msgspec.json.encode(_summary(each)).decode() for each in profiles.values()]
            schema = {"owner": pl.String, "summary": pl.String}
            yield Table(
                pl.DataFrame([list(profiles), summaries], schema, orient="col"), None, format
            )
            if any(profile.rests_on == "decks" for profile in profiles.values()):
                yield from self._lists(format, commander, "decks")
            months = database.frame(query("commander_months"), asked | _MONTHS)
            yield Table(months, "months", format)
            yield Table(database.frame(_TRENDS, asked), "trends", format)
            combos = listed_combos(database, "held_commander_combos", format=format, name=commander)
            yield Table(combos, "combos", format)

    def _lists(self, format: str, commander: str | None, rests_on: str) -> Iterator[Table]:
        """Read the cards, average deck and norms of the commanders with this kind of evidence."""
        database = self._database
        asked = {"format": format, "commander": commander, "rests_on": rests_on}
        limits = {"limit": _PICKS, "least_eligible": LEAST_ELIGIBLE_DECKS}
        picks = database.frame(query("commander_cards"), asked | limits)
        picks = picks.drop("inclusion", *(["estimated_inclusion"] if rests_on == "decks" else []))
        for key, by_synergy in {"cards": False, "synergy_cards": True}.items():
            yield Table(picks.filter(by_synergy=by_synergy).drop("by_synergy"), key, format)
        slots = database.frame(query("commander_average_decks"), asked)
        yield Table(slots, "average_deck", format)
        yield Table(self._deck_texts(slots), format=format)
        norms = commander_norms(database, format, commander, rests_on)
        rows = [(label, *astuple(norm)) for label in norms for norm in norms[label]]
        yield Table(pl.DataFrame(rows, _NORMS, orient="row").drop("decks"), "norms", format)

    def _deck_texts(self, slots: pl.DataFrame) -> pl.DataFrame:
        """Write each average deck as `deck_text` would, making each distinct line only once."""
        lines, catalog = slots.select("card", "quantity").unique(), self._database.catalog
        written = [card_line(catalog.require(card), copies) for card, copies in lines.iter_rows()]
        line, leads = pl.col("line"), pl.col("type") == "Commander"
        zones = (
            slots.join(lines.with_columns(line=pl.Series(written, dtype=pl.String)), lines.columns)
            .sort("card")
            .group_by("commander")
            .agg(main=line.filter(~leads).str.join("\n"), leaders=line.filter(leads).str.join("\n"))
        )
        texts = [
            zones_text({"main": main, "commander": leaders})
            for _, main, leaders in zones.iter_rows()
        ]
        return zones.select("commander", deck_text=pl.Series(texts, dtype=pl.String))


def _summary(profile: CommanderProfile) -> dict[str, Any]:
    """Return all but the profile's long lists, with what it and its rates rest on put in words."""
    samples = {"decks": profile.sample}
    if results := profile.results:
        samples |= {
            "win_rate": results.win_rate_sample,
            "top_quarter_rate": results.top_quarter_sample,
        }
    shown = {key: value for key, value in asdict(profile).items() if key not in _NOT_IN_SUMMARY}
    return shown | {"samples": {name: str(sample) for name, sample in samples.items() if sample}}
