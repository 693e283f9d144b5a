import os
import shutil
from json import dumps, loads

import pytest
from filelock import FileLock
from msgspec.structs import replace

from decklore.pipeline.run import build
from decklore.site.report.site import write_report
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld
from tests.site.browsing import BANNED, HOSTILE, Visitor


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    """`reported(name, prepare)`: a data folder with its report, made once for all workers."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def once(name, prepare):
        folder = DataFolder(base / f"report-{name}")
        with FileLock(folder.root.with_suffix(".lock")):
            if not folder.report.exists():
                folder.root.mkdir(exist_ok=True)
                prepare(folder)
                write_report(folder)
        return folder

    return once


@pytest.fixture(scope="session")
def demo(reported, built):
    return reported("demo", lambda new: shutil.copy(DataFolder(built).database, new.database))


@pytest.fixture(scope="session")
def empty(reported):
    """Its only deck was rejected."""

    def prepare(folder):
        world = KnownWorld(1)
        world.store_cards(folder)
        with folder.writing():
            RawStore(folder).add([replace(world.deck(0), cards={"Swamp": 1})])
        build(folder)

    return reported("empty", prepare)


@pytest.fixture(scope="session")
def hostile(reported):
    """Undated decks that do not count as invented, with a ban, and markup in all their text."""

    def renamed(names):
        return [HOSTILE.get(name, name) for name in names]

    def prepare(folder):
        world = KnownWorld(1000)
        for old, new in HOSTILE.items():
            cards = world.mtgjson["AtomicCards.json"]
            world.mtgjson["AtomicCards.json"] = cards.replace(
                old.encode(), dumps(new)[1:-1].encode()
            )
        atomic = loads(world.mtgjson["AtomicCards.json"])
        atomic["data"][BANNED][0]["legalities"]["commander"] = "Banned"
        world.mtgjson["AtomicCards.json"] = dumps(atomic).encode()
        world.store_cards(folder)
        decks = [
            replace(
                deck,
                source=HOSTILE["a source"],
                commanders=renamed(deck.commanders),
                cards=dict(zip(renamed(deck.cards), deck.cards.values(), strict=True)),
                updated=None,
                url="javascript:alert(1)",
            )
            for deck in world.decks()
            if "Swamp" in deck.cards and not deck.cards.keys() & {"Island", "Forest", "Mountain"}
        ]
        unknown = replace(decks[0], source="topdeck", cards={HOSTILE["no card"]: 99})
        with folder.writing():
            RawStore(folder).add([*decks, unknown])
        build(folder)

    return reported("hostile", prepare)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    from benchmarks.report import CHROMIUM, launch

    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visitor(browser):
    """A browser tab. The test fails if it logs an error or asks for anything but a local file."""
    yield from _visit(browser, viewport={"width": 1280, "height": 900})


@pytest.fixture
def phone(browser):
    yield from _visit(browser, viewport={"width": 360, "height": 740}, has_touch=True)


def _visit(browser, **device):
    visitor = Visitor(browser.new_page(permissions=["clipboard-read", "clipboard-write"], **device))
    visitor.page.set_default_timeout(15_000)
    yield visitor
    visitor.page.close()
    assert visitor.problems == visitor.requests == []
