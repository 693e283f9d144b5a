"""The stages' records say truly what each one reads and fills."""

from collections import Counter
from dataclasses import fields
from inspect import signature

import polars as pl
import pytest

from decklore.errors import DeckloreError
from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.inputs import DERIVED_INPUTS
from decklore.pipeline.run import STAGES
from decklore.store.folder import DataFolder
from decklore.store.published.publish import publishing
from decklore.store.published.staging import Task
from tests.sql.schema_page import empty_database

FILLED_BY_PUBLISHING = {
    "internal.tables_version",
    "internal.table_versions",
    "internal.model_problems",
    "internal.card_marks",
    "internal.tag_counts",
}


def test_every_table_belongs_to_one_stage():
    kinds = empty_database().sql("""
        select if(table_schema = 'main', '', 'internal.') || table_name, table_type
        from information_schema.tables
    """)
    kinds = dict(kinds.fetchall())
    declared = Counter(table for stage in STAGES for table in stage.tables)
    tables = {name for name, kind in kinds.items() if kind == "BASE TABLE"}
    assert tables - declared.keys() == FILLED_BY_PUBLISHING
    assert declared.keys() <= kinds.keys()
    assert set(declared.values()) == {1}


def test_every_input_is_defined_and_read():
    defined = {"folder", "runner", *DERIVED_INPUTS, *(field.name for field in fields(Accepted))}
    readers = [*STAGES, *DERIVED_INPUTS.values()]
    assert {name for reader in readers for name in reader.inputs} == defined
    for stage in STAGES:
        assert len(signature(stage.fill).parameters) == 1 + len(stage.inputs), stage.name


@pytest.mark.parametrize("method", ["insert", "export_rows"])
def test_a_stage_cannot_fill_a_table_that_it_does_not_declare(tmp_path, method):
    folder, rows = DataFolder(tmp_path), pl.DataFrame({"tag": ["ramp"]}).to_arrow()
    task = Task("Tagging", lambda staging: getattr(staging, method)("tags", rows), ["card_tags"])
    with pytest.raises(DeckloreError, match="'Tagging' fills tags"), publishing(folder) as staging:
        staging.side_by_side([task])
    assert not folder.database.exists()
