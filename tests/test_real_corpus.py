"""The real decks: how many pass the rules, and whether famous pairs come out on top."""

import polars as pl
import pytest

from decklore.cards.frame import with_names
from decklore.importing import import_paths
from decklore.measures.pairs.graph import find_communities, synergy_graph
from decklore.measures.pairs.strong_pairs import strong_pairs
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder

pytestmark = pytest.mark.xdist_group("real corpus")


@pytest.fixture(scope="module")
def accepted(shared, tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("real"))
    import_paths(folder, [*shared.glob("cards/*.json.xz"), *shared.glob("decks/*.jsonl.gz")])
    return accept_decks(folder)


def shown_pairs(accepted, format, identity):
    decks = accepted.lists.shard(accepted.decks.filter(format=format, identity=identity)).matrix()
    pairs = strong_pairs(decks, None, accepted.cards).pairs
    return with_names(pairs, accepted.cards).filter(~pl.col("is_land_pair"))


@pytest.mark.parametrize(
    ("source", "decks", "least_share"),
    [
        ("edhrec_casual", 8_945, 0.97),
        ("cedh_tournaments", 11_184, 0.97),
        ("duel_mtgtop8", 37_529, 0.97),
        ("precons", 192, 0.97),
        ("moxfield_casual", 1_141, 0.93),
        ("duel_mtgo", 10_268, 0.83),
    ],
)
def test_most_decks_pass_even_without_aliases(accepted, source, decks, least_share):
    kept = accepted.matrix.decks.filter(source=source).height
    rejected = accepted.rejections.filter(source=source)
    assert kept + rejected.height == decks
    assert kept + rejected.filter(reason="duplicate").height >= least_share * decks


@pytest.mark.parametrize(
    ("format", "identity", "pair"),
    [
        ("cedh", "UB", ("Dramatic Reversal", "Isochron Scepter")),
        ("cedh", "UBR", ("Dualcaster Mage", "Twinflame")),
        ("commander", "B", ("Chain of Smog", "Professor Onyx")),
        ("commander", "WBG", ("Exquisite Blood", "Sanguine Bond")),
    ],
)
def test_famous_combos_are_among_the_ten_strongest(accepted, format, identity, pair):
    top = shown_pairs(accepted, format, identity).head(10)
    assert pair in top.select("card_a", "card_b").rows()


def test_mono_black_falls_into_its_archetypes(accepted):
    graph = synergy_graph(shown_pairs(accepted, "commander", "B"))
    community = dict(find_communities(graph).rows())
    archetypes = [
        ("Entomb", "Buried Alive"),
        ("Carrion Feeder", "Viscera Seer"),
        ("Liliana's Caress", "Waste Not"),
        ("Basilica Screecher", "Pontiff of Blight"),
    ]
    assert all(community[first] == community[second] for first, second in archetypes)
    assert len({community[first] for first, _ in archetypes}) == len(archetypes)
