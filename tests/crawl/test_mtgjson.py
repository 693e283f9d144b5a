import hashlib
import json
import lzma

import pytest

from decklore.demo.world import World
from decklore.store.cards import snapshots
from decklore.store.catalog import load_catalog
from tests.crawl.stub import Answer

WORLD = World(0)
CARD = next(iter(WORLD.cards))


class Files(dict):
    """MTGJSON's downloads. A checksum is of the file, unless one is put in beside it."""

    def __call__(self, visit):
        name = visit.path[1:]
        if name not in self and (content := self.get(name.removesuffix(".sha256"))):
            return hashlib.sha256(content).hexdigest()
        return self.get(name, Answer(404))


def packed(data):
    return lzma.compress(json.dumps({"data": data}).encode(), preset=0)


@pytest.fixture
def files():
    sets = json.loads(WORLD.mtgjson["SetList.json"])["data"]
    return Files(
        WORLD.mtgjson
        | {
            "SetList.json.xz": packed([*sets, {"code": "SLD"}]),
            "SLD.json.xz": packed({"cards": [{"name": CARD, "flavorName": "In Disguise"}]}),
        }
    )


def test_cards_names_and_precons_are_downloaded_only_when_changed(
    serve, crawl, folder, stored, files
):
    site = serve(files)
    assert crawl(site, "mtgjson").outcome == "done"
    assert load_catalog(folder).find("In Disguise").name == CARD
    assert sorted(stored()) == sorted(deck.source_id for deck in WORLD.precons)

    site.log.clear()
    files["AtomicCards.json"] += b"\n"
    assert "New card list" in crawl(site, "mtgjson").message
    downloads = [path for path in site.paths[1:] if not path.endswith(".sha256")]
    assert downloads == ["/AtomicCards.json"]


def test_the_budget_holds_up_precons_but_never_cards(serve, crawl, folder, stored, files):
    site = serve(files)
    assert crawl(site, "mtgjson", minutes=1e-9).outcome == "budget"
    assert load_catalog(folder).find(CARD)
    assert stored() == {}
    assert [crawl(site, "mtgjson", max_decks=1).new for _ in range(3)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ({"AtomicCards.json.sha256": "0" * 64}, "does not match its checksum"),
        ({"AtomicCards.json.sha256": "<p>Hello</p>"}, "no SHA-256 checksum"),
        ({"AtomicCards.json": b'{"data": {}}'}, "no longer parses"),
    ],
)
def test_the_last_good_copy_is_kept(serve, crawl, folder, files, damage, problem):
    site = serve(files)
    crawl(site, "mtgjson")
    good = snapshots(folder, "AtomicCards")
    files.update(damage)
    result = crawl(site, "mtgjson")
    assert (result.outcome, snapshots(folder, "AtomicCards")) == ("failed", good)
    assert problem in result.message


def test_a_broken_precon_does_not_hold_up_the_others(serve, crawl, files):
    files[next(name for name in files if name.startswith("decks/"))] = b"{}"
    result = crawl(serve(files), "mtgjson")
    assert (result.outcome, result.new, result.failed) == ("failed", 1, 1)
