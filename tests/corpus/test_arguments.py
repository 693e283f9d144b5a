"""Every method of `Corpus` reads the same argument in the same way."""

from pathlib import Path

import pytest

from decklore import InputError
from tests.corpus.decks import MORWEN

WITH_CURRENCY = ["card", "similar", "recommend", "check", "advise", "brew", "mana", "commanders"]
WITH_LIMIT = ["card", "similar", "synergies", "recommend", "played_with", "commander", "advise"]


def call(corpus, method, **arguments):
    return getattr(corpus, method)(*([] if method == "commanders" else [MORWEN]), **arguments)


@pytest.mark.parametrize("method", WITH_CURRENCY)
def test_an_unknown_currency_or_format_is_refused(corpus, method):
    with pytest.raises(InputError, match="'gbp' is not a currency"):
        call(corpus, method, currency="gbp")
    with pytest.raises(InputError, match="is not a format"):
        call(corpus, method, format=60)


def test_a_currency_may_be_in_capitals(corpus):
    assert corpus.check(MORWEN, currency="EUR")["currency"] == "eur"
    assert corpus.card(MORWEN, budget=1, currency="EUR") == corpus.card(
        MORWEN, budget=1, currency="eur"
    )


@pytest.mark.parametrize("method", WITH_LIMIT)
@pytest.mark.parametrize("limit", [None, -1, 2.5, "3"])
def test_a_limit_is_a_whole_number(corpus, method, limit):
    with pytest.raises(InputError, match="the limit"):
        call(corpus, method, limit=limit)


def test_none_means_left_out(corpus):
    limits = ["format", "budget", "currency", "owned", "bracket", "keep", "exclude"]
    assert corpus.recommend(MORWEN, None, **dict.fromkeys(limits)).equals(corpus.recommend(MORWEN))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budget": "30"}, "must be a number"),
        ({"keep": [7]}, "7 is not a name"),
        ({"cards": {"Swamp": "3"}}, "the number of Swamp must be a whole number"),
        ({"cards": Path("nowhere.txt")}, "nowhere.txt: no such file"),
    ],
)
def test_a_wrong_kind_of_value_is_bad_input(corpus, arguments, message):
    with pytest.raises(InputError, match=message):
        corpus.advise(MORWEN, **arguments)


def test_a_collection_may_be_a_file_whose_unknown_names_are_logged(corpus, deck, tmp_path, caplog):
    (path := tmp_path / "owned.txt").write_text("".join(f"1 {n}\n" for n in [*deck, "Zzyzx"]))
    from_file = corpus.recommend(MORWEN, owned=path)
    assert from_file.height
    assert from_file.equals(corpus.recommend(MORWEN, owned=list(deck)))
    assert "Zzyzx" in caplog.text


def test_a_note_and_its_hint_are_one_string(corpus):
    note = (
        "The deck has room for 96 more. Swaps keep its size; `decklore brew --from` makes it 100."
    )
    assert note in corpus.advise(MORWEN, {"Swamp": 3})["notes"]
