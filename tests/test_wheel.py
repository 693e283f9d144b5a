"""The wheel holds everything that a checkout does, and works away from one."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]

USE_IT = """
from pathlib import Path
from decklore.cli.main import run
from decklore.demo.world import World
from decklore.flows import summary
from decklore.store.folder import DataFolder

World(12).fill(DataFolder(Path("data")))
assert run(["build"]) == 0
print(summary.__file__)
"""


def test_the_wheel_builds_a_corpus_with_its_own_sql_and_flows(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    for folder, packed in (("src/decklore", ""), ("flows", "flows"), ("sql", "sql")):
        for path in (ROOT / folder).rglob("*.*"):
            if "__pycache__" not in path.parts:
                assert (site / "decklore" / packed / path.relative_to(ROOT / folder)).exists()

    result = subprocess.run(
        [sys.executable, "-c", USE_IT],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1] == str(site / "decklore" / "flows" / "summary.py")
