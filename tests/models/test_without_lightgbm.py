"""A machine without OpenMP, such as a Mac without Homebrew, cannot load LightGBM."""

import platform
import shutil
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import decklore
from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.run import build, is_current
from decklore.pipeline.step_cache import code_versions
from decklore.store.folder import DataFolder


@contextmanager
def mac_without_libomp():
    def find_spec(name, *_):
        if name == "lightgbm":
            raise OSError("Library not loaded: @rpath/libomp.dylib")

    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(sys.modules, "lightgbm", raising=False)
        patch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])
        patch.setattr(platform, "system", lambda: "Darwin")
        lightgbm_problem.cache_clear()
        try:
            yield
        finally:
            lightgbm_problem.cache_clear()


def advice(root):
    with decklore.open(root) as corpus:
        leader = corpus.sql("select mode(commander) from decks where format = 'commander'").item()
        return corpus.recommend(commanders=leader), " ".join(
            corpus.advise(commanders=leader)["notes"]
        )


def test_it_builds_and_answers_without_the_ranker_and_says_what_to_install(built, tmp_path, caplog):
    folder = DataFolder(shutil.copytree(built, tmp_path / "data"))
    ranked, notes = advice(built)
    assert "ranker" not in notes

    with mac_without_libomp():
        guessed, notes = advice(built)
        assert "brew install libomp" in notes
        assert guessed.height == ranked.height
        assert not guessed.equals(ranked)

        cache_key = code_versions()
        build(folder)
        assert "brew install libomp" in caplog.text
        assert is_current(folder)
        rebuilt, notes = advice(folder.root)
        assert rebuilt.equals(guessed)
        assert "brew install libomp" in notes

    assert "built without the ranker" in advice(folder.root)[1]
    assert not is_current(folder)
    assert code_versions() != cache_key
