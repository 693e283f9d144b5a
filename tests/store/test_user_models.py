import polars as pl
import pytest

import decklore
from decklore.pipeline.run import build, is_current
from decklore.store.folder import DataFolder
from decklore.store.published import user_models
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards

GOOD = {
    "a_last": "{{ config(materialized='table') }}\nselect n + 1 as n from {{ ref('Middle') }};\n",
    "staging/Middle": "\ufeff-- Zoë's;\r\nwith order_ as (from order_) select n from order_",
    "order_": "select count(*) as n from decks where ';' = ';' -- the end",
    "macro": "select count(*) * hypergeom_at_most(7, 7, 7, 7) as n from deck_cards",
    "pivoted": "pivot (select 'n' as k, 3 as v) on k using sum(v)",
}
BROKEN = {
    "column": ("select\n  commander,\n  nothing_such\nfrom decks", 3, "nothing_such"),
    "syntax": ("-- é\nselect 1\nfrm decks d", 3, "syntax error"),
    "unfinished": ("select 1\nfrom", 2, "syntax error"),
    "after": ('select *\nfrom "column"', 2, "it needs column"),
    "egg": ("from hen", 1, "it needs hen"),
    "hen": ("\nfrom egg", 2, "egg -> hen -> egg"),
    "Decks": ("select 1", 1, "of its own"),
    "my model": ("select 1", 1, "only letters"),
    "mine": ("select 1", 1, "a file of yours"),
    "empty": ("-- later", 1, "empty"),
    "two": ("select 1;\ndrop table decks", 1, "one `select`"),
    "writes": ("\ncopy decks to 'out.csv'", 2, "one `select`"),
    "deletes": ("with gone as (delete from decks returning *) from gone", 1, ""),
    "reads": ("from read_text('decklore.toml')", 1, "no file"),
    "endless": (
        "with recursive r(n) as (select 1 union all from r) select max(n) from r",
        1,
        "stopped",
    ),
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("it's"))
    store_cards(folder)
    RawStore(folder).add([raw_deck()])
    (folder.models / "staging").mkdir(parents=True)
    for name, text in (GOOD | {name: case[0] for name, case in BROKEN.items()}).items():
        (folder.models / f"{name}.sql").write_text(text, encoding="utf-8")
    folder.parquet.mkdir()
    (folder.parquet / "mine.parquet").write_text("precious")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user_models, "MAX_MODEL_SECONDS", 2)
        return folder, build(folder).model_problems


@pytest.mark.parametrize(
    ("name", "value"), [("a_last", 2), ("Middle", 1), ("macro", 2), ("pivoted", 3)]
)
def test_a_model_is_a_table_and_a_parquet_file(published, name, value):
    folder, _ = published
    assert decklore.open(folder.root).sql(f"from {name}").item() == value
    assert pl.read_parquet(folder.parquet / f"{name}.parquet").item() == value


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_model_is_reported_by_file_and_line(published, name):
    _, line, message = BROKEN[name]
    [problem] = [text for text in published[1] if text.startswith(f"models/{name}.sql")]
    assert f".sql, line {line}: " in problem
    assert message in problem


def test_a_changed_model_needs_a_build_and_a_deleted_one_goes(published):
    folder, _ = published
    assert is_current(folder)
    for path in folder.models.rglob("*.sql"):
        path.unlink()
    assert not is_current(folder)
    assert build(folder).model_problems == []
    assert not (folder.parquet / "Middle.parquet").exists()
    assert (folder.parquet / "mine.parquet").read_text() == "precious"
