"""Matches, from an archive's rounds to the tables."""

import json
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import convert
from msgspec.structs import replace

import decklore
from decklore.importing import import_paths
from decklore.importing.archive_rounds import ArchivedRound, link_matches
from decklore.importing.archives import read_event
from decklore.measures.metagame.results import matchups
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw.batches import digest_of, read_batch
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck, store_cards

NAMES = ("Zebulon", "Yolanda", "Xerxes", "Wilhelmina")
PLAY_OFF = {"Semifinals": [(0, 3, "2-1"), (1, 2, "2-0")], "Final": [(0, 1, "2-1")]}


def event(rounds=PLAY_OFF, site="www.mtgo.com", names=NAMES, ranks=(4, 3, 2, 1)):
    decks = [
        {
            "player": name,
            "result": str(seat + 1),
            "anchor_uri": f"https://{site}/trial#deck_{name}",
            "mainboard": [{"name": FILLER[seat], "count": 1}, {"name": "Wastes", "count": 98}],
            "sideboard": [{"name": "Black Queen", "count": 1}],
        }
        for seat, name in enumerate(names)
    ]
    players = [*names, "-"]
    header = {"date": "2025-03-01", "url": f"https://{site}/trial", "format": "Duel Commander"}
    return {
        "tournament": header | {"name": "Trial", "players": 4},
        "decks": decks,
        "standings": [{"player": n, "rank": r} for n, r in zip(names, ranks, strict=True)],
        "rounds": [
            {
                "round_name": name,
                "matches": [
                    {"player_1": players[a], "player_2": players[b], "result": score}
                    for a, b, score in matches
                ],
            }
            for name, matches in rounds.items()
        ],
    }


@pytest.fixture
def write(tmp_path):
    def write_event(content):
        (path := tmp_path / "event.json").write_text(json.dumps(content))
        return path

    return write_event


@pytest.fixture
def read(write):
    return lambda content: read_event(write(content), pytest.fail)


@pytest.fixture
def folder(tmp_path):
    store_cards(folder := DataFolder(tmp_path / "data"))
    return folder


def won(accepted):
    wins = accepted.events.matches.filter(result="win")
    assert accepted.events.matches.height == 2 * wins.height
    return [
        (r, a[-1], b[-1]) for r, a, b in wins["round", "source_id", "opponent_source_id"].rows()
    ]


WON = [("Semifinals", "1", "4"), ("Semifinals", "2", "3"), ("Final", "1", "2")]


def test_matches_and_swiss_ranks_reach_the_tables_without_any_name(folder, write):
    import_paths(folder, [write(event())])
    accepted = accept_decks(folder)
    assert won(accepted) == WON
    places = accepted.events.entries["standing", "swiss_rank"]
    assert places.rows() == [(1, 4), (2, 3), (3, 2), (4, 1)]
    stored = str([read_batch(path).to_pylist() for path in RawStore(folder).batches()])
    assert "Semifinals" in stored
    assert not any(name in stored for name in NAMES)


@pytest.mark.parametrize(
    ("round_name", "match", "expected"),
    [
        ("Final", (0, 1, "2-1-0"), ("win", 2, 1)),
        ("Round 1", (0, 1, " 0 – 2 "), ("loss", 0, 2)),
        ("Round 1", (1, 0, "1-0"), ("loss", 0, 1)),
        ("Round 1", (0, 1, "1-1-1"), ("draw", 1, 1)),
        ("Round 1", (0, 1, "0-0-3"), ("draw", 0, 0)),
        ("Final", (1, 0, "1-1"), ("win", 1, 1)),
        ("Top 8", (0, 1, ""), ("win", None, None)),
        ("Round 1", (0, 1, None), None),
        ("Round 1", (0, 4, "2-0-0"), None),
        ("Final", (0, 0, "0-0-0"), None),
    ],
)
def test_scores_as_archives_spell_them(read, round_name, match, expected):
    winner = read(event({round_name: [match]}))[0]
    assert (winner.rounds and winner.rounds[0][3:]) == expected


def test_capitalised_keys_read_the_same(read):
    text = json.dumps(event())
    for usual in (
        "tournament",
        "rounds",
        "round_name",
        "matches",
        "player_1",
        "player_2",
        "result",
    ):
        text = text.replace(f'"{usual}"', f'"{usual.title().replace("_", "")}"')
    assert read(json.loads(text)) == read(event())


def test_a_name_that_two_decks_share_links_to_neither(read):
    decks = read(event(names=(*NAMES[:3], NAMES[2])))
    assert [[match.round for match in deck.rounds or []] for deck in decks] == [
        ["Final"],
        ["Final"],
        [],
        [],
    ]


def test_faulty_rounds_are_reported_and_cost_no_deck(write):
    problems = []
    decks = read_event(write(event() | {"rounds": [{"matches": 7}]}), problems.append)
    assert [deck.rounds for deck in decks] == [None] * 4
    assert len(problems) == 1
    assert "event.json, rounds" in problems[0]


@pytest.mark.parametrize(
    ("site", "ranks", "kept"),
    [
        ("mtgo.com", (1, 2, 3, 4), 2),
        ("melee.gg", (1, 2, 3, 4), None),
        ("melee.gg", (2, 1, 3, 4), 1),
    ],
)
def test_standings_that_may_be_final_are_no_swiss_rank(read, site, ranks, kept):
    assert read(event(site=site, ranks=ranks))[1].swiss_rank == kept


@given(
    st.lists(st.tuples(*[st.sampled_from("abcd")] * 2, st.text("012-– x", max_size=5))),
    st.sampled_from(["Final", "Round 1", None]),
)
def test_every_match_has_two_opposite_sides(played, name):
    decks = {player: raw_deck(player, standing=ord(player)) for player in "abc"}
    listed = [{"player_1": a, "player_2": b, "result": score} for a, b, score in played]
    rounds = [convert({"round_name": name, "matches": listed}, ArchivedRound)]
    linked = link_matches(rounds, decks)
    sides = Counter((id, *match[2:]) for id, matches in linked.items() for match in matches)
    other = {"win": "loss", "loss": "win", "draw": "draw"}
    assert sides == {(b, a, other[r], y, x): n for (a, b, r, x, y), n in sides.items()}


def test_importing_again_adds_matches_and_changes_no_deck(folder, write):
    import_paths(folder, [write(event({}, ranks=[None] * 4))])
    assert won(accept_decks(folder)) == []
    again = import_paths(folder, [write(event())])
    assert again.stored == [
        "Tournament events: 4 decks (4 unchanged but for matches or Swiss rank)."
    ]
    assert "(4 unchanged)" in import_paths(folder, [write(event())]).stored[0]
    assert won(accept_decks(folder)) == WON


def test_a_deck_without_matches_keeps_the_digest_that_format_2_gave_it():
    assert digest_of(raw_deck(standing=1)) == 3102244080952978818


def test_a_correction_outlasts_an_import_that_adds_matches_and_keeps_its_matches(folder, write):
    plain, corrected = (event({}, ranks=[None] * 4) for _ in range(2))
    corrected["decks"] = [corrected["decks"][0]]
    corrected["decks"][0]["mainboard"][0]["name"] = FILLER[9]
    import_paths(folder, [write(plain)])
    import_paths(folder, [write(corrected)], replace=True)
    assert "1 outranked" in import_paths(folder, [write(event())]).stored[0]
    assert won(accept_decks(folder)) == WON


@pytest.mark.parametrize("has_rounds", [True, False])
def test_an_event_that_two_sources_report_has_its_matches_once(accept, read, has_rounds):
    renamed = {"Round 1": [], **{f"The {name}": matches for name, matches in PLAY_OFF.items()}}
    best = read(event(renamed if has_rounds else {}, site="aaa.example"))
    accepted = accept(best + read(event()))
    assert [match[1:] for match in won(accepted)] == [match[1:] for match in WON]
    assert set(accepted.events.matches["source"]) == {"aaa"}


def test_a_rejected_deck_has_matches_only_if_another_source_has_its_list(accept, read):
    decks = read(event())
    decks[3] = replace(decks[3], cards={"No Such Card": 99})
    assert won(accept(decks)) == WON[1:]
    assert sorted(won(accept(read(event({}, site="other.example"))))) == sorted(WON)


def test_the_worlds_matches_add_up_to_its_records_and_matchups(built, cli):
    with decklore.open(built) as corpus:
        unlike = corpus.sql(
            "select source_id from tournament_results join matches using (source, source_id) "
            "group by source_id, wins having wins <> count(*) filter (result = 'win')"
        )
        counted = corpus.sql(
            "select a.commander, b.commander as opponent, count(*) filter (result = 'win'), "
            "count(*) filter (result = 'loss') from matches join decks a using (deck_id) "
            "join decks b on b.deck_id = opponent_deck_id where a.commander <> b.commander "
            "group by all order by all"
        )
        table = corpus.sql("select commander, opponent, wins, losses from matchups order by all")
    assert unlike.is_empty()
    assert table.height > 20
    assert table.rows() == counted.rows()
    commander, opponent, wins, losses = max(table.rows(), key=lambda row: row[2] + row[3])
    asked = ("commander", *commander.split(" + "), "--format", "duel", "--data", built)
    shown = cli(*asked, "--json").json["matchups"]
    assert list(shown["opponents"][0].values())[:3] == [opponent, wins, losses]
    own = table.filter(commander=commander)
    assert shown["matches"] == own["wins"].sum() + own["losses"].sum()
    assert f"From {shown['matches']} matches" in cli(*asked).out


def test_a_matchups_interval_is_wilsons_and_widens_if_players_return():
    def lier(lists):
        entries = pl.DataFrame({"source_id": range(66), "deck_id": lists}).with_columns(
            source=0, played=0, commander=pl.Series(["Lier", "Phlage"] * 33)
        )
        matches = pl.DataFrame(
            {"source_id": range(0, 66, 2), "result": ["win"] * 23 + ["loss"] * 10}
        ).with_columns(
            source=0, opponent_source=0, event_id=0, opponent_source_id=pl.col("source_id") + 1
        )
        return matchups(matches, entries)["win_rate", "win_rate_low", "win_rate_high"].row(0)

    assert lier(range(66)) == pytest.approx((23 / 33, 0.5266, 0.8262), abs=1e-4)
    assert lier([0, 1] * 33)[1] < 0.5
