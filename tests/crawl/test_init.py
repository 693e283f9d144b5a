import io

import pytest

from decklore.settings import Settings, SourceSettings, load_settings


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def init(cli, folder, monkeypatch):
    def run(*arguments, typed=None):
        monkeypatch.setattr("sys.stdin", io.StringIO("y\n") if typed is None else Terminal(typed))
        return cli("init", *arguments, "--data", folder.root)

    return run


def test_it_shows_the_terms_and_asks(init, folder):
    result = init(typed="Y\nnobody\nme@example.org\n\nyes\n")
    assert (result.status, "forbids commercial use" in result.err) == (0, True)
    assert load_settings(folder).sources == {
        "edhrec": SourceSettings(enabled=True, contact="me@example.org"),
        "archidekt": SourceSettings(enabled=True),
    }


def test_outside_a_terminal_it_opts_in_to_nothing_and_can_be_run_again(init, folder):
    assert (init().status, load_settings(folder)) == (0, Settings())
    assert init("--enable", "Archidekt", "--enable", "tappedout").status == 0
    assert set(load_settings(folder).sources) == {"archidekt", "tappedout"}


def test_a_contact_stays_text_in_the_file(init, folder):
    contact = 'Zoë 🃏 "z@example.org" \\ # [build]'
    result = init("--enable", "edhrec", "--contact", contact)
    assert (result.status, "forbids commercial use" in result.err) == (0, True)
    settings = load_settings(folder)
    assert (settings.source("edhrec").contact, settings.why_off("edhrec")) == (contact, None)


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [
        (["--enable", "edhrec"], None),
        (["--enable", "edhrek"], None),
        (["--enable", "edhrec", "--contact", "a@example.org\r\nX: 1"], None),
        (["--enable", "edhrec", "--contact", ""], None),
        ([], "y\n"),
    ],
)
def test_a_mistake_writes_nothing(init, folder, arguments, typed):
    assert (init(*arguments, typed=typed).status, folder.root.exists()) == (2, False)


def test_it_never_overwrites(init, folder):
    folder.root.mkdir()
    folder.settings.write_text("# mine")
    result = init("--enable", "archidekt")
    assert (result.status, folder.settings.read_text()) == (2, "# mine")
    assert "[sources.archidekt]\nenabled = true" in result.err
    assert "non-commercial" in result.err


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        ({"contact": "me@example.org"}, "opt in"),
        ({"enabled": True}, "your contact"),
        ({"base_url": "http://127.0.0.1:1", "enabled": False}, "Switched off"),
        ({"base_url": "http://127.0.0.1:1"}, "None"),
    ],
)
def test_edhrec_needs_consent_and_a_contact_unless_it_is_your_own_server(chosen, reason):
    assert reason in str(Settings(sources={"edhrec": SourceSettings(**chosen)}).why_off("edhrec"))


def test_a_copied_database_is_refused_before_any_question(init, folder):
    folder.root.write_bytes(b"")
    result = init()
    assert (result.status, "needs a data folder" in result.err) == (2, True)
