import hashlib

import numpy as np
import pytest

from skqspr.datasets import _cache, _common, _inorganic, _measured, _nbs


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load an index of one made-up file as a new process would; count the builds."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SKQSPR_DATA", str(tmp_path / "data"))
    source = _common.Source("made_up.txt", "", hashlib.sha256(b"right").hexdigest())
    monkeypatch.setitem(_common.SOURCES, "made_up", source)
    (tmp_path / "data").mkdir()

    def build(files):
        again.builds += 1
        return {"n": np.array([len(files)]), "texts": ["", "é"], "none": []}

    def again():
        _cache._load.cache_clear()
        return _cache.load_index(_cache.Recipe("test", build, ("made_up",), ()))

    again.builds = 0
    return again


def test_an_index_is_built_once_and_follows_its_files(load, tmp_path):
    load()
    index = load()
    assert (index["texts"], index["none"], load.builds) == (["", "é"], [], 1)
    assert index["missing"] == ["made_up"]
    (tmp_path / "data/made_up.txt").write_bytes(b"wrong")
    assert (load()["missing"], load.builds) == (["made_up"], 1)
    (tmp_path / "data/made_up.txt").write_bytes(b"right")
    assert (load()["missing"], load()["n"], load.builds) == ([], [1], 2)


@pytest.mark.parametrize("kept", [0, 3, 200, -30])
def test_a_damaged_index_is_built_again(load, tmp_path, kept):
    load()
    (path,) = (tmp_path / "cache/skqspr").iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert (load()["texts"], load()["texts"], load.builds) == (["", "é"], ["", "é"], 2)


def test_folders_that_cannot_be_written(load, tmp_path):
    (tmp_path / "cache").touch()
    (tmp_path / "data/index").touch()
    assert (load()["n"], load()["n"], load.builds) == ([0], [0], 2)
    (tmp_path / "data/index").unlink()
    assert (load()["n"], load()["n"], load.builds) == ([0], [0], 3)


@pytest.mark.parametrize(("endpoint", "files"), _measured.INORGANIC_FILES.items())
def test_the_inorganic_tables_need_no_other_files(shared, monkeypatch, endpoint, files):
    asked = set()

    def at_hand(name, data_home):
        asked.add(name)
        return _common.source_path(name, shared / "sources")

    for module in _inorganic, _nbs:
        monkeypatch.setattr(module, "fetch_source", at_hand)
    _inorganic._TABLES[endpoint](None)
    assert asked == set(files)
