"""`together` counts every deck, whichever the model was fitted on."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.bitsets import pair_counts
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.stages.models import with_together
from decklore.pipeline.step_cache import StepRunner
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld


@given(st.integers(1, 200), st.integers(1, 600), st.integers(0, 99))
def test_pair_counts_are_entries_of_the_product(decks, count, seed):
    rng = np.random.default_rng(seed)
    plays, pairs = (rng.random((decks, 12)) < 0.4).astype(int), rng.integers(12, size=(count, 2))
    found = pair_counts(csr_array(plays.astype(np.uint8)), pairs)
    assert found.tolist() == (plays.T @ plays)[*pairs.T].tolist()


def test_all_decks_of_a_format_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("decklore.pipeline.subset.SHARD_DECKS", 40)
    world, folder = KnownWorld(250, tournaments=0.5), DataFolder(tmp_path)
    world.store_cards(folder)
    RawStore(folder).add(world.decks())
    accepted, names = accept_decks(folder), ["Sunstone Ring", "Quickstep Boots"]
    pair = [accepted.catalog.require(name).card_id for name in names]
    formats, decks = ["commander", "duel"], accepted.decks
    rows = pl.DataFrame({"card_id": pair[0], "other_id": pair[1], "is_counted": [True, False]})
    holding = [deck.source_id for deck in world.decks() if deck.cards.keys() >= {*names}]
    counts = [decks.filter(pl.col("source_id").is_in(holding), format=f).height for f in formats]
    found = pl.concat(
        with_together(rows[number], decks.filter(format=format), accepted.lists, StepRunner())
        for number, format in enumerate(formats)
    )
    assert min(counts) > 0
    assert found.select("together", "rests_on").rows() == list(
        zip(counts, ["both", "decks"], strict=True)
    )
