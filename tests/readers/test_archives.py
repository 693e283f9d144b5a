"""What the archive's scraper writes, beyond its documented schema."""

import json

import pytest

from decklore.importing.archives import read_event
from decklore.importing.file_kinds import kind_of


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


def capitalised(tmp_path, players=("Zed", "Yan"), wins=(2, 0), **tournament):
    deck = {
        "Date": None,
        "AnchorUri": "https://www.mtgo.com/decklist/trial#deck_Zed",
        "Mainboard": [{"Count": 99, "CardName": "Bog"}],
        "Sideboard": [{"Count": 1, "CardName": "A"}],
    }
    ranks = {"Zed": 1, "Yan": 2}
    event = {
        "Tournament": {"Date": "2026-03-07T00:00:00Z", "Uri": "https://www.mtgo.com/decklist/trial"}
        | tournament,
        "Decks": [deck | {"Player": name, "Result": f"{ranks[name]}th Place"} for name in players],
        "Standings": [
            {"Rank": rank, "Player": name, "Wins": won, "Losses": 0}
            for (name, rank), won in zip(ranks.items(), wins, strict=True)
        ],
    }
    (path := tmp_path / "event.json").write_text(json.dumps(event))
    return path


@pytest.mark.parametrize(
    ("stated", "name", "format"),
    [
        ({"Formats": "Commander"}, "Duel Commander Trial", "duel"),
        ({}, "Duel Commander League", "duel"),
        ({"Formats": ["EDH"]}, "Spring cEDH Open", "cedh"),
        ({"Formats": "Duel Commander"}, "Cup", "duel"),
        ({"Formats": "Commander"}, "Cup", None),
        ({"Formats": "Modern"}, "Modern at the cEDH Open", None),
        ({}, "Modern League", None),
    ],
)
def test_an_events_name_settles_a_vague_format(tmp_path, stated, name, format):
    path = capitalised(tmp_path, Name=name, **stated)
    assert kind_of(path) == ("event" if format else "other event")
    assert {deck.format for deck in read_event(path, pytest.fail) or []} == {format} - {None}


def test_capitalised_keys_give_the_whole_record_and_no_player(tmp_path):
    first, _ = read_event(capitalised(tmp_path, Name="cEDH Cup", PlayerCount=9), pytest.fail)
    assert (first.source, first.source_id, str(first.updated)) == ("mtgo", "trial/1", "2026-03-07")
    assert (first.commanders, first.cards) == (["A"], {"Bog": 99})
    assert (first.event_size, first.standing, first.wins) == (9, 1, 2)
    assert "Zed" not in repr(first)


def test_records_in_which_nobody_won_are_unknown(tmp_path):
    decks = read_event(capitalised(tmp_path, wins=(0, 0), Name="cEDH Cup"), pytest.fail)
    assert {(deck.wins, deck.losses) for deck in decks} == {(None, None)}


def test_a_player_listed_twice_is_one_entry_and_the_others_keep_their_ids(tmp_path):
    decks = read_event(capitalised(tmp_path, ["Zed", "Zed", "Yan"], Name="cEDH Cup"), pytest.fail)
    assert [(deck.source_id, deck.standing) for deck in decks] == [("trial/1", 1), ("trial/3", 2)]
