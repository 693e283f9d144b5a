"""Convert the recommenders to bytes and back, in parts, so that formats share what is common."""

from collections.abc import Iterator, Mapping

from decklore.codec import decode, encode
from decklore.measures.recommend.model import Recommender
from decklore.measures.recommend.model_data import CardFacts, CardLists, ModelData, Popularity
from decklore.measures.recommend.ranker import Ranker


def pack(models: Mapping[str, Recommender]) -> Iterator[tuple[str, str | None, bytes]]:
    """Yield each part's name, its format (None if all formats share it) and its content."""

    first = next(iter(models.values()))
    yield "facts", None, encode(first.data.facts)
    yield "profiles", None, encode(first.data.profiles)
    yield "ranker", None, encode(first.ranker)
    for format, model in models.items():
        yield "decks", format, encode(model.data.decks)
        yield "popularity", format, encode(model.data.popularity)


def unpack(parts: Mapping[str, bytes], format: str) -> Recommender:
    """Rebuild one format's recommender from its own parts and the shared ones, given by name."""
    data = ModelData(
        format,
        decode(parts["facts"], CardFacts),
        decode(parts["profiles"], CardLists),
        decode(parts["decks"], CardLists),
        decode(parts["popularity"], Popularity),
    )
    return Recommender(data, decode(parts["ranker"], Ranker))
