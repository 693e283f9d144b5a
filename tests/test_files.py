import gzip
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.dates import span
from decklore.errors import InputError
from decklore.files import as_utf8, decode, read_bytes, read_lines, read_start

NAMES = ["Lim-Dûl's Vault", "Jötun Grunt", "Æther Vial", "Dandân", "Nazgûl", "Urza’s Saga"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_names_read_exactly_even_alone(encoding):
    for text in [*NAMES, *(f"1 {name}\n" for name in NAMES)]:
        assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cf"])))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


def test_a_start_that_ends_inside_a_character(tmp_path):
    path = tmp_path / "long"
    path.write_bytes(("û" + "a" * 65_533 + "û" * 10).encode())
    assert read_start(path).startswith("ûa")


def test_the_first_accent_may_come_late(tmp_path):
    path, text = tmp_path / "long", "Sol Ring\n" * 20_000 + "Jötun Grunt"
    path.write_bytes(text.encode("cp1252"))
    assert "".join(read_lines(path, 100)) == as_utf8(path.read_bytes()).decode() == text


@pytest.mark.parametrize(("name", "pack"), [("deck.gz", bytes), ("deck.xz", gzip.compress)])
def test_packing_is_told_by_content_whatever_the_name(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(b"1 Bolt"))
    assert read_bytes(tmp_path / name, 100) == b"1 Bolt"


def test_dates_in_words_are_read_and_ambiguous_ones_refused():
    assert span("Feb 2024") == (date(2024, 2, 1), date(2024, 2, 29))
    for text in ("01/02/2024", "2024-13", "June", "5", "", "9" * 400):
        with pytest.raises(InputError, match="is not a date"):
            span(text)
