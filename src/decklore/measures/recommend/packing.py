"""The recommenders as plain bytes, in parts, so that formats share what they have in common."""

import io
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from decklore.measures.recommend.model import Recommender
from decklore.measures.recommend.model_data import CardFacts, CardLists, ModelData, Popularity
from decklore.measures.recommend.trees import Trees

_Part = TypeVar("_Part")


def pack(models: Mapping[str, Recommender]) -> Iterator[tuple[str, str | None, bytes]]:
    """Each part's name, its format if it has one, and its content."""
    encode = msgspec.msgpack.Encoder(enc_hook=_array_bytes).encode
    first = next(iter(models.values()))
    yield "facts", None, encode(first.known.facts)
    yield "profiles", None, encode(first.known.profiles)
    yield "trees", None, encode(first.trees)
    for format, model in models.items():
        yield "decks", format, encode(model.known.decks)
        yield "popularity", format, encode(model.known.popularity)


def unpack(parts: Mapping[str, bytes], format: str) -> Recommender:
    def decode(name: str, kind: type[_Part]) -> _Part:
        return msgspec.msgpack.decode(parts[name], type=kind, dec_hook=_array)

    known = ModelData(
        format,
        decode("facts", CardFacts),
        decode("profiles", CardLists),
        decode("decks", CardLists),
        decode("popularity", Popularity),
    )
    return Recommender(known, decode("trees", Trees))


def _array_bytes(array: Any) -> memoryview:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return content.getbuffer()


def _array(_kind: type, content: bytes) -> Any:
    return np.load(io.BytesIO(content), allow_pickle=False)
