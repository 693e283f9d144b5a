import os
import sys
from dataclasses import dataclass
from json import loads
from pathlib import Path

import pytest
from hypothesis import settings

from decklore.cli.main import run

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

os.environ.pop("DECKLORE_DATA", None)
os.environ["COLUMNS"] = "160"


@pytest.fixture(scope="session")
def shared():
    """The folder of real cards, decks and recordings, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("check", path, "--json").json`."""

    def invoke(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session")
def command():
    """The start of an argument list that runs decklore in a process of its own."""
    return [sys.executable, "-m", "decklore"]


@pytest.fixture(scope="session")
def world():
    """A generated world with all three formats. It knows what was planted in it."""
    from tests.known_world import KnownWorld

    return KnownWorld(1800, tournaments=0.2)


@pytest.fixture(scope="session")
def built(world, tmp_path_factory):
    """The path of a data folder with that world built. Tests only read it."""
    from filelock import FileLock

    from decklore.pipeline.run import build
    from decklore.store.folder import DataFolder

    base = tmp_path_factory.getbasetemp()
    # Workers of one parallel run share the folder above their own.
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    with FileLock(root.with_suffix(".lock")):
        folder = DataFolder(root)
        if not folder.database.exists():
            world.fill(folder)
            build(folder)
    return root
