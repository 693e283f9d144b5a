"""The stages that fill the four history tables from the downloads' earlier issues."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import groupby

import polars as pl

from decklore.cards.catalog import Catalog
from decklore.colours import MASKS
from decklore.store.downloads.download import Download, history_checksums, read_history
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import LEGALITY_FORMATS
from decklore.store.folder import DataFolder
from decklore.store.published.staging import Staging


@dataclass(frozen=True)
class DownloadHistory:
    """The earlier issues of a download, which are too large to hold in memory."""

    folder: DataFolder
    download: Download

    def months(self, since: date = date.min, before: date = date.max) -> Iterator[pl.DataFrame]:
        return read_history(self.folder, self.download, since, before)

    def version(self) -> list[tuple[date, str]]:
        """Return a value that changes whenever its tables would, given the same cards."""
        issues = history_checksums(self.folder, self.download).items()
        if self.download is COUNTS:
            return list(issues)
        # A day on which no price or legality changed adds no row.
        return [next(days) for _, days in groupby(issues, key=lambda issue: issue[1])]

    def newest_month(self) -> date:
        """Return the first day of the last month in which anything changed."""
        return max((day for day, _ in self.version()), default=date.min).replace(day=1)

    def earlier_version(self) -> list[tuple[date, str]]:
        """Return the part of `version` that is about the months before `newest_month`."""
        newest = self.newest_month()
        return [issue for issue in self.version() if issue[0] < newest]


class _CardIds:
    """Resolves the names of past issues against today's card list, each name once."""

    def __init__(self, catalog: Catalog) -> None:
        self._find = cache(catalog.find)
        self.cards = pl.DataFrame(
            [(card.card_id, card.name, MASKS[card.identity]) for card in catalog.cards],
            {"card_id": pl.Int32, "card": pl.String, "mask": pl.Int32},
            orient="row",
        )

    def of(self, names: pl.Series) -> pl.Series:
        """Return the `card_id` of each name, or null for a name that matches no card."""
        ids = names.replace_strict(self.cards["card"], self.cards["card_id"], default=None)
        others = names.filter(ids.is_null()).drop_nulls().unique()
        found = [card.card_id if card else None for card in map(self._find, others)]
        return ids.fill_null(
            names.replace_strict(others, found, default=None, return_dtype=pl.Int32)
        )

    def one_row_a_card(self, issues: pl.DataFrame) -> pl.DataFrame:
        """Replace `name` by `card_id`. If two names lead to one card, its own name wins."""
        names = issues.select("name").unique()
        names = names.with_columns(card_id=self.of(names["name"])).join(self.cards, on="card_id")
        names = names.select("name", "card_id", is_own=pl.col("name") == pl.col("card"))
        rows = issues.join(names, on="name", maintain_order="left").drop("name")
        own, other = rows.filter("is_own"), rows.filter(~pl.col("is_own"))
        key = ["card_id", "day"]
        rivals = own.join(other, on="card_id", how="semi")
        other = other.join(rivals, on=key, how="anti", maintain_order="left").unique(
            key, keep="first"
        )
        return pl.concat([own, other]).drop("is_own")


def add_earlier_prices(staging: Staging, history: DownloadHistory, catalog: Catalog) -> None:
    """Fill in the prices a month at a time, so that memory does not grow with the years."""
    for rows in _price_changes(history.months(before=history.newest_month()), catalog):
        staging.insert("internal.earlier_price_changes", rows)


def add_recent_prices(staging: Staging, history: DownloadHistory, catalog: Catalog) -> None:
    """Fill in the newest month's prices, which start from the last issue before it."""
    start = max((day for day, _ in history.earlier_version()), default=date.min)
    months = (month.filter(pl.col("day") >= start) for month in history.months(since=start))
    is_recent = pl.col("day") >= history.newest_month()
    for rows in _price_changes(months, catalog):
        staging.insert("internal.recent_price_changes", rows.filter(is_recent))


def _price_changes(months: Iterable[pl.DataFrame], catalog: Catalog) -> Iterator[pl.DataFrame]:
    prices = map(_CardIds(catalog).one_row_a_card, months)
    for rows in changed_rows(map(_in_cents, prices)):
        yield _by_size(rows, "cents_usd", "cents_eur")


def add_legality_history(staging: Staging, history: DownloadHistory, catalog: Catalog) -> None:
    ids = _CardIds(catalog)
    for format in LEGALITY_FORMATS:
        months = (
            ids.one_row_a_card(month.select("name", "day", legality=format))
            for month in history.months()
        )
        for rows in changed_rows(months):
            named = rows.join(ids.cards, on="card_id", maintain_order="left")
            legality = pl.col("legality").fill_null("not_legal")
            named = named.select("card", "day", legality, format=pl.lit(format))
            staging.insert("legality_history", named)


def add_edhrec_history(staging: Staging, history: DownloadHistory, catalog: Catalog) -> None:
    ids = _CardIds(catalog)
    for month in history.months():
        totals = month.with_columns(card_id=ids.of(month["name"])).drop_nulls("card_id")
        totals = totals.with_columns(partner_id=ids.of(totals["partner"]))
        commanders = _commander_totals(totals, ids.cards)
        staging.insert("edhrec_commander_history", commanders.select("commander", "day", "decks"))
        cards = _card_totals(totals, commanders, ids.cards)
        staging.insert("internal.edhrec_card_totals", _by_size(cards, "decks"))


def changed_rows(months: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Yield each month's rows whose values differ from the same card's in the previous issue.

    A frame has `card_id`, `day` and the values. A card that an issue lacks has null values there.
    """
    latest: pl.DataFrame | None = None
    for month in months:
        values = [name for name in month.columns if name not in ("card_id", "day")]
        changes = []
        for _, issue in sorted(month.partition_by("day", as_dict=True).items()):
            if latest is not None and issue.drop("day").equals(latest.drop("day")):
                continue
            both = issue.join(
                issue.clear() if latest is None else latest,
                on="card_id",
                how="full",
                coalesce=True,
                suffix="_before",
            )
            differs = (pl.col(name).ne_missing(pl.col(f"{name}_before")) for name in values)
            changes.append(
                both.filter(pl.any_horizontal(differs)).select(
                    "card_id", *values, day=pl.lit(issue["day"][0])
                )
            )
            latest = issue
        if changes:
            yield pl.concat(changes).sort("card_id", "day")


def _by_size(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Put cards with small numbers first, since DuckDB packs neighbouring rows to one width."""
    return rows.sort(pl.max_horizontal(columns).max().over("card_id"), "card_id", "day")


def _in_cents(prices: pl.DataFrame) -> pl.DataFrame:
    """Convert prices to whole cents, which take a fraction of the room in the database."""
    cents = {
        f"cents_{currency}": (100 * pl.col(f"price_{currency}"))
        .round()
        .cast(pl.Int32, strict=False)
        for currency in ("usd", "eur")
    }
    return prices.select("card_id", "day", **cents)


def _commander_totals(totals: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """Return each commander's decks on each day, with its colours' `mask` and `has_counts`."""
    key = ["card_id", "day"]
    listed = totals.filter(kind="commander")
    counted = totals.filter(kind="most played").group_by(key).agg(pl.max("decks"))
    # Whoever has counts has a row, even if it leads only in pairs or is not listed at all.
    rows = pl.concat(
        [
            listed.filter(pl.col("partner").is_null() | pl.col("partner_id").is_not_null()),
            counted.join(listed, on=key, how="anti"),
            counted.select(key),
        ],
        how="diagonal",
    )
    rows = (
        rows.join(counted.select(*key, has_counts=True), on=key, how="left")
        .join(cards, on="card_id")
        .join(cards, left_on="partner_id", right_on="card_id", how="left", suffix="_partner")
    )
    names = pl.concat_list("card", "card_partner").list.drop_nulls().list.unique().list.sort()
    return (
        rows.group_by("day", commander=names.list.join(" + "))
        .agg(
            pl.col("decks").sum(),
            pl.col("has_counts").any(),
            mask=(pl.col("mask") | pl.col("mask_partner").fill_null(0)).first(),
        )
        .sort("commander", "day")
    )


def _card_totals(
    totals: pl.DataFrame, commanders: pl.DataFrame, cards: pl.DataFrame
) -> pl.DataFrame:
    """Return each card's decks on each day, and the number of decks whose colours allow it."""
    by_colours = (
        commanders.filter("has_counts").group_by("day", colours="mask").agg(pl.sum("decks"))
    )
    allowed = (
        by_colours.join(cards.select("mask").unique(), how="cross")
        .filter(pl.col("mask") & pl.col("colours") == pl.col("mask"))
        .group_by("day", "mask")
        .agg(allowed=pl.sum("decks"))
    )
    return (
        totals.filter(kind="card")
        .group_by("card_id", "day")
        .agg(pl.sum("decks"))
        .join(cards, on="card_id")
        .join(allowed, on=["day", "mask"], how="left")
        # A Rulebreaker's deck, or one that chooses its colour, plays cards outside its identity.
        .select("card_id", "day", "decks", allowed_decks=pl.max_horizontal("allowed", "decks"))
    )
