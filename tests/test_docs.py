"""The manual's examples run, and its links lead somewhere.

Blocks marked `sh` and `python` run on the generated world. Those marked `console` need real cards
or the network, so their commands are only parsed.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from decklore.cli.main import make_app

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), ROOT / "data" / "README.md", *(ROOT / "docs").glob("*.md")]
PAGES.sort()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page, language):
    for block in blocks(page, language):
        for line in re.findall(r"^(?:\$ )?decklore (.*)", block.replace("\\\n", ""), re.MULTILINE):
            yield shlex.split(re.split(r" (?:&&|\|) ", line)[0], comments=True)


def pages_with(*languages):
    found = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("sh", "python")
def test_examples_run(page, built, tmp_path, monkeypatch, cli):
    shutil.copytree(built, tmp_path / "data")
    for folder in (tmp_path, tmp_path / "data" / "examples"):
        shutil.copytree(ROOT / "data" / "examples", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "sql" / "examples", tmp_path / "sql" / "examples")
    monkeypatch.chdir(tmp_path)
    for arguments in commands(page, "sh"):
        result = cli(*arguments)
        assert result.status == 0, (arguments, result.err)
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), {})


@pages_with("console")
def test_other_commands_parse(page):
    for arguments in commands(page, "console"):
        command, *_ = make_app(arguments[:1]).parse_args(arguments, exit_on_error=False)
        assert command.__name__.startswith(arguments[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if page.name not in readme] == []
