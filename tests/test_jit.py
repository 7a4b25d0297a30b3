"""Kernels are compiled once, and an install that cannot store them still works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import skqspr

SEARCH = """
import numpy as np
from skqspr.linear_model import BestSubsetRegressor, _tree
X = np.random.default_rng(0).normal(size=(30, 8))
print(BestSubsetRegressor(2).fit(X, 1 + X[:, 2] - X[:, 5]).equation())
print(len(_tree._walk.stats.cache_hits), _tree._walk.stats.cache_path)
"""


def run(folder, **environment):
    command = [sys.executable, "-c", SEARCH]
    kept = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    output = subprocess.check_output(
        command, cwd=folder, env=kept | environment, text=True
    )
    return output.splitlines()


def test_second_process_reuses_kernels():
    run(None)
    assert run(None)[1].startswith("1 ")


def test_read_only_install(tmp_path):
    package = tmp_path / "skqspr"
    skipped = shutil.ignore_patterns("__pycache__", "pretrained")
    shutil.copytree(Path(skqspr.__file__).parent, package, ignore=skipped)
    # A file where each cache folder would go stops even root, unlike permissions.
    blocked = package / "linear_model" / "__pycache__"
    blocked.touch()
    (package / "__pycache__").touch()
    lines = run(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert lines == ["y = 1 + 1 x2 - 1 x5", "0 None"]
