"""What the archive's scraper writes, beyond its documented schema."""

import json

import pytest

from decklore.importing.archives import read_event


def test_impossible_losses_blank_lines_and_an_empty_name_cost_no_deck(tmp_path):
    blank = {"count": 0, "name": "Unknown Card"}
    event = {
        "tournament": {"url": "https://www.mtgo.com/a", "format": "Duel Commander", "name": ""},
        "decks": [
            {
                "player": "Zed",
                "result": 0,
                "mainboard": [{"count": 99, "name": "Bog"}, blank],
                "sideboard": [{"count": 1, "name": "A"}, blank],
            }
        ],
        "standings": [{"player": "Zed", "rank": 2, "wins": 3, "losses": -3, "draws": 0}],
    }
    path = tmp_path / "event.json"
    path.write_text(json.dumps(event))

    [deck] = read_event(path, on_problem=pytest.fail)

    assert (deck.commanders, deck.cards, deck.event) == (["A"], {"Bog": 99}, None)
    assert (deck.standing, deck.wins, deck.losses) == (2, 3, None)
