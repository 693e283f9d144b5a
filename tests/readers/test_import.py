import gzip
import io
import json
import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.cards.aliases import printing_aliases, read_aliases
from decklore.errors import InputError
from decklore.importing.corpora import read_corpus
from decklore.importing.corpus_lines import MAX_LINE_LENGTH
from decklore.importing.summary import ImportSummary
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore, read_batch
from tests.handmade import store_cards
from tests.readers.pool import NINETY_NINE, RED
from tests.readers.styles import mtgjson_deck

DECK = f"Commander\n1 {RED}\n\n{NINETY_NINE}"


def line(number, **changes):
    deck = {"source": "club", "format": "commander", "id": f"d{number}", "date": None}
    return json.dumps(deck | {"commanders": [RED], "cards": {"Mountain": 99}} | changes) + "\n"


def event(url, anchors, format="Duel Commander", **more):
    decks = [
        {
            "date": "2026-03-04",
            "player": f"Secret{place}",
            "result": str(place),
            "anchor_uri": anchor,
            "mainboard": [{"count": 90, "name": "Mountain"}, {"count": 9, "name": "Mountain"}],
            "sideboard": [{"count": 1, "name": RED}],
        }
        for place, anchor in enumerate(anchors, start=1)
    ]
    tournament = {"name": "Cup", "url": url, "format": format, "players": 25}
    return json.dumps({"tournament": tournament, "decks": decks} | more)


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def empty(tmp_path):
    return tmp_path / "empty"


def stored(data, *columns):
    decks = {
        (deck["source"], deck["source_id"]): deck
        for batch in RawStore(DataFolder(data)).batches()
        for deck in read_batch(batch).to_pylist()
    }
    return [(*key, *(deck[column] for column in columns)) for key, deck in decks.items()]


def contents(data):
    return {path: path.read_bytes() for path in (data / "raw").rglob("*") if path.is_file()}


def test_files_are_told_by_content_in_any_order_and_twice_is_once(cli, put, card_list, empty):
    paths = [
        put("a", DECK.replace("Bolt", "Zap")),
        put("b", gzip.compress(line(1).encode())),
        put("c", "alias\tname\nZap\tBolt\n"),
        put("d", json.dumps({"data": [{"code": "ABC", "releaseDate": "2020-01-02"}]})),
        card_list,
    ]
    first = cli("import", *paths, "--data", empty)
    assert (first.status, first.err) == (0, "")
    assert [source for source, _ in stored(empty)] == ["club", "files"]
    before = contents(empty)
    again = cli("import", *reversed(paths), "--data", empty)
    changed = {path.name for path, new in contents(empty).items() if before.get(path) != new}
    assert (again.status, changed) == (0, {"log.json", "repeats.000002"})
    assert "1 unchanged" in again.out


def test_a_corpus_keeps_its_optional_fields_and_names_the_others(cli, put, empty):
    facts = {"url": "u", "event": "Cup", "event_size": 9, "standing": 2, "wins": 3, "losses": 1}
    facts |= {"draws": 0, "companion": "Pal"}
    text = line(1, id=7, date="2024-05-06T10:00:00Z", cards=["Bolt"], player="Secret", **facts)
    result = cli("import", put("c", text.encode("utf-16")), "--data", empty)
    assert stored(empty, "updated", "quantities", *facts) == [
        ("club", "7", date(2024, 5, 6), [None], *facts.values())
    ]
    assert "not kept: 'player'" in result.err


BAD_LINES = [
    "not json\n",
    "[1]\n",
    '{"source": "club"}\n',
    line(0, format="modern"),
    line(0, date="01/02/2024"),
    line(0, date="2024-02-30"),
    line(0, cards={"Bolt": 0}),
    line(0, cards={"Bolt": 40_000}),
    line(0, cards={"Bolt": 1.5}),
    line(0, cards={"Bolt": 1, "Fuse": None}),
    line(0, cards={"\ud800": 1}),
    line(0, wins=2**40),
    line(0, id=""),
    '{"x":' + "[" * 50_000 + "\n",
    line(0, event="x" * 2 * MAX_LINE_LENGTH),
]


def test_bad_lines_are_reported_by_number_and_the_rest_is_kept(cli, put, empty):
    path = put("c", line(1) + "\n" + "".join(BAD_LINES) + line(2))
    result = cli("import", path, "--data", empty)
    assert (result.status, stored(empty)) == (1, [("club", "d1"), ("club", "d2")])
    places = [error.split(": ")[1] for error in result.err.splitlines()]
    assert places == [f"{path}, line {number + 3}" for number in range(len(BAD_LINES))]


def read(path):
    summary = ImportSummary()
    decks = [deck for table in read_corpus(path, summary) for deck in table.to_pylist()]
    return decks, summary.problems


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@given(field=st.sampled_from([*json.loads(line(1)), "wins", "url", "companion"]), value=JSON)
def test_any_value_in_a_line_gives_a_deck_or_a_problem(save, field, value):
    decks, problems = read(save(line(1, **{field: value})))
    assert len(decks) + len(problems) == 1


NAMES = st.sampled_from(["Sol Ring", "Kenrith, the Returned King", "Lim-Dûl", "島"])
NAMES |= st.text(' ,":{}[]\\a1', min_size=1, max_size=4)


@given(cards=st.lists(st.tuples(NAMES, st.integers(1, 99)), min_size=1, max_size=5))
def test_a_line_keeps_every_copy_of_every_name_even_if_it_is_repeated(save, cards):
    entries = ", ".join(f"{json.dumps(name)}: {copies}" for name, copies in cards)
    [deck], _ = read(save(line(1).replace('"Mountain": 99', entries)))
    totals = {name: sum(n for other, n in cards if other == name) for name, _ in cards}
    assert dict(zip(deck["cards"], deck["quantities"], strict=True)) == totals


def test_lines_keep_their_order_and_numbers_across_batches(save, monkeypatch):
    monkeypatch.setattr("decklore.store.raw.decks.BATCH_DECKS", 100)
    lines = [line(n, cards={"Island": "99" if n % 4 else 99}) for n in range(250)]
    lines[107] = "{\n"
    decks, [problem] = read(save("".join(lines)))
    assert [deck["source_id"] for deck in decks] == [f"d{n}" for n in range(250) if n != 107]
    assert ", line 108:" in problem


def test_workers_give_the_decks_and_messages_of_one_process(save, monkeypatch):
    monkeypatch.setattr("decklore.importing.corpora._CHUNK_LINES", 7)
    lines = [line(n, cards={f"Card {n % 11}": n + 1, "Æther": 1}) for n in range(200)]
    lines[20:40] = ["\n"] * 20
    lines[107], lines[150], lines[160] = "{\n", line(150, date="1970-01-01"), line(160, notes="")
    path = save("".join(lines))

    def outcome(local_chunks):
        monkeypatch.setattr("decklore.importing.corpora._CHUNKS_WITHOUT_WORKERS", local_chunks)
        summary = ImportSummary()
        decks = [deck for table in read_corpus(path, summary) for deck in table.to_pylist()]
        return decks, summary.problems, summary.notes

    monkeypatch.setattr("decklore.importing.processes._WORKERS", 2)
    decks, problems, notes = outcome(local_chunks=1)
    assert (decks, problems, notes) == outcome(local_chunks=100)
    assert (len(decks), len(problems), len(notes)) == (179, 1, 2)
    assert (decks[-1]["cards"], decks[-1]["quantities"]) == (["Card 1", "Æther"], [200, 1])


def test_the_readable_part_of_a_truncated_gzip_is_kept(cli, put, empty):
    packed = gzip.compress("".join(map(line, range(300))).encode())
    result = cli("import", put("c", packed[: len(packed) // 2]), "--data", empty)
    assert result.status == 1
    assert 50 < len(stored(empty)) < 300
    assert f"read up to line {len(stored(empty))}" in result.err


def test_an_endless_run_of_junk_ends_the_reading(save):
    decks, problems = read(save(line(1) + "\n" * 140_000 + line(2)))
    assert len(decks) == 1
    assert "no deck" in problems[0]


def test_a_corpus_or_deck_on_standard_input(cli, data, monkeypatch):
    for text in (line(1), DECK, DECK):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        result = cli("import", "-", "--data", data)
        assert (result.status, ".piped" in result.out) == (0, False)
    assert [source for source, _ in stored(data)] == ["club", "files"]


def test_a_checkout_of_events_needs_no_cards_and_keeps_no_players(cli, put, empty):
    top8 = "https://mtgtop8.com/event?e=5"
    mtgo = "https://www.mtgo.com/decklist/duel-trial-77"
    record = {"rank": 1, "player": "Secret1", "wins": 4, "losses": 1, "draws": 0}
    put("top8/1.json", event(top8, [f"{top8}&d=61&f=EDH"]))
    put("mtgo/2.json", event(mtgo, [f"{mtgo}#deck_Secret1"], standings=[record]))
    put("mtgo/3.json", event(mtgo, [mtgo], format="Modern"))
    put(".git/4.json", event(top8, [f"{top8}&d=62"]))
    readme = put("README.md", "# Cache\n1. Clone it\n2. Pull it\n")
    result = cli("import", readme.parent, "--data", empty)
    assert (result.status, result.err) == (0, "")
    assert "Skipped 1 of other formats" in result.out
    assert "'README.md'" in result.out
    facts = ("format", "quantities", "url", "event", "event_size", "standing", "wins", "losses")
    assert stored(empty, *facts) == [
        ("mtgo", "duel-trial-77/1", "duel", [99], mtgo, "Cup", 25, 1, 4, 1),
        ("mtgtop8", "61", "duel", [99], f"{top8}&d=61&f=EDH", "Cup", 25, 1, None, None),
    ]


def test_a_damaged_event_or_deck_costs_only_itself(cli, put, empty):
    text = event("https://www.mtgo.com/decklist/a", ["", ""])
    put("cut.json", text[:-40])
    folder = put("odd.json", text.replace('"count": 90', '"count": -1', 1)).parent
    result = cli("import", folder, "--data", empty)
    assert (result.status, stored(empty)) == (1, [("mtgo", "a/2")])
    assert "cut.json: not a whole event" in result.err
    assert "odd.json, deck 1" in result.err


def test_deck_files_have_stable_private_ids(cli, put, data, monkeypatch):
    put("alice/deck.txt", DECK)
    put("notes.txt", "Things to buy\n2 sleeves\n1 playmat")
    put("binder.txt", "300 Mountain\n1 Bolt")
    put("guide.md", 'Save `"cards": []`, or a table with\n40353 rows.')
    other = put("bob/deck.txt", DECK)
    assert cli("import", other.parents[1], "--format", "duel", "--data", data).status == 0
    first = stored(data, "format")
    assert [(row[1].partition("#")[0], row[2]) for row in first] == [("deck.txt", "duel")] * 2

    other.write_text(DECK.replace("Bolt", "Foil"))
    monkeypatch.chdir(other.parent)
    assert "1 changed" in cli("import", "deck.txt", "--format", "duel", "--data", data).out
    assert stored(data, "format") == first


def test_a_deck_file_keeps_unknown_names_for_a_newer_card_list(cli, put, data):
    result = cli("import", put("d", DECK.replace("Bolt", "Brand New (AB) 1")), "--data", data)
    assert "Line 4: No card is named 'Brand New'" in result.err
    assert "Brand New" in stored(data, "cards")[0][2]


def test_a_precon_gives_a_deck_and_its_flavour_names(cli, put, data):
    text = mtgjson_deck({RED: 1}, {"Bolt": 1, "Mountain": 98}, {"Fuse": 1})
    path = put("p", text.replace('"name": "Bolt"', '"name": "Bolt", "flavorName": "Zap"'))
    assert cli("import", path, "--data", data).status == 0
    assert stored(data, "updated", "commanders", "cards") == [
        ("precons", "ABC/Pit Fight", date(2024, 2, 3), [RED], ["Bolt", "Mountain"])
    ]
    assert load_catalog(DataFolder(data)).find("Zap").name == "Bolt"


PRINTINGS = [
    {"name": "Bolt", "setCode": "A", "printedName": "Zap"},
    {"name": "Smoke // Mirrors", "faceFlavorName": "Fog", "facePrintedName": "Smoke"},
    {"name": "Fuse", "printedName": "Lunte", "language": "German"},
]
SET = {"code": "A", "name": "Alpha", "cards": PRINTINGS}


@pytest.mark.parametrize("shape", [SET, {"A": SET}, dict(enumerate(PRINTINGS))])
def test_sets_and_printings_give_aliases(cli, put, data, shape):
    path = put("s", json.dumps({"meta": {}, "data": shape}))
    assert printing_aliases(path.read_bytes(), "s") == {"Zap": "Bolt", "Fog": "Smoke // Mirrors"}
    assert "2 (2 new)" in cli("import", path, "--data", data).out


@pytest.mark.parametrize(
    "text",
    [
        "Big, Red\tBolt",
        '\ufeffMy names\r\nAlias,Name\r\n\r\n"Big, Red",Bolt\r\n',
        "name;note;alias\n# mine\nBolt;;Big, Red\n;;",
    ],
)
def test_alias_files_as_people_save_them(save, text):
    assert read_aliases(save(text)) == {"Big, Red": "Bolt"}


def test_an_ambiguous_alias_is_refused(save):
    with pytest.raises(InputError, match="line 2"):
        read_aliases(save("alias,name\nBig, Red,Bolt"))


def test_a_compression_bomb_is_refused_before_it_is_unpacked(cli, put, empty):
    bomb = put("b", gzip.compress(b'{"data": [' + b" " * (17 << 20)))
    result = cli("import", bomb, "--data", empty)
    assert (result.status, "200 times its size" in result.err) == (2, True)


def test_bad_arguments_have_status_2(cli, put, data, empty):
    corpus = put("c", line(1))
    assert cli("import", corpus, "missing", "--data", data).status == 2
    assert stored(data) == []
    assert cli("import", put("junk", b"\0\1\2"), corpus, "--data", data).status == 2
    assert stored(data) == [("club", "d1")]
    assert "no card list" in cli("import", put("deck", DECK), "--data", empty).err
    DataFolder(empty).mark_as_demo()
    assert "demo" in cli("import", corpus, "--data", empty).err


def test_a_demo_inside_an_imported_folder_leaves_the_real_cards_alone(cli, data, put):
    top = put("deck.txt", DECK).parent
    demo = DataFolder(top / "data" / "demo")
    store_cards(demo)
    demo.mark_as_demo()
    assert cli("import", top, "--data", data).status == 0
    assert load_catalog(DataFolder(data)).find(RED)
