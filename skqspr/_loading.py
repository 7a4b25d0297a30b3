"""Opening a stored model under another scikit-learn than the one that stored it."""

import os
import warnings
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
from sklearn.exceptions import InconsistentVersionWarning

from ._probes import ChangedAnswersWarning, Probed
from ._types import Array
from ._walk import parts

# These only pass rows on, and do so alike in every version that we support.
_CONTAINERS = "Pipeline", "FeatureUnion", "ColumnTransformer", "FunctionTransformer"


class _StoredTree:
    """Stands in for scikit-learn's compiled tree, whose layout varies by version."""

    def __init__(self, n_features: int, *_: Any) -> None:
        self.n_features = n_features

    def predict(self, X: Array) -> Array:
        from ._trees import Forest

        nodes, values = vars(self)["nodes"], vars(self)["values"]
        leaves = Forest.from_nodes([(nodes, np.arange(len(nodes), dtype=float))])
        found = values[leaves.predict(X).astype(int)]
        return found[:, 0] if values.shape[1] == 1 else found


def _unpickle(path: str | os.PathLike[str]) -> Any:
    try:
        return joblib.load(path)
    except (TypeError, ValueError):  # Any other cause fails again.
        with patch("sklearn.tree._tree.Tree", _StoredTree):
            model = joblib.load(path)
    for part in parts(model):
        if hasattr(part, "tree_"):  # New in scikit-learn 1.10.
            vars(part).setdefault("is_categorical_", None)
    return model


def load_model(path: str | os.PathLike[str]) -> Any:
    """Open a model that any release of skqspr stored, and check its answers.

    **A stored model is a pickle, which runs code. Open only files that you trust.**

    Unlike `joblib.load`, this opens trees that another version of scikit-learn grew.

    Warns
    -----
    ChangedAnswersWarning
        If the model's answers for its probes have changed. It names the library.
    InconsistentVersionWarning
        If a learner of another scikit-learn has no probe to vouch for it.

    Examples
    --------
    >>> import tempfile, joblib, skqspr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = joblib.dump(skqspr.load_pretrained("solubility"), f"{folder}/m.joblib")
    ...     skqspr.load_model(f"{folder}/m.joblib").unit
    'log10 mol/L'
    """
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = _unpickle(path)
    probed = [p for p in parts(model) if isinstance(p, Probed) and "_probes" in vars(p)]
    # Parts come first, so the first failure is nearest to the cause.
    all(part._check_probes() for part in probed)
    vouched = {id(part) for part in parts(probed)}
    unsure = {type(part).__name__ for part in parts(model) if id(part) not in vouched}
    for warning in {str(w.message): w.message for w in caught}.values():
        if isinstance(warning, InconsistentVersionWarning):
            if warning.estimator_name in unsure.difference(_CONTAINERS):
                warnings.warn(warning, stacklevel=2)
        elif not isinstance(warning, ChangedAnswersWarning):
            warnings.warn(warning, stacklevel=2)
    return model
