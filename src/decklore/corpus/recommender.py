"""The recommender of one format, read from the database."""

import duckdb
import msgspec

from decklore.errors import InputError
from decklore.measures.recommend import Recommender
from decklore.measures.recommend.packing import unpack

_PARTS = "select part, content from internal.recommender where format is null or format = ?"


def load_recommender(connection: duckdb.DuckDBPyConnection, format: str) -> Recommender:
    try:
        return unpack(dict(connection.execute(_PARTS, [format]).fetchall()), format)
    except (duckdb.CatalogException, msgspec.ValidationError, KeyError) as error:
        raise InputError(
            "this corpus was built by another version of decklore, and its recommender cannot be "
            "read. Run `decklore build` to fit it again."
        ) from error
