import gzip
import io
import json
import shutil
import tarfile
from datetime import timedelta

import polars as pl
import pytest

from decklore.crawl.downloads import fetching
from decklore.sources import SOURCES
from decklore.store.catalog import load_catalog
from decklore.store.combos import load_combos
from decklore.store.downloads.snapshots import erase_snapshots, snapshot_in_use, stored_snapshots
from decklore.store.raw.decks import RawStore
from tests.downloads.publishing import archive, json_lines, parquet

PARQUET = "/api/v5/parquet"
LARGE = {
    "mtgjson": f"{PARQUET}/cards.parquet",
    "edhrec": "/data/data.tgz",
    "spellbook": "/spellbook/variants.json.gz",
    "scryfall": "/scryfall/oracle-tags.jsonl.gz",
}


def sent(site):
    """The large files that the last run was sent."""
    whole = [visit.target for visit in site.log if visit.status == 200]
    return [path for path in whole if path.endswith((".parquet", "gz"))]


def cut_to(source, content, share):
    """A well-formed file with the first part of its rows."""
    if source == "mtgjson":
        rows = pl.read_parquet(content)
        return parquet(rows.head(int(rows.height * share)))
    if source == "spellbook":
        file = json.loads(gzip.decompress(content))
        kept = file["variants"][: int(len(file["variants"]) * share)]
        return json_lines(file | {"variants": kept})
    if source == "scryfall":
        tags = [json.loads(line) for line in gzip.decompress(content).splitlines()]
        return json_lines(*tags[: int(len(tags) * share)])
    with tarfile.open(fileobj=io.BytesIO(content)) as packed:
        lines = packed.extractfile(packed.next()).read().decode().splitlines()
    return archive("edhrec.csv", "\n".join(lines[: 1 + int(len(lines) * share)]))


RESHAPED = {
    "mtgjson": parquet([{"uuid": "1", "title": "Sunstone Ring"}]),
    "edhrec": archive("edhrec.csv", "leader,card,count\nA,B,1"),
    "spellbook": json_lines({"variants": [{"id": "1", "cards": ["A"]}]}),
    "scryfall": json_lines({"id": "1", "slug": "ramp", "cards": []}),
}


@pytest.fixture
def always_due(monkeypatch):
    monkeypatch.setattr(fetching, "DUE_AFTER", timedelta(0))


@pytest.mark.parametrize("source", LARGE)
def test_a_download_is_kept_as_it_came_and_not_fetched_twice(source, site, crawl, folder):
    assert crawl(source).outcome == "done"
    [snapshot] = stored_snapshots(folder, source)
    name = LARGE[source].rpartition("/")[2]
    assert (snapshot.directory(folder) / name).read_bytes() == site.files[LARGE[source]]
    assert snapshot.files[name].origin.endswith(LARGE[source])
    assert (str(snapshot.as_of), snapshot.licence) == ("2026-01-01", SOURCES[source].licence)

    assert crawl(source).outcome == "done"
    assert sent(site) == []
    assert stored_snapshots(folder, source) == [snapshot]


@pytest.mark.usefixtures("always_due")
@pytest.mark.parametrize("source", LARGE)
def test_a_bad_file_never_replaces_a_good_one(source, site, crawl, folder):
    crawl(source)
    good, content = stored_snapshots(folder, source), site.files[LARGE[source]]
    for bad, problem in (
        (content[: len(content) // 2], "cannot be read"),
        (content[:-5], "cannot be read"),
        (b"<html>Sorry</html>", "cannot be read"),
        (RESHAPED[source], "cannot be read"),
        (cut_to(source, content, 0.5), "has shrunk"),
    ):
        site.files[LARGE[source]] = bad
        result = crawl(source)
        assert result.outcome == "failed"
        assert problem in result.message
        assert "last good copy is kept" in result.message
        assert stored_snapshots(folder, source) == good
    assert good[0].is_whole(folder)
    assert not list(folder.raw.rglob(".incoming"))


@pytest.mark.usefixtures("always_due")
@pytest.mark.parametrize(
    ("source", "path", "field", "problem"),
    [
        ("spellbook", LARGE["spellbook"], "bracketTag", "combos with a bracket to 0"),
        ("mtgjson", LARGE["mtgjson"], "isGameChanger", "Game Changers to 0"),
        ("mtgjson", f"{PARQUET}/cardLegalities.parquet", "duel", "Duel Commander to 0"),
    ],
)
def test_a_renamed_optional_field_is_noticed(source, path, field, problem, site, crawl, folder):
    crawl(source)
    good, content = stored_snapshots(folder, source), site.files[path]
    if source == "mtgjson":
        site.files[path] = parquet(pl.read_parquet(content).rename({field: "other"}))
    else:
        site.files[path] = gzip.compress(gzip.decompress(content).replace(field.encode(), b"other"))
    assert problem in crawl(source).message
    assert stored_snapshots(folder, source) == good


def test_a_file_that_does_not_match_its_checksum_is_not_kept(site, crawl, folder):
    site.files[f"{LARGE['mtgjson']}.sha256"] = b"0" * 64
    assert "does not match its checksum" in crawl("mtgjson").message
    assert stored_snapshots(folder) == []


def test_only_what_changed_is_fetched_and_two_snapshots_are_kept(site, crawl, folder):
    crawl("mtgjson")
    for day in ("2026-01-02", "2026-01-03"):
        site.files[f"{PARQUET}/meta.parquet"] = parquet([{"date": day}])
        assert "New card list." in crawl("mtgjson").message
        assert sent(site) == [f"{PARQUET}/meta.parquet"]
    kept = stored_snapshots(folder, "mtgjson")
    assert [(each.as_of.day, each.is_whole(folder)) for each in kept] == [(3, True), (2, True)]


def test_a_file_without_validators_waits_until_it_is_due(site, crawl, folder, monkeypatch):
    crawl("edhrec")
    site.files[LARGE["edhrec"]] = cut_to("edhrec", site.files[LARGE["edhrec"]], 0.99)
    assert crawl("edhrec").requests == 0

    monkeypatch.setattr(fetching, "DUE_AFTER", timedelta(0))
    assert "New" in crawl("edhrec").message
    assert "New" not in crawl("edhrec").message
    assert LARGE["edhrec"] in sent(site)
    assert len(stored_snapshots(folder, "edhrec")) == 2


def test_a_damaged_snapshot_gives_way_and_is_fetched_again(site, crawl, folder, world, caplog):
    world.store_cards(folder)
    crawl("spellbook")
    site.files[LARGE["spellbook"]] = cut_to("spellbook", site.files[LARGE["spellbook"]], 0.9)
    crawl("spellbook")
    newest, older = stored_snapshots(folder, "spellbook")
    (newest.directory(folder) / "variants.json.gz").write_bytes(b"rot")

    assert snapshot_in_use(folder, "spellbook") == older
    assert len(list(load_combos(folder))) == len(world.known_combos)
    assert "is damaged" in caplog.text

    assert crawl("spellbook").outcome == "done"
    assert len(list(load_combos(folder))) == len(world.known_combos) - 1
    assert stored_snapshots(folder, "spellbook")[1:] == [older]


def test_a_damaged_or_missing_cache_is_made_again(crawl, folder):
    crawl("mtgjson")
    catalog = load_catalog(folder)
    for path in filter(lambda path: path.is_file(), list(folder.cache.rglob("*"))):
        path.write_bytes(b"rot")
    assert load_catalog(folder) == catalog
    shutil.rmtree(folder.cache)
    assert load_catalog(folder) == catalog


@pytest.mark.parametrize("broken", ["AllPricesToday", "setDecks"])
def test_prices_and_precons_fail_alone(broken, site, crawl, folder, world):
    site.files[f"{PARQUET}/{broken}.parquet"] = b"PAR1"
    result = crawl("mtgjson")

    assert result.outcome == "failed"
    ring = load_catalog(folder).require("Sunstone Ring")
    assert ring.price_usd == (None if broken == "AllPricesToday" else 1.5)
    assert result.new == (0 if broken == "setDecks" else len(world.precons))


def test_downloads_arrive_however_short_the_time_budget(crawl, folder, world):
    assert {crawl(source, minutes=1e-9).outcome for source in LARGE} == {"done"}
    assert load_catalog(folder).require("Sunstone Ring").price_usd == 1.5
    assert RawStore(folder).add(world.precons).unchanged == len(world.precons)


def test_a_budget_of_decks_holds_up_precons(crawl, folder, world):
    assert [crawl("mtgjson", max_decks=1).new for _ in range(3)] == [1, 1, 0]
    assert RawStore(folder).add(world.precons).unchanged == len(world.precons)


def test_foreign_names_are_fetched_only_if_asked_for(site, crawl, folder, world):
    uuid = pl.read_parquet(site.files[LARGE["mtgjson"]]).filter(name="Sunstone Ring")["uuid"][0]
    names = [{"uuid": uuid, "language": "German", "name": "Sonnensteinring"}]
    site.files[f"{PARQUET}/cardForeignData.parquet"] = parquet(names)

    crawl("mtgjson")
    assert load_catalog(folder).find("Sonnensteinring") is None
    crawl("mtgjson", foreign_names=True)
    assert load_catalog(folder).require("Sonnensteinring").name == "Sunstone Ring"


def test_erasing_a_source_leaves_the_others(folder, world):
    world.store_downloads(folder, "mtgjson", "scryfall")
    erase_snapshots(folder, "mtgjson")
    assert [snapshot.name for snapshot in stored_snapshots(folder)] == ["scryfall"]
