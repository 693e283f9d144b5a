from datetime import date

import pytest
from msgspec.structs import asdict, replace

from decklore.cards.catalog import Catalog
from decklore.decks.combos import Combo, Template
from decklore.pipeline.stages.downloads import Downloads, load_downloads
from decklore.store.catalog import load_catalog
from decklore.store.combos import load_combos
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.scryfall import TAGS
from decklore.store.downloads.spellbook import VARIANTS
from tests.downloads.publishing import archive, json_lines, store
from tests.handmade import make_catalog, store_cards

AVERAGES = """number_decks,commander,commander2,avg_creature,unknown
100,Black Friend,,20,x
300,Black Friend,Blue Friend,30,x
50,Orphan,Humble Past,,x
70,Black Queen,,10,x
30,"BLACK QUEEN",,20,x
9,Nobody,,1,x
"""
COUNTED = '''\ufeffCard,commander,count
Trinket 1,Black Friend,200
Blue Spell,Black Friend,150
Trinket 1,Orphan,60
Hot,Orphan,5
Trinket 1,Black Queen,10
"""trinket 1""",Black queen,15
New Toy,Black Queen,20
No Such Card,Black Queen,1
Trinket 1,Nobody,9
Trinket 1,Duel Tyrant,4
Swamp,Duel Tyrant,8
'''


@pytest.fixture
def catalog(tmp_path):
    cards = make_catalog(tmp_path).cards
    return Catalog.of([replace(card, oracle_id=f"id of {card.name}") for card in cards])


@pytest.fixture
def counted(folder, catalog):
    files = archive("averages.csv", AVERAGES), archive("edhrec.csv", COUNTED)
    store(folder, COUNTS, *files, as_of=date(2025, 6, 20))
    return load_downloads(folder, catalog)


def test_frames_have_the_same_columns_with_and_without_their_source(folder, world):
    world.store_downloads(folder)
    downloads = load_downloads(folder, load_catalog(folder))
    for name in {*asdict(downloads), "edhrec_cards"} - {"edhrec_slices"}:
        frame, empty = getattr(downloads, name), getattr(Downloads(), name)
        assert (frame.schema, empty.height) == (empty.schema, 0), name
        assert frame.height


def test_a_pairs_counts_are_those_of_its_first_commander(counted, catalog):
    rows = {
        row["commander"]: (
            row["identity"],
            row["decks"],
            catalog.cards[row["counts_id"]].name,
            row["counts_decks"],
            row["creatures"],
        )
        for row in counted.edhrec_commanders.iter_rows(named=True)
    }
    assert rows == {
        "Black Friend": ("B", 100, "Black Friend", 400, 20),
        "Black Friend + Blue Friend": ("UB", 300, "Black Friend", 400, 30),
        "Humble Past + Orphan": ("UB", 50, "Orphan", 50, None),
        "Orphan": ("B", 0, "Orphan", 50, None),
        "Black Queen": ("B", 100, "Black Queen", 100, 13),
        "Duel Tyrant": ("B", 8, "Duel Tyrant", 8, None),
    }


def test_rates_agree_with_counting_by_hand(counted, catalog):
    rows = {
        (catalog.cards[commander].name, catalog.cards[card].name): rest
        for commander, card, *rest in counted.edhrec_cards.iter_rows()
    }
    trinket, blue = 289 / 558, 150 / 350
    expected = {
        ("Black Friend", "Trinket 1"): [200, 400, 0.5, 0.5 - trinket],
        ("Black Friend", "Blue Spell"): [150, 300, 0.375, 0.375 - blue],
        ("Orphan", "Trinket 1"): [60, 60, 1, 1 - trinket],
        ("Orphan", "Hot // Cold"): [5, 50, 0.1, 0.1 - 5 / 558],
        ("Black Queen", "Trinket 1"): [25, 100, 0.25, 0.25 - trinket],
        ("Black Queen", "New Toy"): [20, 25, 0.2, 0.2 - 20 / 558],
        ("Duel Tyrant", "Trinket 1"): [4, 8, 0.5, 0.5 - trinket],
        ("Duel Tyrant", "Swamp"): [8, 8, 1, 1 - 8 / 558],
    }
    assert rows == {key: pytest.approx(values) for key, values in expected.items()}


def test_rates_do_not_depend_on_the_size_of_a_slice(counted, folder, catalog, monkeypatch):
    monkeypatch.setattr("decklore.pipeline.edhrec_rates._ROWS_AT_ONCE", 1)
    sliced = load_downloads(folder, catalog)
    assert sliced.edhrec_cards.equals(counted.edhrec_cards)
    assert sliced.edhrec_shares.equals(counted.edhrec_shares)


def test_counts_of_no_known_card_give_empty_frames(folder, catalog):
    counts = archive("edhrec.csv", "commander,card,count\nNobody,No Such Card,3\n")
    store(folder, COUNTS, archive("averages.csv", AVERAGES), counts)
    downloads = load_downloads(folder, catalog)
    assert downloads.edhrec_cards.equals(Downloads().edhrec_cards)
    assert downloads.edhrec_commanders["counts_id"].is_null().all()


def test_a_card_inherits_tags_through_parents_children_and_cycles(folder, catalog):
    def tag(slug, *cards, **more):
        taggings = [{"oracle_id": f"id of {card}"} for card in cards]
        return {"id": slug.upper(), "slug": slug, "taggings": taggings} | more

    tags = (
        tag("removal", child_ids=["BURN", "GONE"], parent_ids=["INTERACTION"], aliases=["kill it"]),
        tag("interaction", "Blue Spell", parent_ids=["REMOVAL", "MISSING"]),
        tag("burn", "Red Spell", "No Such Card"),
    )
    store(folder, TAGS, json_lines(*tags))
    tagged = load_downloads(folder, catalog).card_tags.rows()
    assert {(catalog.cards[card_id].name, tag) for card_id, tag in tagged} == {
        *(("Red Spell", tag) for tag in ("burn", "removal", "interaction")),
        *(("Blue Spell", tag) for tag in ("removal", "interaction")),
    }


def test_combos_keep_what_narrows_them_and_need_all_their_cards(folder):
    def variant(combo_id, *names, **more):
        uses = [{"card": {"name": name}, "mustBeCommander": "Queen" in name} for name in names]
        return {"id": combo_id, "uses": uses, "requires": [], "produces": []} | more

    store_cards(folder)
    assert load_combos(folder) is None
    whole = variant(
        "1",
        "Black Queen",
        "Blue Spell",
        requires=[{"template": {"name": "A rock", "scryfallQuery": "t:artifact"}, "quantity": 2}],
        produces=[{"feature": {"name": "Win"}}],
        notablePrerequisites="One.\nTwo.",
        easyPrerequisites="Three.",
        bracketTag="R",
    )
    variants = [whole, variant("2", "Hot", "Swamp", bracketTag="B"), variant("3", "Swamp", "?")]
    store(folder, VARIANTS, json_lines({"variants": variants}))
    catalog = load_catalog(folder)
    queen, spell, hot, swamp = (
        catalog.require(name).card_id for name in ("Black Queen", "Blue Spell", "Hot", "Swamp")
    )

    rock, words = Template("A rock", "t:artifact", 2), ("One.", "Two.", "Three.")
    assert list(load_combos(folder)) == [
        Combo("1", {queen: 1, spell: 1}, (queen,), (rock,), words, ("Win",), 4),
        Combo("2", {hot: 1, swamp: 1}),
    ]
    combos = load_downloads(folder, catalog).combos
    assert combos.select("identity", "size", "templates").rows() == [
        ("UB", 2, ["A rock"]),
        ("B", 2, []),
    ]


def test_a_combo_is_rated_again_for_a_deck_that_one_of_its_cards_leads(folder):
    cases = {
        # The tag, cards, notable prerequisite, mana, result and its status; then the new bracket.
        ("S", 2, "It is attached.", 0, "Infinite damage", None): 4,
        ("S", 2, "It is attached.", 0, "Lock", None): None,
        ("S", 2, "", 0, "Infinite mana", None): None,
        ("S", 3, "", 4, "Infinite damage", "S"): 4,
        ("O", 3, "", 6, "Infinite damage", "S"): 3,
        ("E", 3, "", 8, "Infinite damage", "S"): 2,
        ("E", 3, "It is attached.", 0, "Infinite damage", "S"): 3,
        ("E", 4, "", 0, "Infinite damage", "S"): None,
        ("E", 3, "", 0, "Infinite ETB", "H"): None,
        ("R", 2, "", 0, "Infinite damage", "S"): None,
        (None, 2, "", 0, "Infinite damage", "S"): None,
    }
    names = ("Black Queen", "Blue Spell", "Hot", "Swamp")
    variants = [
        {
            "id": f"{number:02}",
            "uses": [{"card": {"name": name}} for name in names[:size]],
            "requires": [],
            "produces": [{"feature": {"name": result, "status": status}}],
            "bracketTag": tag,
            "notablePrerequisites": prerequisite,
            "manaValueNeeded": mana,
        }
        for number, (tag, size, prerequisite, mana, result, status) in enumerate(cases)
    ]
    store_cards(folder)
    store(folder, VARIANTS, json_lines({"variants": variants}))
    combos = sorted(load_combos(folder), key=lambda combo: combo.id)
    assert [combo.commander_bracket for combo in combos] == list(cases.values())
