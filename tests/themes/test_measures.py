from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.sparse import csr_array

from decklore.cards.text.theme_words import ThemeWords, theme_words
from decklore.measures.themes.factorise import factorise
from decklore.measures.themes.fit import fit_themes
from decklore.measures.themes.follow import (
    FollowSettings,
    ThemeSpells,
    followed_themes,
    themes_of_spells,
)
from decklore.measures.themes.links import theme_links
from decklore.measures.themes.names import name_groups, name_themes, theme_lookup
from decklore.measures.weighted_decks import WeightedDecks

CARDS, COMMANDERS = 400, 120
WORDED, WORDLESS, FILLER, STAPLES, PET = (range(n, n + 20) for n in range(0, 100, 20))


@given(st.integers(0, 99))
def test_factors_are_the_least_squares_ones_for_each_other(seed):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((12, 9)) * (rng.random((12, 9)) < 0.6)).astype(np.float32)
    loadings, parts = factorise(csr_array(matrix), rng.random((2, 9), np.float32), 150)
    best = np.array([nnls(parts.T.astype(float), row)[0] for row in matrix])
    error, least = (np.linalg.norm(matrix - each @ parts) for each in (loadings.T, best))
    assert min(loadings.min(), parts.min()) >= 0
    assert error == pytest.approx(least, rel=1e-3)


@pytest.fixture(scope="module")
def planted():
    """Three packages recur across commanders. The third is a precon's, and a fourth is one deck."""
    rng = np.random.default_rng(0)
    rates = (rng.random((COMMANDERS, CARDS)) < 0.04) * 0.2
    rates[:, :100] = 0
    rates[:, STAPLES] = 0.8
    rates[0:14, WORDED] = rates[14:28, WORDLESS] = rates[28:42, FILLER] = rates[50, PET] = 0.7
    rows = pl.DataFrame({"commander": [f"Commander {n}" for n in range(COMMANDERS)]}).with_columns(
        identity=pl.lit("B"), as_of=date(2020, 1, 1), weight=20.0, from_edhrec=True
    )
    evidence = WeightedDecks(rows, csr_array(rates, dtype=np.float32), csr_array(rates.shape))
    shown = np.isin(np.arange(CARDS), WORDED[:12])[:, None]
    words = ThemeWords(["Blink"], [["flicker"]], csr_array(shown, dtype=np.float32))
    cards = pl.DataFrame({"identity": ["B"] * CARDS, "is_land": False})
    precons = csr_array(np.isin(np.arange(CARDS), FILLER)[None] * 1)
    return evidence, words, fit_themes(evidence, precons, cards, words)


def test_packages_are_themes_but_staples_filler_and_one_deck_are_not(planted):
    *_, fitted = planted
    first = fitted.cards.group_by("number").agg(pl.col("card_id").head(20).sort())
    found = fitted.themes.join(first, on="number", maintain_order="left")
    assert found.select("word", "card_id").rows() == [("Blink", [*WORDED]), (None, [*WORDLESS])]
    assert fitted.themes["stability"].min() > 0.9


def test_a_theme_without_a_word_is_named_after_a_tag_or_its_cards(planted):
    _, words, fitted = planted
    card_names = pl.Series([f"Card {n}" for n in range(CARDS)])
    tagged = pl.DataFrame({"word": "gives-haste", "card_id": WORDLESS})
    names = name_themes(fitted, tagged, card_names)
    assert list(names.values()) == ["Blink", "Gives haste"]
    assert " & Card " in list(name_themes(fitted, tagged.clear(), card_names).values())[1]

    cards = fitted.cards.with_columns(theme=pl.col("number").replace_strict(names))
    lookup = dict(theme_lookup(cards, words, tagged).rows())
    assert (lookup["flicker"], lookup["gives-haste"]) == ("Blink", "Gives haste")


def test_groups_take_the_names_of_themes_once():
    cards = pl.DataFrame({"theme": "Blink", "card": list("abcd"), "weight": 0.5})
    groups = [["a", "b", "x"], ["c // Back", "d", "c"], ["y", "z", "w"]]
    assert name_groups(groups, "aaa", cards) == ["Blink", "Blink: c", "y & z"]
    assert name_groups(groups, "aba", cards) == ["Blink", "Blink", "y & z"]


def test_themes_of_the_same_decks_are_linked(planted):
    evidence, *_ = planted
    themes = {0: WORDED[:10], 1: WORDED[10:], 2: WORDLESS}
    rows = [(theme, card_id, 1.0) for theme, ids in themes.items() for card_id in ids]
    cards = pl.DataFrame(rows, ["number", "card_id", "weight"], orient="row")
    assert theme_links(evidence, cards).rows() == [(0, 1, 1.0)]


@given(st.integers(0, 999))
def test_following_equals_taking_the_best_theme_card_by_card(seed):
    rng = np.random.default_rng(seed)
    weights, decks = rng.random((5, 30)) * (rng.random((5, 30)) < 0.3), rng.random((4, 30)) < 0.5
    settings = FollowSettings(most_themes=3, least_support=1.5, least_relative_support=0.4)
    expected = []
    for row, deck in enumerate(decks):
        left, first = set(np.flatnonzero(deck)), 0
        for _ in range(3):
            supports = [sum(theme[card] ** 0.5 for card in left) for theme in weights]
            best, first = np.argmax(supports), first or max(supports)
            taken = {card for card in left if weights[best, card]}
            if supports[best] >= max(1.5, 0.4 * first):
                expected.append((row, best, len(taken)))
            left -= taken
    spells = ThemeSpells(*np.nonzero(weights), weights[np.nonzero(weights)])
    found = followed_themes(csr_array(decks), spells, settings)
    assert list(zip(found.row, found.theme, found.cards, strict=True)) == expected
    assert np.bincount(found.row, found.share)[found.row] == pytest.approx(1, abs=1e-3)

    together = followed_themes(csr_array(decks), spells)
    for row, deck in enumerate(decks):
        own = weights * (deck > 0)
        alone = themes_of_spells(ThemeSpells(*np.nonzero(own), own[np.nonzero(own)]))
        assert alone.theme.tolist() == together.theme[together.row == row].tolist()
        assert alone.share == pytest.approx(together.share[together.row == row], abs=2e-4)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Sacrifice a creature: Scry 1.", "Aristocrats"),
        ("Exile target creature you control, then return it to the battlefield.", "Blink"),
        ("Whenever you cast an instant or sorcery spell, draw a card.", "Spellslinger"),
        ("Other Elves you control get +1/+1.", "Elves"),
    ],
)
def test_a_cards_text_shows_its_word_alone(text, word):
    texts = [text, *["Tap an Elf."] * 6]
    cards = pl.DataFrame({"name": "Card", "rules_text": texts}).with_columns(
        type_line=pl.lit("Creature"),
        types=pl.lit(["Creature"]),
        subtypes=pl.when(pl.int_range(pl.len()) > 0).then(["Elf"]).otherwise(["Ooze"]),
        mana_value=1,
        is_land=False,
    )
    words = theme_words(cards)
    assert [words.names[column] for column in words.shown_by[[0]].indices] == [word]
