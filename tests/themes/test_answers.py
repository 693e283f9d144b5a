import networkx as nx
import polars as pl
import pytest

import decklore
from decklore.errors import InputError
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

MORWEN = "Morwen, Queen of Feasts"


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.fixture
def ask(cli, built):
    return lambda *arguments: cli(*arguments, "--data", built)


def test_the_planted_themes_are_found_and_staples_are_in_none(corpus, world):
    cards = corpus.sql("from theme_cards order by weight desc").partition_by("theme")
    first = [set(theme["card"].head(12)) for theme in cards]
    found = [
        name
        for name, planted in world.archetypes.items()
        if any(len(theme & set(planted)) >= 10 for theme in first)
    ]
    # One is nearly all one commander, and one is in nearly every deck of its colour.
    assert len(found) >= len(world.archetypes) - 2
    assert not any("Sunstone Ring" in theme for theme in first)


@pytest.mark.parametrize(
    ("word", "archetype"),
    [
        ("aristocrats", "sacrifice"),
        ("Elf tribal", "elves"),
        ("LANDS MATTER", "landfall"),
        ("spellslinger", "spells"),
        ("reanimation", "reanimator"),
    ],
)
def test_players_words_lead_to_the_right_cards(corpus, world, word, archetype):
    cards = {row["card"] for row in corpus.theme(word, limit=8)["cards"]}
    assert len(cards & set(world.archetypes[archetype])) >= 6


def test_an_unknown_word_lists_the_nearest(corpus, ask):
    with pytest.raises(InputError, match="The nearest are Landfall"):
        corpus.theme("landfal deck x")
    assert ask("graph", "--theme", "'; drop table decks").status == 2


def test_a_theme_keeps_to_the_colours_asked_for(corpus, ask):
    answer = ask("theme", "elves", "--identity", "G", "--json").json
    assert answer == corpus.theme("elves", identity="G")
    assert {row["identity"] for row in answer["cards"] + answer["commanders"]} <= {"G", "C"}
    assert answer["commanders"]


def test_commands_and_tables_agree_on_a_commanders_and_a_decks_themes(corpus, ask, tmp_path):
    theme = corpus.theme("aristocrats")["theme"]
    listed = ask("themes", "--commander", MORWEN, "--json").json
    assert listed[0]["theme"] == corpus.commander(MORWEN)["themes"][0]["theme"] == theme
    assert f"Themes: {theme}" in ask("commander", MORWEN).out

    stored = corpus.sql(
        "select deck_id, theme, share from deck_themes join decks using (deck_id) "
        "where commander = ? and has_quantities qualify deck_id = min(deck_id) over () "
        "order by share desc",
        [MORWEN],
    )
    cards = corpus.sql("select quantity, card from deck_cards where deck_id = ?", [stored[0, 0]])
    path = tmp_path / "deck.txt"
    path.write_text("".join(f"{count} {card}\n" for count, card in cards.rows()))
    expected = stored.select("theme", "share").to_dicts()
    assert ask("check", path, "--commander", MORWEN, "--json").json["themes"] == expected
    assert corpus.themes(path, commander=MORWEN).select("theme", "share").to_dicts() == expected


def test_shares_add_up_to_one_at_most(corpus):
    for themes in (corpus.themes(), corpus.themes(identity="B")):
        assert 0.9 < themes["share"].sum() < 1.001
        assert themes["share"].is_sorted(descending=True)
    assert corpus.theme("elves")["theme"] not in corpus.themes(identity="B")["theme"]


def test_a_corpus_without_casual_decks_has_the_themes_of_its_others(world, tmp_path):
    folder = DataFolder(tmp_path)
    world.store_cards(folder)
    RawStore(folder).add(deck for deck in world.decks() if deck.format == "duel")
    build(folder)
    with decklore.open(tmp_path) as corpus:
        counted = "select sum(decks) from (select distinct commander, decks from commander_themes)"
        assert corpus.sql(counted).item() > 0.8 * len(corpus.select(format="duel"))
        assert corpus.themes(identity="B")["share"].sum() == pytest.approx(1, 0.01)


def test_a_theme_narrows_selections_and_rankings(corpus, world):
    theme = corpus.theme("elves")["theme"]
    following = corpus.sql(
        "select deck_id from deck_themes join decks using (deck_id) "
        "where theme = ? and format = 'commander'",
        [theme],
    )
    assert set(corpus.select(theme="elves").decks()["deck_id"]) == set(following["deck_id"])
    archetypes = {" + ".join(leader.names): leader.archetype for leader in world.leaders}
    for dates in ({}, {"since": "2020"}):
        assert archetypes[corpus.commanders(theme="elves", **dates)["commander"][0]] == "elves"


def test_communities_take_their_themes_names_and_small_ones_are_not_drawn(corpus, ask, tmp_path):
    names = corpus.sql("from communities where format = 'commander' and identity = 'B'")
    assert corpus.theme("aristocrats")["theme"] in names["name"]
    answer = ask("graph", "--identity", "B", "--output", tmp_path / "b.svg", "--json").json
    assert {each["name"] for each in answer["communities"]} == set(names["name"])
    large = names.filter(pl.len().over("community") > 3)["community"].n_unique()
    assert f"largest {large} of {len(answer['communities'])}" in (tmp_path / "b.svg").read_text()


def test_the_map_has_every_theme(corpus, ask, tmp_path):
    assert ask("themes", "--output", tmp_path / "map.graphml").status == 0
    written = nx.read_graphml(tmp_path / "map.graphml")
    assert set(written) == set(corpus.theme_map()) == set(corpus.themes()["theme"])
    assert (tmp_path / "map.png").stat().st_size
