from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.decks.record import RawDeck
from decklore.errors import InputError
from decklore.settings import Settings, SourceSettings, is_base_url, load_settings
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore

TEXT = (
    '# café\n[sources.archidekt]\nenabled = true\nmax_decks = 5\n\n[build]\ncluster = "tcp://a:1"\n'
)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("settings"))

    def read(text, encoding="utf-8"):
        folder.settings.write_bytes(text.encode(encoding))
        return load_settings(folder)

    return read


def test_no_file_means_defaults(tmp_path):
    assert load_settings(DataFolder(tmp_path)) == Settings()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8-sig"),
        (TEXT, "cp1252"),
        (TEXT.replace("= 5", '=\xa0"5"'), "utf-8"),
        (TEXT.replace("\n", "\r\n"), "utf-16"),
        (TEXT.replace("archidekt", "Archidekt").replace("max_decks", "Max-Decks"), "utf-8"),
    ],
)
def test_it_reads_however_it_was_saved(load, text, encoding):
    settings = load(text, encoding)
    assert settings.source("archidekt") == SourceSettings(enabled=True, max_decks=5)
    assert settings.build.cluster == "tcp://a:1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[source.mtgtop8]", r"unknown field `source`.* \[sources.NAME\]"),
        ("[sources.mtgtop8]\n[sources.tapedout]", "'tapedout' is no source.* tappedout"),
        ("[sources.mtgtop8]\npace = 9\n[sources.topdeck]\npace = 0", "> 0.* `pace`.*topdeck"),
        ("[sources.topdeck]\n\nenable = true", "unknown field `enable`.* enabled"),
        ('[sources]\ntopdeck.enabled = "yes"', "`bool.* `enabled`"),
        ("[sources]\n\ntopdeck = { pace = nan }", "`pace`"),
        ("[sources]\ntappedout = true", r"Under \[sources.tappedout\]"),
        ("[sources.topdeck]\nenabled = True\n", "line 2.* enabled = true"),
        ('[sources.topdeck]\nbase_url = "topdeck.gg"', "base_url must be an address"),
        ("[sources.topdeck]\npace = 20\nPace = 30", "given twice"),
        ('cluster = "a"', r"\[build\] with cluster"),
        ('[build]\ncluster = ""', "`build.cluster`"),
    ],
)
def test_a_mistake_is_named_with_its_key_or_line(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_retired_or_imported_source_may_be_named_but_not_a_typo(tmp_path):
    folder = DataFolder(tmp_path)
    deck = RawDeck(source="My-Club", source_id="1", format="duel", commanders=[], cards={})
    with folder.writing():
        RawStore(folder).add([deck])
    folder.settings.write_text("[sources.edhtop16]\npace = 9\n[sources.My-Club]\nenabled = false")
    assert load_settings(folder).source("edhtop16").pace == 9

    folder.settings.write_text("[sources.My-Clubb]\nenabled = false")
    with pytest.raises(InputError, match=r"is no source.* my_club"):
        load_settings(folder)


def test_a_key_in_the_file_is_refused_and_not_repeated(load):
    with pytest.raises(InputError, match="TOPDECK_API_KEY") as error:
        load('[sources.topdeck]\napi_key = "hunter2"')
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "url", ["ftp://a", "http://", "http://a:b@c", "http://a?k=1", "http://a:99999", "http://[", ""]
)
def test_addresses_that_are_no_base_url(url):
    assert not is_base_url(url)


PIECES = ["[sources", "[build", "]", ".topdeck", "\n", "pace", "base_url", "=", "1", '"', "{", "}"]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_text_gives_settings_or_a_clear_error(load, pieces):
    with suppress(InputError):
        assert isinstance(load("".join(pieces)), Settings)
