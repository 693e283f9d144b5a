"""Tables of many decks, with a row for each card."""

import csv
import io
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.errors import InputError
from decklore.importing import import_paths
from decklore.importing.deck_tables import TableReader
from decklore.importing.summary import ImportSummary
from decklore.importing.table_files import find_deck_table
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.readers.pool import BLUE_PARTNER, OTHER_RED, PLAIN, RED, RED_PARTNER, names

ALONE = dict.fromkeys(PLAIN, 1) | {"Mountain": 92}
PAIRED = dict.fromkeys(PLAIN[:3], 1) | {"Island": 95}
BOTH = [([RED], ALONE), ([BLUE_PARTNER, RED_PARTNER], PAIRED)]


def as_csv(header, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header.split(","), *rows])
    return text.getvalue()


def named_rows(decks=BOTH):
    """Rows of id, commander, partner, card and quantity, with none for the commanders."""
    return [
        (number, *[*leaders, "N/A"][:2], card, copies)
        for number, (leaders, cards) in enumerate(decks, 1)
        for card, copies in cards.items()
    ]


def marked_rows(leading, other):
    """Rows of id, card, quantity and a mark, with one for each commander."""
    return [
        (number, card, copies, leading if card in leaders else other)
        for number, (leaders, cards) in enumerate(BOTH, 1)
        for card, copies in (cards | dict.fromkeys(leaders, 1)).items()
    ]


NAMED = "deck_id,commander,partner,card_name,quantity"


@pytest.fixture(scope="session")
def read_table(save, catalog):
    def read(content):
        summary = ImportSummary()
        reader = TableReader(find_deck_table(save(content), catalog), catalog, summary)
        return list(reader.decks("t", lambda _, stated: stated or "commander")), summary

    return read


def lists(decks):
    return [(sorted(deck.commanders), deck.cards) for deck in decks]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(NAMED, named_rows()),
        as_csv("Deck URL,Commander 1,Commander 2,Card,Qty", named_rows(), ";"),
        as_csv("name,commander,background,card,count", named_rows()),
        as_csv("id,commander_name,partner,name,amount", named_rows(), "\t"),
        as_csv("commander,partner,card,count", [row[1:] for row in named_rows()]),
        as_csv("deck.id,card.name,quantity,is_commander", marked_rows("t", "f")),
        as_csv("deck,name,count,commander", marked_rows(True, False)),
        as_csv("urlhash,card,qty,board", marked_rows("commanders", "mainboard")),
        as_csv("player,card,qty,zone", marked_rows("sideboard", "main")),
        as_csv(NAMED, [*named_rows(), (1, RED, "", RED, 1), (2, "", "", RED_PARTNER, 1)]),
        as_csv(
            NAMED, [row if row[3] == "Bolt" else ("", "", "", *row[3:]) for row in named_rows()]
        ),
        "My decks\n\n"
        + "".join(as_csv(NAMED, rows) for rows in (named_rows()[:8], named_rows()[8:])),
    ],
)
def test_usual_layouts_give_the_same_decks(read_table, content):
    decks, summary = read_table(content)
    assert (lists(decks), summary.problems) == (BOTH, [])


@settings(max_examples=20)
@given(rows=st.permutations(named_rows()), order=st.permutations(range(5)))
def test_rows_and_columns_may_come_in_any_order(read_table, rows, order):
    header = ",".join(NAMED.split(",")[at] for at in order)
    decks, _ = read_table(as_csv(header, [[row[at] for at in order] for row in rows]))
    assert lists(sorted(decks, key=lambda deck: deck.source_id)) == BOTH


def test_parquet_may_have_typed_columns_and_a_list_of_commanders(read_table):
    rows = [
        {"deck_id": number, "commanders": leaders, "card": card, "quantity": float(copies)}
        | {"date": date(2026, 3, number), "prices": {"usd": 1.0}}
        for number, (leaders, cards) in enumerate(BOTH, 1)
        for card, copies in cards.items()
    ]
    pl.DataFrame(rows).write_parquet(content := io.BytesIO())
    decks, _ = read_table(content.getvalue())
    assert lists(decks) == BOTH
    assert [deck.updated.day for deck in decks] == [1, 2]
    with pytest.raises(InputError, match="damaged"):
        read_table(content.getvalue()[:-20])


def test_parquet_without_a_deck_column_is_one_deck_if_it_names_cards(read_table):
    def parquet(cards):
        pl.DataFrame({"name": cards, "count": 1}).write_parquet(content := io.BytesIO())
        return content.getvalue()

    [deck], _ = read_table(parquet([*PLAIN, "Misspelt"]))
    assert list(deck.cards) == [*PLAIN, "Misspelt"]
    with pytest.raises(InputError, match="name no card"):
        read_table(parquet(["Alpha", "Beta", "Bolt"]))


def test_decks_numbered_within_their_events_keep_results_and_no_player(read_table):
    rows = [
        (number, 1, "Secret", "5-8", 3, "cEDH", leader, partner, card)
        for number, leader, partner, card, _ in named_rows()
    ]
    header = "tournament_id,deck_id,author,standing,wins,format,commander,partner,card_name"
    decks, _ = read_table(as_csv(header, rows))
    assert [(deck.source_id, deck.event_id) for deck in decks] == [
        ("t/1/1", "t/1"),
        ("t/2/1", "t/2"),
    ]
    assert {(d.format, d.standing, d.last_standing, d.wins) for d in decks} == {("cedh", 5, 8, 3)}
    assert decks[0].cards == dict.fromkeys(ALONE), "without a column, quantities are unknown"
    assert "Secret" not in repr(decks)


def test_a_players_name_tells_decks_apart_but_is_not_kept(read_table):
    rows = [(f"Secret{row[0]}", *row[1:]) for row in named_rows([BOTH[0], BOTH[0]])]
    decks, _ = read_table(as_csv("player,commander,partner,card,qty", rows))
    assert len({deck.source_id for deck in decks}) == 2
    assert "Secret" not in repr(decks)


def test_a_column_about_cards_is_not_taken_for_the_decks(read_table):
    rows = [(*row, at + 1, f"2020-01-{at + 1:02}") for at, row in enumerate(named_rows())]
    decks, _ = read_table(as_csv(f"{NAMED},rank,date", rows))
    assert {(deck.standing, deck.updated) for deck in decks} == {(None, None)}


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ((2, "", "", "Fuse", "many"), "line 14: 'many' is not a quantity"),
        ((2, "", "", "Fuse", 1, "stray"), "line 14: more cells than columns"),
        ((2, "", "", "Mountain", 300), "line 10: 398 cards are no deck"),
    ],
)
def test_a_bad_row_costs_only_its_deck(read_table, row, problem):
    decks, summary = read_table(as_csv(NAMED, [*named_rows(), row]))
    assert lists(decks) == BOTH[:1]
    [message] = summary.problems
    assert problem in message


def test_counts_by_commander_and_other_games_are_refused(read_table):
    counts = [(leader, card, 500) for leader in (RED, OTHER_RED) for card in PLAIN]
    with pytest.raises(InputError, match="no deck of 250"):
        read_table(as_csv("commander,card,count", counts))
    cards = [(number, card, 4) for number in (1, 2) for card in ("Bolt", "Pika", "Eevee")]
    with pytest.raises(InputError, match="name no card"):
        read_table(as_csv("deck_id,card,count", cards))


def test_import_finds_a_table_in_a_folder_and_remembers_its_format(data, tmp_path):
    (folder := tmp_path / "in").mkdir()
    rows = [(*row, "EDH") for row in named_rows()] + [(3, "", "", "Bolt", 4, "Modern")]
    (folder / "decks.csv").write_text(as_csv(f"{NAMED},format", rows))
    first = import_paths(DataFolder(data), [folder], "cedh")
    assert (first.fresh_decks, first.other_formats, first.problems) == (2, 1, [])
    assert import_paths(DataFolder(data), [folder]).fresh_decks == 0
    assert RawStore(DataFolder(data)).current()["source"].to_list() == ["files"] * 2


def test_a_table_that_moved_is_the_same_but_another_of_its_name_is_not(data, tmp_path):
    def fresh_decks(place, decks):
        (path := tmp_path / place / "decks.csv").parent.mkdir()
        path.write_text(as_csv(NAMED, named_rows(decks)))
        summary = import_paths(DataFolder(data), [path])
        path.unlink()
        return summary.fresh_decks

    assert [fresh_decks("a", BOTH), fresh_decks("b", BOTH)] == [2, 0]
    assert fresh_decks("c", BOTH[::-1]) == 2
    assert RawStore(DataFolder(data)).current().height == 4


@pytest.mark.parametrize("listed", [[], [BLUE_PARTNER], [BLUE_PARTNER, RED_PARTNER]])
def test_one_decks_commander_and_partner_columns_name_its_commanders(read, listed):
    cards = PAIRED | dict.fromkeys(listed, 1)
    deck = read(as_csv(NAMED, named_rows([(BOTH[1][0], cards)]))).deck
    assert (names(deck.commanders), deck.size) == ([BLUE_PARTNER, RED_PARTNER], 100)


def test_a_cards_own_id_or_legality_or_a_board_does_not_split_one_deck(read):
    rows = [
        (at, "Main" if at else "Sideboard", "legal", card, copies)
        for at, (card, copies) in enumerate(({RED: 1} | ALONE).items())
    ]
    deck = read(as_csv("id,deck,legalities.commander,name,quantity", rows)).deck
    assert (names(deck.commanders), deck.size) == ([RED], 100)


def test_the_owners_of_one_decks_cards_do_not_split_it(read):
    rows = [("Ann" if card < "D" else "Bo", card, n) for card, n in ({RED: 1} | ALONE).items()]
    assert read(as_csv("owner,name,quantity", rows)).deck.size == 100


def test_a_question_about_one_deck_refuses_a_table_of_several(read):
    with pytest.raises(InputError, match="several decks"):
        read(as_csv(NAMED, named_rows()))
