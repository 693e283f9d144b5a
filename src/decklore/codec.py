"""Turns values into bytes and back, for the cache and for what the database stores as a blob.

The format is MessagePack. Beyond what msgspec knows, a value may hold NumPy arrays, scipy's CSR
arrays, and polars frames and series. Nothing is pickled, so decoding never runs code. Each of those
libraries is slow to import, and is imported only when a value of its own is met.
"""

import io
from typing import Any, TypeVar

from msgspec import msgpack

_Value = TypeVar("_Value")


def encode(value: object) -> bytes:
    return msgpack.encode(value, enc_hook=to_plain)


def decode(content: bytes | memoryview, type: type[_Value]) -> _Value:
    """Return the value that `encode` was given. `type` says where its arrays and frames are."""
    return msgpack.decode(content, type=type, dec_hook=_from_plain)


def to_plain(value: Any) -> object:
    """Return an array or a frame in a form that MessagePack can hold."""
    content = io.BytesIO()
    match _library(type(value)), type(value).__name__:
        case "numpy", "ndarray":
            import numpy as np

            np.save(content, value, allow_pickle=False)
        case "numpy", _:
            return value.item()
        case "scipy", "csr_array":
            return value.shape, value.data, value.indices, value.indptr
        case "polars", "DataFrame":
            value.write_ipc(content, compression="zstd")
        case "polars", "Series":
            return to_plain(value.to_frame())
        case _:
            raise NotImplementedError(f"cannot encode a {type(value)}")
    return content.getbuffer()


def _from_plain(kind: Any, plain: Any) -> object:
    match _library(kind):
        case "numpy":
            return _array(plain)
        case "scipy":
            shape, *arrays = plain
            return kind(tuple(map(_array, arrays)), tuple(shape))
        case "polars":
            import polars as pl

            frame = pl.read_ipc(plain)
            return frame.to_series() if kind is pl.Series else frame
    raise NotImplementedError(f"cannot decode a {kind}")


def _array(content: bytes) -> Any:
    import numpy as np

    return np.load(io.BytesIO(content), allow_pickle=False)


def _library(kind: Any) -> str:
    return str(kind.__module__).partition(".")[0]
