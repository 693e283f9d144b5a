"""The wheel holds everything that a checkout does, and works away from one."""

import os
import shutil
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


def checkout_without_links(checkout):
    """Git for Windows writes a link as a plain file that holds its target."""
    for name in ("src", "flows", "sql"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, checkout / name, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    for link in filter(Path.is_symlink, (checkout / "src/decklore").iterdir()):
        target = str(link.readlink())
        link.unlink()
        link.write_text(target)
    return checkout


def test_the_wheel_holds_the_same_files_with_or_without_links(tmp_path):
    def packed(root):
        files = WheelBuilder(str(root)).recurse_included_files()
        return {file.distribution_path for file in files if "__pycache__" not in file.path}

    assert packed(checkout_without_links(tmp_path)) == packed(ROOT)


def test_the_wheel_builds_a_corpus_with_its_own_sql_and_flows(tmp_path):
    checkout = checkout_without_links(tmp_path / "checkout")
    [wheel] = WheelBuilder(str(checkout)).build(directory=str(tmp_path), versions=["standard"])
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
