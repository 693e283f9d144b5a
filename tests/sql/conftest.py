import shutil

import duckdb
import pytest


@pytest.fixture(scope="session")
def elsewhere(built, tmp_path_factory):
    """A copy of the database under another name, with nothing beside it."""
    copy = tmp_path_factory.mktemp("elsewhere") / "my copy.db"
    return shutil.copy(built / "decklore.duckdb", copy)


@pytest.fixture(scope="session")
def database(elsewhere):
    """A plain DuckDB connection that has attached the copy."""
    with duckdb.connect() as connection:
        yield connection.execute(f"attach '{elsewhere}' as other (read_only); use other")
