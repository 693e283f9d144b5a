from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.decks.verdict import judge
from decklore.errors import InputError
from tests.readers.pool import AWKWARD, BLUE_PARTNER, PLAIN, RED, RED_PARTNER, names, quantities
from tests.readers.styles import STYLES


@st.composite
def decks(draw):
    commanders = dict.fromkeys(draw(st.sampled_from([[RED], [BLUE_PARTNER, RED_PARTNER]])), 1)
    board = st.dictionaries(st.sampled_from(PLAIN + AWKWARD), st.integers(1, 3), min_size=1)
    cards = draw(board)
    cards["Mountain"] = 100 - len(commanders) - sum(cards.values())
    return commanders, cards, draw(board)


@pytest.mark.parametrize("style", STYLES)
@settings(max_examples=8)
@given(
    deck=decks(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_deck_in_any_style_reads_back_the_same(read, style, deck, encoding, line_end):
    commanders, cards, _ = deck
    file = read(STYLES[style](*deck).replace("\n", line_end).encode(encoding))
    assert names(file.deck.commanders) == list(commanders)
    assert quantities(file) == commanders | cards
    assert not file.unknown


@pytest.mark.parametrize("style", STYLES)
def test_every_awkward_name_in_every_style(read, style):
    cards = dict.fromkeys(AWKWARD, 2) | {"Mountain": 99 - 2 * len(AWKWARD)}
    assert quantities(read(STYLES[style]({RED: 1}, cards, {"Bolt": 1}))) == {RED: 1} | cards


def assert_deck_or_clear_error(read, catalog, content):
    with suppress(InputError):
        file = read(content)
        verdict = judge(file, catalog, "commander")
        assert file.deck.size == 100 or not verdict.valid
        # Encoding fails on a lone surrogate, as printing would.
        assert b"\x1b" not in " ".join(file.warnings(catalog)).encode()


MAGIC = [b"", b"\x1f\x8b", b"\xfd7zXZ", b"BZh91AY", b"PK\x03\x04", b"\xff\xfe", b'{"', b"<?", b"[{"]


@settings(max_examples=150)
@given(start=st.sampled_from(MAGIC), content=st.binary(max_size=200))
def test_arbitrary_bytes_give_a_deck_or_a_clear_error(read, catalog, start, content):
    assert_deck_or_clear_error(read, catalog, start + content)


SCRAPS = [*'\n",;|[]{}()<>#*/:-0x \x1b', "\\ud800", "null", "99999", "Commander", "SB:", RED]


@settings(max_examples=150)
@given(
    style=st.sampled_from(list(STYLES)),
    edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.sampled_from(SCRAPS))),
)
def test_a_damaged_deck_gives_a_deck_or_a_clear_error(read, catalog, style, edits):
    text = STYLES[style]({RED: 1}, {"Bolt": 1, "Mountain": 98}, {"Fuse": 1})
    for position, length, scrap in edits:
        position %= len(text)
        text = text[:position] + scrap + text[position + length :]
    assert_deck_or_clear_error(read, catalog, text)
