import tempfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.decks import rules
from decklore.errors import InputError
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.handmade import FACES, FILLER, raw_deck, store_cards

LURRUS = "Lurrus of the Dream-Den"


def accept(root, decks):
    folder = DataFolder(root)
    store_cards(folder)
    RawStore(folder).add(decks)
    return accept_decks(folder)


def names_only(names):
    return raw_deck(cards=dict.fromkeys(names), size=None)


def quantities(accepted, row=0):
    entries = accepted.lists.shard(accepted.decks[row]).lists.entries
    names = accepted.cards["name"][entries["card_id"].tolist()]
    return dict(zip(names, entries["quantity"].tolist(), strict=True))


@pytest.mark.parametrize(
    ("deck", "reason", "named"),
    [
        (raw_deck(cards={"Black Quen": 1}), "unknown_card", "Black Quen"),
        (raw_deck(commanders=["Nobody"]), "unknown_card", "Nobody"),
        (raw_deck(companion="Nobody"), "unknown_card", "Nobody"),
        (raw_deck(size=99), "size", "99"),
        (raw_deck(size=101), "size", "101"),
        (raw_deck(cards={}, size=None), "size", "add 99"),
        (raw_deck(commanders=[]), "commander", "no commander"),
        (raw_deck(commanders=["Old Spell"]), "commander", "Old Spell"),
        (raw_deck(commanders=["Black Queen", "Blue Friend"]), "commander", "Blue Friend"),
        (raw_deck(cards={"Red Spell": 1}), "colour", "Red Spell"),
        (raw_deck(cards={"Hot": 1, "Hot/Cold": 1}), "singleton", "Hot // Cold"),
        (raw_deck(cards={"Wraith": 10}), "singleton", "Wraíth"),
        (raw_deck(cards={"Black Queen": 2}, size=101), "singleton", "Black Queen"),
        (raw_deck(cards={"Dear Statue": 1}, companion=LURRUS), "commander", "Dear Statue"),
        (raw_deck(commanders=["Blue Friend"], companion=LURRUS), "colour", LURRUS),
        (raw_deck(cards={"Hot": 1}, companion="Umori, the Collector"), "commander", "Hot"),
        (raw_deck(cards={LURRUS: 1, "Dear Statue": 1}, size=101), "size", "101"),
        (raw_deck("1", ["Chameleon"], {"Red Spell": 1, "Blue Spell": 1}), "colour", "Red Spell"),
        (names_only(["Swamp", *FILLER[:57]]), "size", "59 names"),
        (names_only(FILLER[:98]), "size", "none can fill"),
        (names_only(["Wraith", *FILLER[:80]]), "size", "none can fill"),
        (names_only(FILLER), "size", "101"),
    ],
)
def test_rejections_give_a_reason_and_name_the_card(tmp_path, deck, reason, named):
    accepted = accept(tmp_path, [deck])
    [(_, _, found, detail)] = accepted.rejections.rows()
    assert (found, len(accepted.matrix)) == (reason, 0)
    assert named in detail


@pytest.mark.parametrize(
    ("deck", "expected"),
    [
        (raw_deck(cards={"Rat Swarm": 40, "Wraith": 9}), {"has_banned_card": False}),
        (raw_deck(cards={"Outlawed Orb": 1}), {"has_banned_card": True}),
        (raw_deck(cards={"Outlawed Orb": 1}, format="duel"), {"has_banned_card": False}),
        (raw_deck(commanders=["Duel Tyrant"], format="duel"), {"has_banned_card": True}),
        (raw_deck(cards={"Duel Tyrant": 1}, format="duel"), {"has_banned_card": False}),
        (raw_deck(companion="Lutri, the Spellchaser"), {"has_banned_card": True}),
        (raw_deck(cards={"Black Queen": 1}, size=101), {"commander": "Black Queen"}),
        (raw_deck(commanders=["Black Queen"] * 2, size=101), {"commander": "Black Queen"}),
        (raw_deck(commanders=["Black Queen", "Ferris Wheel"], size=101), {"companion": None}),
        (raw_deck(cards={"Ferris Wheel": 1}, size=101), {"identity": "B"}),
        (raw_deck(commanders=[LURRUS, "Black Queen"], size=101), {"companion": LURRUS}),
        (raw_deck(cards={LURRUS: 1}, size=101), {"companion": LURRUS}),
        (raw_deck(commanders=[LURRUS]), {"commander": LURRUS, "companion": None}),
        (
            raw_deck(commanders=["Blue Friend // Black Friend"], size=99),
            {"commander": "Black Friend + Blue Friend", "identity": "UB"},
        ),
        (raw_deck("1", ["Chameleon", "Blue Friend"], {"Red Spell": 1}), {"identity": "UR"}),
        (raw_deck("1", ["Anarchist"], {"Red Spell": 1}), {"identity": "B"}),
        (raw_deck("1", ["Chameleon"]), {"identity": "C"}),
        (names_only(["Swamp", *FILLER[:58]]), {"has_quantities": False}),
        (names_only(["Rat Swarm", *FILLER[:20]]), {"has_quantities": False}),
        (names_only(FILLER[:99]), {"has_quantities": False}),
    ],
)
def test_accepted_decks(tmp_path, deck, expected):
    accepted = accept(tmp_path, [deck])
    assert accepted.rejections.rows() == []
    row = accepted.decks.row(0, named=True)
    assert {column: row[column] for column in expected} == expected
    if row["has_quantities"]:
        assert sum(quantities(accepted).values()) == 100


def test_unknown_quantities_stay_unknown_but_for_the_commander(tmp_path):
    found = quantities(accept(tmp_path, [names_only(["Swamp", *FILLER[:70]])]))
    assert (found["Black Queen"], found["Swamp"], found["Trinket 0"]) == (1, -1, -1)


def test_the_earliest_copy_stays_and_the_others_keep_their_results(tmp_path):
    decks = [
        raw_deck("undated", cards={"Swamp": 1}),
        raw_deck("b", cards={"Swamp": 2}, updated=date(2024, 1, 1)),
        raw_deck("a", cards={"swamp": 3}, updated=date(2024, 1, 1)),
        raw_deck("0-late", cards={"Swamp": 4}, updated=date(2025, 1, 1), standing=2),
        raw_deck("duel", cards={"Swamp": 4}, format="duel"),
    ]
    accepted = accept(tmp_path, decks)
    assert accepted.decks["source_id"].to_list() == ["a", "duel"]
    assert accepted.rejections["reason"].to_list() == ["duplicate"] * 3
    assert accepted.events.entries.select("source_id", "deck_id").rows() == [("0-late", 0)]


def test_decks_close_to_a_precon_count_for_less(tmp_path):
    def keeping(count):
        return dict.fromkeys(FILLER[:count], 1)

    decks = [raw_deck("X/Box", cards=keeping(49), source="precons")]
    decks += [raw_deck(str(count), cards=keeping(count)) for count in (20, 39)]
    found = accept(tmp_path, decks).matrix.decks.select("precon", "weight").rows()
    assert found == [("X/Box", 0.1), (None, 1.0), ("X/Box", 0.55)]


def test_unresolved_names_count_decks_and_suggest(tmp_path):
    decks = [raw_deck(str(number), cards={"Red Spel": 1}) for number in range(2)]
    assert accept(tmp_path, decks).unresolved_names.rows() == [("Red Spel", 2, "Red Spell")]


def test_an_empty_store_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match="no decks yet"):
        accept(tmp_path, [])


NAMES = sorted({face["name"] for face in FACES} - set(FILLER[3:]) - {"Wastes", "Ferris Wheel"})
LEADERS = [face["name"] for face in FACES if "Legendary" in face["supertypes"]]
DECKS = st.tuples(
    st.lists(st.sampled_from(LEADERS), min_size=1, max_size=2, unique=True),
    st.dictionaries(st.sampled_from(NAMES), st.sampled_from([1, 1, 1, 2, 10]), max_size=3),
    st.sampled_from([100, 100, 100, 101]),
    st.sampled_from(["commander", "duel"]),
)


@settings(max_examples=10)
@given(st.lists(DECKS, min_size=40, max_size=40))
def test_arrays_of_decks_are_judged_like_one_deck_at_a_time(drawn):
    decks = [
        raw_deck(
            str(number), zone, {n: q for n, q in cards.items() if n not in zone}, size, format=f
        )
        for number, (zone, cards, size, f) in enumerate(drawn)
    ]
    with tempfile.TemporaryDirectory() as root:
        accepted = accept(Path(root), decks)
    verdicts = dict(accepted.rejections.select("source_id", "reason").rows())
    flags = dict(accepted.decks.select("source_id", "has_banned_card").rows())

    for raw in decks:
        problems = rules.find_problems(plain_deck(raw, accepted.catalog), raw.format)
        reasons = [p.reason for p in problems if p.reason != "banned" and not p.excused]
        if reasons:
            assert verdicts[raw.source_id] == reasons[0]
        elif verdicts.get(raw.source_id) != "duplicate":
            assert flags[raw.source_id] == any(p.reason == "banned" for p in problems)


def plain_deck(raw, catalog):
    commanders, companion = rules.split_command_zone(list(map(catalog.require, raw.commanders)))
    cards = dict.fromkeys(commanders, 1)
    for name, quantity in raw.cards.items():
        card = catalog.require(name)
        cards[card] = cards.get(card, 0) + quantity
    deck = rules.Deck(commanders, cards, companion)
    if listed := rules.listed_companion(deck):
        del cards[listed]
        return rules.Deck(commanders, cards, listed)
    return deck
