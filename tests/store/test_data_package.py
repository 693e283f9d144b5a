import json

import polars as pl
import pytest

from decklore.pipeline.inputs import DERIVED_INPUTS, DerivedInput, sources_of
from decklore.pipeline.run import build
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder
from decklore.store.published.data_package import is_our_descriptor
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck


def read_package(folder):
    package = json.loads((folder.parquet / "datapackage.json").read_bytes())
    return package, {resource["name"]: resource for resource in package["resources"]}


def terms(resource):
    return {source["name"]: source["terms"] for source in resource.get("sources", ())}


def test_every_file_and_column_is_described_and_so_is_the_build(built):
    folder = DataFolder(built)
    package, resources = read_package(folder)

    assert resources.keys() == {path.stem for path in folder.parquet.glob("*.parquet")}
    types = {}
    for name, resource in resources.items():
        file, fields = (
            pl.scan_parquet(folder.parquet / resource["path"]),
            resource["schema"]["fields"],
        )
        assert [field["name"] for field in fields] == file.collect_schema().names()
        assert resource["rows"] == file.select(pl.len()).collect().item()
        assert all(described["description"] for described in (resource, *fields)), name
        types |= {f"{name}.{field['name']}": field["type"] for field in fields}
    expected = {
        "cards.card_id": "integer",
        "cards.mana_value": "number",
        "cards.released": "date",
        "cards.types": "any",
        "cards.is_land": "boolean",
        "deck_cards.card": "string",
        "build_info.built_at": "datetime",
        "card_bitsets.bits": "any",
    }
    assert {name: types[name] for name in expected} == expected
    info = pl.read_parquet(folder.parquet / "build_info.parquet").row(0, named=True)
    assert package["created"] == f"{info['built_at'].isoformat()}Z"
    assert package["decklore_build"]["version"] == info["version"]
    assert str(built) not in json.dumps(package)


def test_a_table_has_the_terms_of_what_its_stage_reads(built):
    folder = DataFolder(built)
    _, resources = read_package(folder)
    decks = set(pl.read_parquet(folder.parquet / "decks.parquet")["source"])

    for table, sources in {
        "cards": {"mtgjson"},
        "price_history": {"mtgjson"},
        "card_tags": {"mtgjson", "scryfall"},
        "combos": {"mtgjson", "spellbook"},
        "edhrec_cards": {"mtgjson", "edhrec"},
        "deck_cards": {"mtgjson", *decks},
        "deck_combos": {"mtgjson", "spellbook", *decks},
        "average_decks": {"mtgjson", "edhrec", *decks},
        "refreshes": set(),
    }.items():
        assert terms(resources[table]).keys() == sources, table
    assert terms(resources["synergies"])["edhrec"] == SOURCES["edhrec"].terms
    assert "no commercial use" in str(resources["synergies"]["licenses"])


def test_an_input_that_does_not_say_whose_files_it_reads_gets_every_source(monkeypatch):
    monkeypatch.setitem(DERIVED_INPUTS, "new", DerivedInput(print, ("folder",)))

    assert sources_of(["new"]) >= {"edhrec", "scryfall", "spellbook", "mtgjson", "decks"}


def test_it_follows_each_build_but_never_replaces_a_users_own(folder, run):
    sources = {"club": 98, "TopDeck 2025": 99}
    RawStore(folder).add(
        raw_deck("1", source=source, cards={"Swamp": swamps}) for source, swamps in sources.items()
    )
    folder.models.mkdir()
    (folder.models / "Mine.sql").write_text("select source from decks")
    folder.parquet.mkdir()
    descriptor = folder.parquet / "datapackage.json"
    descriptor.write_text('{"name": "precious"}')

    assert "parquet/datapackage.json is not a file that decklore wrote" in run("build").err
    assert (descriptor.read_text(), run("status").status) == ('{"name": "precious"}', 1)

    descriptor.write_text('{"decklore_build": null, "resources": []}')
    assert build(folder).model_problems == []
    _, resources = read_package(folder)
    assert resources["mine"]["path"] == "Mine.parquet"
    assert terms(resources["mine"])["TopDeck 2025"] == SOURCES["topdeck"].terms
    assert "not known" in terms(resources["mine"])["club"]
    assert "edhrec" not in terms(resources["synergies"])


@pytest.mark.parametrize("content", [b"", b"\xff\xfe{", b"3", b'"decklore_build"'])
def test_any_other_content_is_the_users(tmp_path, content):
    (tmp_path / "datapackage.json").write_bytes(content)

    assert not is_our_descriptor(tmp_path / "datapackage.json")
