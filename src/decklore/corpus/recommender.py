"""The recommender of one format, read from the database."""

import io

import duckdb
import numpy as np

from decklore.errors import InputError
from decklore.measures.recommend import Recommender


def load_recommender(connection: duckdb.DuckDBPyConnection, format: str) -> Recommender:
    query = "select arrays from internal.recommenders where format = ?"
    try:
        [(content,)] = connection.execute(query, [format]).fetchall()
        model = Recommender.from_arrays(np.load(io.BytesIO(content)))
    except (duckdb.CatalogException, KeyError) as error:
        raise InputError(
            "this corpus was built by another version of decklore, and its recommender cannot be "
            "read. Run `decklore build` to fit it again."
        ) from error
    # The first question builds the indexes, and that belongs to loading.
    model.scores([], [0])
    return model
