"""A fitted recipe as named plain arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from skqspr._base import FORMAT_VERSION
from skqspr.descriptors import CompositionTransformer
from skqspr.neural_network import FCBNRegressor
from skqspr.validation import ApplicabilityDomain, AssessedRegressor

Arrays = Mapping[str, NDArray[Any]]

_CALIBRATION = "quantile_", "typical_error_"
# fmt: off
_DOMAIN = (
    "mean_", "scale_", "references_", "limit_", "element_compounds_", "rare_below_",
    "covers_organic_", "error_limit_",
)
# fmt: on


def _within(arrays: Arrays, folder: str) -> dict[str, Any]:
    return {
        name.removeprefix(f"{folder}/"): np.asarray(arrays[name])[()]
        for name in arrays
        if name.startswith(f"{folder}/")
    }


def _save_networks(model: FCBNRegressor) -> dict[str, Any]:
    parts = {str(depth): layer for depth, layer in enumerate(model.layers_)}
    parts["scaling"] = model.scaling_
    arrays = {f"{k}/{name}": a for k, part in parts.items() for name, a in part.items()}
    return arrays | {"activation": model.activation, "depth": len(model.layers_)}


def _load_networks(arrays: Arrays) -> FCBNRegressor:
    layers = [_within(arrays, str(depth)) for depth in range(int(arrays["depth"]))]
    model = FCBNRegressor(
        tuple(layer["bias"].shape[1] for layer in layers[:-1]),
        str(arrays["activation"]),
        batch_norm="gamma" in layers[0],
        n_nets=len(layers[0]["bias"]),
    )
    model.layers_, model.scaling_ = layers, _within(arrays, "scaling")
    model.n_features_in_ = len(model.scaling_["x_mean"])
    return model


def to_arrays(recipe: AssessedRegressor) -> dict[str, Any]:
    """Return what `numpy.savez` should store: parameters and summaries, no rows."""
    folders = {
        "value": _save_networks(recipe.estimator_.regressor_[-1]),
        "error": _save_networks(recipe.error_model_),
        "domain": {name: getattr(recipe.domain_, name) for name in _DOMAIN},
        "calibration": {name: getattr(recipe, name) for name in _CALIBRATION},
    }
    arrays = {
        f"{k}/{name}": a for k, part in folders.items() for name, a in part.items()
    }
    features = CompositionTransformer().get_feature_names_out().astype(str)
    return arrays | {"format_version": FORMAT_VERSION, "features": features}


def from_arrays(arrays: Arrays) -> dict[str, Any]:
    """Return the fitted attributes of the `AssessedRegressor` that was saved."""
    descriptors = CompositionTransformer()
    if arrays["format_version"] == 1:
        vars(descriptors).update(descriptors._migrate({}, 1))
    if not np.array_equal(arrays["features"], descriptors.get_feature_names_out()):
        raise ValueError("This model was trained on other descriptors; rebuild it.")
    domain = ApplicabilityDomain(summarize=True)
    domain.__dict__.update(_within(arrays, "domain"))
    networks = _load_networks(_within(arrays, "value"))
    return _within(arrays, "calibration") | {
        "estimator_": Pipeline([("descriptors", descriptors), ("regressor", networks)]),
        "error_model_": _load_networks(_within(arrays, "error")),
        "domain_": domain,
    }
