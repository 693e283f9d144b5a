import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.codec import decode, encode


@dataclass
class Record:
    array: NDArray[np.float32]
    matrix: csr_array
    frames: dict[str, pl.DataFrame]
    series: pl.Series
    count: int


def test_arrays_and_frames_come_back_with_their_types():
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    frame = pl.DataFrame({"ids": [[1], None]}, {"ids": pl.List(pl.Int16)})
    record = Record(array, csr_array(array), {"a": frame}, frame["ids"], np.int64(3))
    found = decode(encode(record), Record)
    np.testing.assert_array_equal(found.array, array, strict=True)
    np.testing.assert_array_equal(found.matrix.toarray(), array, strict=True)
    assert found.frames["a"].equals(frame)
    assert found.frames["a"].schema == frame.schema
    assert found.series.equals(frame["ids"], check_names=True)
    assert found.count == 3


def test_nothing_is_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        encode(np.array([object()]))
    with pytest.raises(NotImplementedError, match="cannot encode"):
        encode(object())


def test_arrays_need_no_polars():
    program = (
        "import sys, numpy as np; from decklore.codec import decode, encode;"
        "decode(encode(np.ones(2)), np.ndarray); sys.exit('polars' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
