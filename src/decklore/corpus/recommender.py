"""The recommender of one format, read from the database."""

import duckdb

from decklore.measures.recommend import Recommender
from decklore.measures.recommend.packing import unpack

_PARTS = "select part, content from internal.recommender where format is null or format = ?"


def load_recommender(connection: duckdb.DuckDBPyConnection, format: str) -> Recommender:
    return unpack(dict(connection.execute(_PARTS, [format]).fetchall()), format)
