"""A list that was played several times is found by any of its entries."""

from datetime import date

import pytest

import decklore
from decklore.pipeline.run import build
from decklore.site.report.site import Site
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("entries"))
    store_cards(folder)
    same = {"format": "duel", "cards": {"Trinket 1": 1}}
    RawStore(folder).add(
        [
            raw_deck("1", source="file", updated=date(2024, 1, 1), **same),
            raw_deck(
                "2", source="club", updated=date(2024, 3, 1), event="Spring", standing=4, **same
            ),
            raw_deck(
                "3", source="cup", updated=date(2024, 6, 1), event="Summer", standing=1, **same
            ),
            raw_deck("4", source="file", updated=date(2024, 1, 9), format="duel"),
        ]
    )
    build(folder)
    with decklore.open(folder.root) as opened:
        yield opened


@pytest.mark.parametrize(
    ("conditions", "lists"),
    [
        ({"source": "club"}, 1),
        ({"source": "file"}, 2),
        ({"since": "2024-05"}, 1),
        ({"since": "2024-04", "until": "2024-05"}, 0),
        ({"where": "standing = 4"}, 1),
        ({"where": "standing = 1", "source": "cup"}, 1),
        ({"where": "standing = 1", "source": "club"}, 0),
    ],
)
def test_one_entry_must_meet_all_conditions(corpus, conditions, lists):
    assert len(corpus.select(format="duel", **conditions)) == lists


def test_a_list_keeps_its_best_finish(corpus):
    found = corpus.sql("select source, event, standing from decks order by source_id")
    assert found.rows() == [("file", "Summer", 1), ("file", None, None)]


def test_answers_describe_the_entries_that_matched(corpus):
    assert str(corpus.select(since="2024-02").sample) == (
        "2 entries of 1 list at 2 events, 2024-03-01 to 2024-06-01, from club and cup"
    )
    assert corpus.played_with(commanders="Black Queen", since="2024-05")["card"].to_list() == [
        "Trinket 1"
    ]


def test_the_site_says_why_it_has_no_results_or_trends(corpus):
    page = Site(corpus).read("duel/index.html").decode()
    assert "no source here lists every player" in page
    assert "do not span two periods" in page


def test_a_change_of_sources_is_pointed_out(corpus):
    assert (
        "file gives 100% of the entries before and 0% after" in corpus.compare("2024-02")["caution"]
    )
