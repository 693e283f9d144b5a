"""cEDH events, from an archive's files through the build to the command and the site."""

import json

import pytest

from decklore.importing import import_paths
from decklore.pipeline.run import build
from tests.handmade import FILLER, store_cards

QUEEN, FRIENDS = ["Black Queen"], ["Black Friend", "Blue Friend"]
# Eight players in the order of their places, after three rounds of two pods. One pod was drawn.
FIELD = [
    (QUEEN, 3, 0, 0),
    (QUEEN, 1, 2, 0),
    (FRIENDS, 1, 2, 0),
    (QUEEN, 0, 2, 1),
    (QUEEN, 0, 2, 1),
    (FRIENDS, 0, 2, 1),
    (FRIENDS, 0, 2, 1),
    (FRIENDS, 0, 3, 0),
]
TOP_OF_FORTY = [(FRIENDS, 5, 0, 0), (FRIENDS, 4, 1, 0)]


def event(number, entries, players):
    decks, standings = [], []
    for place, (commanders, wins, losses, draws) in enumerate(entries, 1):
        player, spell = f"Player {number}-{place}", FILLER[10 * number + place]
        cards = {spell: 1, "Wastes": 99 - len(commanders)}
        decks.append(
            {
                "player": player,
                "result": str(place),
                "mainboard": [{"name": name, "count": count} for name, count in cards.items()],
                "sideboard": [{"name": name, "count": 1} for name in commanders],
            }
        )
        standings.append(
            {"player": player, "rank": place, "wins": wins, "losses": losses, "draws": draws}
        )
    header = {
        "name": f"cEDH Open {number}",
        "format": "EDH",
        "date": f"2025-03-0{number}",
        "url": f"https://melee.gg/Tournament/View/{number}",
        "players": players,
    }
    return {"tournament": header, "decks": decks, "standings": standings}


@pytest.fixture(scope="module")
def imported(reported, tmp_path_factory):
    def prepare(folder):
        archive = tmp_path_factory.mktemp("archive")
        for number, field in enumerate([(FIELD, 8), (FIELD, 8), (TOP_OF_FORTY, 40)], 1):
            (archive / f"open-{number}.json").write_text(json.dumps(event(number, *field)))
        store_cards(folder)
        import_paths(folder, [archive])
        build(folder)

    return reported("cedh", prepare)


@pytest.mark.parametrize(
    ("commanders", "entries", "record", "top_quarter"),
    [(QUEEN, 8, [8, 12, 4], 0.5), (FRIENDS, 10, [2, 18, 4], 0)],
)
def test_only_whole_fields_of_pods_count(imported, cli, commanders, entries, record, top_quarter):
    options = ("--format", "cedh", "--json", "--data", imported.root)
    answer = cli("commander", *commanders, *options).json
    results = answer["results"]
    assert (results["entries"], results["placed"]) == (entries, 8)
    assert [results[key] for key in ("wins", "losses", "draws")] == record
    assert results["win_rate"] == pytest.approx(record[0] / 24, abs=1e-4)
    assert results["format_win_rate"] == pytest.approx(10 / 48, abs=1e-4)
    assert results["top_quarter_rate"] == top_quarter
    assert answer["matchups"] is None


def test_the_site_shows_the_results_and_no_player(imported, visitor):
    page = visitor.open(imported, "commander.html", name=QUEEN[0], format="cedh")
    rates = visitor.column("Tournament results", "Rate")
    assert [rate.split()[0] for rate in rates] == ["33.3%", "50.0%"]
    assert visitor.column("Tournament results", "All commanders") == ["20.8%", "25.0%"]
    assert "won 8, lost 12, drew 4" in page.inner_text("main")

    visitor.open(imported, "cedh/commanders.html")
    assert "33.3%" in page.locator("tr", has_text=QUEEN[0]).inner_text()
    assert "Player 1" not in page.content()
