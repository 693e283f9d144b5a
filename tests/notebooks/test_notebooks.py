import runpy
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import decklore

FOLDER = Path(__file__).resolve().parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def read(path):
    return nbformat.read(path, as_version=4)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_without_outputs(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_every_notebook_runs_and_draws(built, monkeypatch, tmp_path):
    monkeypatch.setenv("DECKLORE_DATA", str(built))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebooks = {path.name: read(path).cells for path in NOTEBOOKS}
    assert len(notebooks) == 7
    # Starting a kernel costs more than running a notebook, so they share one, emptied in between.
    joined = nbformat.v4.new_notebook()
    for cells in notebooks.values():
        joined.cells += [*cells, nbformat.v4.new_code_cell("%reset -f")]

    NotebookClient(joined, timeout=300).execute(cwd=FOLDER)

    for name, cells in notebooks.items():
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert any("image/png" in output.get("data", {}) for output in outputs), name
        assert [output.text for output in outputs if output.get("name") == "stderr"] == [], name


def test_the_demo_is_the_default(built, tmp_path):
    (tmp_path / "notebooks").mkdir()
    common = shutil.copy(FOLDER / "common.py", tmp_path / "notebooks")
    open_corpus = runpy.run_path(common)["open_corpus"]
    with pytest.raises(decklore.InputError, match="make demo"):
        open_corpus()

    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "demo").symlink_to(built)
    with open_corpus() as corpus:
        assert corpus.default_format == "commander"
