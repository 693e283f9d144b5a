"""`check` and names in a folder with a build."""

import shutil
import subprocess

import pytest

import decklore
from decklore.errors import InputError


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.fixture(scope="module")
def decks(corpus):
    return corpus.sql(
        """
        select
            commander, companion, format, lowest_bracket, price_usd,
            list(card) as cards, list(coalesce(quantity, 1)) as copies,
            (select list(combo_id) from deck_combos as held where held.deck_id = decks.deck_id)
                as combos
        from decks join deck_cards using (deck_id)
        group by deck_id, commander, companion, format, lowest_bracket, price_usd
        order by deck_id
        """
    ).to_dicts()


def test_the_tables_say_of_every_deck_what_check_says(corpus, decks):
    seen = set()
    for deck in decks:
        zone = filter(None, [deck["commander"], deck["companion"]])
        cards = dict(zip(deck["cards"], deck["copies"], strict=True))
        answer = corpus.check(zone, cards, format=deck["format"])
        assert {combo["id"] for combo in answer["combos"]} == set(deck["combos"] or ())
        assert answer["lowest_bracket"] == deck["lowest_bracket"]
        assert answer["price"] == pytest.approx(deck["price_usd"], abs=0.011)
        seen.add(answer["lowest_bracket"])
    assert seen == {None, 1, 2, 3, 4}


def test_a_folder_a_copied_database_and_python_agree(cli, built, corpus, decks, tmp_path):
    deck = next(deck for deck in decks if deck["combos"] and deck["lowest_bracket"])
    path = tmp_path / "deck.txt"
    lines = map("{} {}\n".format, deck["copies"], deck["cards"])
    path.write_text(f"Commander\n1 {deck['commander']}\n\nDeck\n{''.join(lines)}", encoding="utf-8")
    copy = shutil.copy(built / "decklore.duckdb", tmp_path)

    answer = corpus.check(path)
    assert answer == cli("check", path, "--json", "--data", built).json
    assert answer == cli("check", path, "--json", "--data", copy).json
    shown, combo = cli("check", path, "--data", built).out, answer["combos"][0]
    assert f"Lowest bracket: {deck['lowest_bracket']}" in shown
    assert f"{' + '.join(combo['cards'])}\n    Gives: {combo['results'][0]}" in shown
    assert f"Price: ${deck['price_usd']:,.2f}" in shown


def test_an_ambiguous_name_lists_the_most_played_first(cli, built, corpus, tmp_path):
    played = corpus.sql("select card, decks from edhrec_shares where card like 'Bloodfeast %'")
    decks = dict(played.rows())
    with pytest.raises(InputError) as refusal:
        corpus.card("bloodfeast")
    listed = str(refusal.value).partition("? ")[2]
    counts = [decks[name] for name in listed.removesuffix(".").split("; ") if name in decks]
    assert counts == sorted(decks.values(), reverse=True)
    assert len(set(counts)) > 2

    (tmp_path / "deck.txt").write_text("1 Bloodfeast\n9 Swamp")
    assert listed in cli("check", tmp_path / "deck.txt", "--data", built).out
    assert listed in cli("card", "bloodfeast", "--data", built).err


@pytest.mark.parametrize("question", ["check", "card", "commander"])
def test_a_question_starts_without_the_libraries_that_it_does_not_need(
    command, built, decks, question, tmp_path
):
    (deck := tmp_path / "deck.txt").write_text("1 Sunstone Ring\n9 Swamp")
    asked = {"check": deck, "card": "Sunstone Ring", "commander": decks[0]["commander"]}[question]
    timed = [command[0], "-X", "importtime", *command[1:], question, asked, "--data", built]
    imports = set(subprocess.run(timed, capture_output=True, text=True).stderr.split())
    assert "msgspec" in imports
    assert not {"matplotlib", "polars", "prefect", "pyarrow", "scipy", "Traceback"} & imports
