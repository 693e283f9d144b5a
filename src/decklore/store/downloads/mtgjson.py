"""MTGJSON's parquet files. They have a row per face of a printing, in no order."""

from datetime import date
from pathlib import Path

import msgspec
import polars as pl

from decklore.cards.card_list import read_faces, read_sets
from decklore.decks.record import Quantity
from decklore.store.downloads.download import Digest, Download, Tables, read_download
from decklore.store.folder import DataFolder

LEGALITY_FORMATS = ("commander", "duel")
"""The formats whose legalities the history keeps. cEDH has those of Commander."""

_FACE_COLUMNS = (
    "name", "type", "colorIdentity", "layout", "side", "manaValue", "manaCost", "text",
    "supertypes", "types", "subtypes", "keywords", "power", "toughness", "leadershipSkills",
)  # fmt: skip
_OPTIONAL_FACE_COLUMNS = ("faceName", "faceManaValue", "producedMana", "isGameChanger")
_PRINTING_IDS = ("scryfallId", "mtgoId")
_FLAVOUR_NAMES = ("flavorName", "faceFlavorName")
_PRINTED_NAMES = ("printedName", "facePrintedName")
_OPTIONAL_COLUMNS = (
    *_FLAVOUR_NAMES, *_PRINTED_NAMES, "language", "isOversized", "originalReleaseDate",
    "rarity",
)  # fmt: skip
_LEAST_MATCHED = 0.9
"""The share of printings that the files beside the cards must know, to be of the same build."""


class _Copies(msgspec.Struct):
    uuid: str
    count: Quantity


def _read(
    path: Path, required: tuple[str, ...] = (), optional: tuple[str, ...] = ()
) -> pl.DataFrame:
    """Read the named columns of a file, or all. An optional column that it lacks is null."""
    rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    present = rows.collect_schema().names()
    if missing := [name for name in required if name not in present]:
        raise ValueError(f"{path.name} has no column {missing[0]}")
    absent = [pl.lit(None).alias(name) for name in optional if name not in present]
    return rows.with_columns(absent).select(*(required or present), *optional).collect()


def _day(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.to_date("%Y-%m-%d", strict=False)


def _digest_cards(directory: Path) -> Digest:
    printings = _printings(directory)
    faces = _faces(printings)
    sets = _read(directory / "sets.parquet", ("code", "releaseDate", "type"), ("name",))
    sets = sets.with_columns(_day("releaseDate")).sort("code")
    tables = {
        "faces": faces,
        "sets": sets,
        "printings": printings.select("uuid", "is_playable", name="card").sort("uuid"),
        "aliases": _aliases(printings),
        "set_cards": _set_cards(printings),
    }
    counts = {
        "cards": len(read_faces(faces)),
        "cards that are legal in Commander": faces.filter(
            pl.col("legalities").struct.field("commander") == "Legal"
        )["name"].n_unique(),
        "printings": printings.height,
        "dated sets": sum(each.release_date is not None for each in read_sets(sets)),
    }
    duel = faces["legalities"].struct.unnest().get_column("duel", default=pl.Series())
    details = {
        "Game Changers": int(faces["isGameChanger"].cast(pl.Boolean).sum()),
        "cards with a status in Duel Commander": duel.count(),
        "cards with rules text": faces["text"].count(),
        "other names": tables["aliases"].height,
    }
    return Digest(tables, counts, _latest(_read(directory / "meta.parquet", ("date",))), details)


def _printings(directory: Path) -> pl.DataFrame:
    cards = _read(
        directory / "cards.parquet",
        ("uuid", "setCode", *_FACE_COLUMNS),
        (*_OPTIONAL_FACE_COLUMNS, *_OPTIONAL_COLUMNS),
    )
    formats = pl.exclude("uuid").cast(pl.String)
    legalities = _read(directory / "cardLegalities.parquet").select(
        "uuid",
        legalities=pl.struct(formats),
        formats=pl.sum_horizontal(formats.is_not_null()),
    )
    identifiers = _read(
        directory / "cardIdentifiers.parquet", ("uuid", "scryfallOracleId"), _PRINTING_IDS
    )
    for name, rows in (("cardLegalities", legalities), ("cardIdentifiers", identifiers)):
        if cards.join(rows, on="uuid", how="semi").height < _LEAST_MATCHED * cards.height:
            raise ValueError(f"{name}.parquet lacks many of the printings in cards.parquet")
        cards = cards.join(rows, on="uuid", how="left")
    faces = pl.col("name").str.split(" // ").list.unique(maintain_order=True).list.join(" // ")
    return cards.with_columns(
        # A reversible printing repeats the name of an ordinary card.
        card=pl.when(pl.col("layout") == "reversible_card").then(faces).otherwise("name"),
        # Gold-bordered printings and other memorabilia are legal nowhere.
        is_playable=(pl.col("formats").fill_null(0) > 0)
        & ~pl.col("isOversized").cast(pl.Boolean).fill_null(False),
    )


def _faces(printings: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each face of a card, from the printing that is legal in the most formats."""
    keys = ("name", "side", "scryfallOracleId")
    facts = (*_FACE_COLUMNS, *_OPTIONAL_FACE_COLUMNS, "legalities")
    own_date = _day("originalReleaseDate")
    is_renamed = pl.coalesce(*_FLAVOUR_NAMES, *_PRINTED_NAMES).is_not_null()
    return (
        printings.sort("formats", "uuid", descending=True, nulls_last=True)
        .group_by(keys)
        .agg(
            pl.col(name for name in facts if name not in keys).first(),
            pl.col(_PRINTING_IDS)
            .cast(pl.String)
            .sort_by(is_renamed, maintain_order=True)
            .drop_nulls()
            .first(),
            printings=pl.col("setCode").filter(own_date.is_null()).drop_nulls().unique().sort(),
            originalReleaseDate=own_date.min(),
        )
        .sort(keys)
    )


def _set_cards(printings: pl.DataFrame) -> pl.DataFrame:
    """Return each distinct rarity and date with which a card was printed in a set."""
    rows = printings.select(
        "card",
        oracle_id=pl.col("scryfallOracleId").cast(pl.String),
        set_code=pl.col("setCode").cast(pl.String),
        rarity=pl.col("rarity").cast(pl.String),
        own_date=_day("originalReleaseDate"),
    )
    return rows.drop_nulls("set_code").unique().sort(pl.all())


def _aliases(printings: pl.DataFrame) -> pl.DataFrame:
    in_english = pl.col("language").cast(pl.String).fill_null("English") == "English"
    return (
        pl.concat(
            printings.select(
                alias=pl.col(column).cast(pl.String),
                name="card",
                is_foreign=~in_english & (column in _PRINTED_NAMES),
            )
            for column in (*_FLAVOUR_NAMES, *_PRINTED_NAMES)
        )
        .drop_nulls()
        .unique()
        .sort("alias", "name", "is_foreign")
    )


def _digest_prices(directory: Path) -> Digest:
    columns = ("uuid", "date", "source", "price_type", "price", "currency")
    offers = _read(directory / "AllPricesToday.parquet", columns).filter(
        pl.col("price") > 0, source="paper", price_type="retail"
    )
    price = pl.col("price").cast(pl.Float64)
    prices = offers.group_by("uuid").agg(
        usd=price.filter(pl.col("currency") == "USD").min(),
        eur=price.filter(pl.col("currency") == "EUR").min(),
    )
    return Digest(
        {"prices": prices},
        {"priced printings": prices.height},
        _latest(offers),
        optional_counts={
            "dollar prices": prices["usd"].count(),
            "euro prices": prices["eur"].count(),
        },
    )


def cheapest_prices(folder: DataFolder, tables: Tables) -> pl.DataFrame | None:
    """Return the prices of each card's cheapest playable printing, or None without a card list."""
    if not (cards := read_download(folder, CARDS)):
        return None
    return (
        cards.tables["printings"]
        .filter("is_playable")
        .join(tables["prices"], on="uuid")
        .group_by("name")
        .agg(price_usd=pl.min("usd"), price_eur=pl.min("eur"))
    )


def _priced_cards(folder: DataFolder, tables: Tables) -> dict[str, int]:
    prices = cheapest_prices(folder, tables)
    return {} if prices is None else {"prices of listed cards": prices.height}


def _legalities(folder: DataFolder, tables: Tables) -> pl.DataFrame:
    """Return the legality of each card's front face in each of `LEGALITY_FORMATS`."""
    fronts = tables["faces"].filter(
        pl.col("side").cast(pl.String).fill_null("a") == "a",
        pl.col("layout").cast(pl.String).ne_missing("reversible_card"),
    )
    given = fronts["legalities"].struct.unnest()
    formats = given.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    legalities = (
        (pl.lit(given[name]) if name in given else pl.lit(None, pl.String))
        .str.to_lowercase()
        .fill_null("not_legal")
        .alias(name)
        for name in LEGALITY_FORMATS
    )
    # A playtest card can share a real card's name, and is legal in fewer formats.
    return (
        fronts.select("name", *legalities)
        .sort(formats, maintain_order=True)
        .unique("name", keep="last")
    )


def _digest_precons(directory: Path) -> Digest:
    zones = ("commander", "mainBoard")
    products = _read(
        directory / "setDecks.parquet", ("code", "name", "type", *zones), ("releaseDate",)
    )
    products = products.filter(type="Commander Deck").drop_nulls(["code", "name"])
    decode = msgspec.json.Decoder(list[_Copies]).decode
    lines = pl.DataFrame(
        [
            (f"{row['code']}/{row['name']}", row["releaseDate"], zone, copies.uuid, copies.count)
            for row in products.with_columns(_day("releaseDate")).iter_rows(named=True)
            for zone in zones
            for copies in decode(row[zone] or "[]")
        ],
        {"id": pl.String, "released": pl.Date, "zone": pl.String, "uuid": pl.String, "count": int},
        orient="row",
    )
    return Digest({"lines": lines}, {"Commander decks": lines["id"].n_unique()})


def _digest_foreign_names(directory: Path) -> Digest:
    rows = _read(directory / "cardForeignData.parquet", ("uuid", "name"), ("faceName",))
    names = pl.concat(
        rows.select("uuid", alias=pl.col(column).cast(pl.String)) for column in ("name", "faceName")
    ).drop_nulls()
    return Digest({"names": names}, {"names": names.height})


def _latest(rows: pl.DataFrame) -> date | None:
    latest: date | None = rows.select(_day("date").max()).item()
    return latest


CARDS = Download(
    name="mtgjson",
    source="mtgjson",
    title="card list",
    files=(
        "cards.parquet",
        "cardLegalities.parquet",
        "cardIdentifiers.parquet",
        "sets.parquet",
        "meta.parquet",
    ),
    digest=_digest_cards,
    issue=_legalities,
)
PRICES = Download(
    name="prices",
    source="mtgjson",
    title="price list",
    files=("AllPricesToday.parquet",),
    digest=_digest_prices,
    issue=cheapest_prices,
    matches=_priced_cards,
)
PRECONS = Download(
    name="precons",
    source="mtgjson",
    title="list of precons",
    files=("setDecks.parquet",),
    digest=_digest_precons,
)
FOREIGN_NAMES = Download(
    name="foreign-names",
    source="mtgjson",
    title="list of foreign names",
    files=("cardForeignData.parquet",),
    digest=_digest_foreign_names,
)
