import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skqspr import ElementCountTransformer, MeasuredColumns
from skqspr._arrays import load_arrays, save_arrays


def test_a_nest_comes_back_with_its_shared_parts(tmp_path):
    counts, rows = ElementCountTransformer(normalize=True), ["NaCl", "H2O"]
    model = make_pipeline(counts, MeasuredColumns()).fit(rows)
    plain = {(1, "a"): [np.inf, None, np.float32(2)], "names": np.array(["x"], object)}
    save_arrays([model, counts, plain], tmp_path / "m.npz")
    again, same, other = load_arrays(tmp_path / "m.npz")
    assert again[0] is same
    assert other == plain
    assert_array_equal(again.transform(rows), model.transform(rows))


def test_only_our_classes_pass(tmp_path):
    with pytest.raises(TypeError, match="Ridge cannot be stored"):
        save_arrays(Ridge(), tmp_path / "m.npz")
    entry = json.dumps(["estimator", "0", "pathlib", "Path", None]).encode()
    np.savez(tmp_path / "m.npz", manifest=np.frombuffer(entry, np.uint8))
    with pytest.raises(ValueError, match="not one of this package's"):
        load_arrays(tmp_path / "m.npz")
