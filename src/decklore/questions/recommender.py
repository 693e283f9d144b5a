"""The recommender of one format, read from the database."""

import io

import duckdb
import numpy as np

from decklore.analytics.recommend import Recommender


def load_recommender(connection: duckdb.DuckDBPyConnection, format: str) -> Recommender:
    query = "select arrays from internal.recommenders where format = ?"
    [(content,)] = connection.execute(query, [format]).fetchall()
    return Recommender(**np.load(io.BytesIO(content)))
