"""Our estimators as an .npz file of arrays and a manifest, which runs no code."""

import json
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.pipeline import FeatureUnion, Pipeline

from ._base import Estimator

# These hold no fitted state of their own, so their parts say all.
_COMPOSITES = {
    "steps": Pipeline,
    "transformer_list": FeatureUnion,
}
_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}


def save_arrays(whole: Any, file: Any) -> None:
    """Store a nest of our estimators, pipelines, arrays and builtins.

    An estimator or array that occurs twice is stored once, and shared again on loading.
    """
    arrays: dict[str, Any] = {}
    seen: dict[int, tuple[str, Any]] = {}  # Holding an object keeps its id taken.

    def encode(item: Any) -> Any:
        if item is None or type(item) in (bool, int, float, str):
            return item
        if type(item) in _CONTAINERS.values():
            cells = item.items() if isinstance(item, dict) else item
            return [type(item).__name__, list(map(encode, cells))]
        if id(item) in seen:
            return ["same", seen[id(item)][0]]
        seen[id(item)] = (name := str(len(seen))), item
        if isinstance(item, np.ndarray | np.generic):
            if item.dtype == object:
                return ["objects", name, encode(item.tolist())]
            arrays[name] = item
            return ["array", name]
        if isinstance(item, Estimator):
            kind = type(item).__module__, type(item).__name__
            return ["estimator", name, *kind, encode(item.__getstate__())]
        for parts, composite in _COMPOSITES.items():
            if type(item) is composite:
                return [parts, name, encode(getattr(item, parts))]
        raise TypeError(f"A {type(item).__name__} cannot be stored as arrays.")

    manifest = np.frombuffer(json.dumps(encode(whole)).encode(), np.uint8)
    np.savez_compressed(file, manifest=manifest, **arrays)


def load_arrays(file: Any) -> Any:
    """Rebuild what `save_arrays` stored, migrating older formats."""
    built: dict[str, Any] = {}

    def decode(entry: Any) -> Any:
        if not isinstance(entry, list):
            return entry
        tag, name, *rest = entry
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](map(decode, name))
        if tag == "array":
            array = arrays[name]
            built[name] = array if array.ndim else array[()]
        elif tag == "objects":
            built[name] = np.array(decode(rest[0]), dtype=object)
        elif tag == "estimator":
            built[name] = _new_estimator(*rest[:2])
            built[name].__setstate__(decode(rest[2]))
        elif tag in _COMPOSITES:
            built[name] = _COMPOSITES[tag](decode(rest[0]))
        return built[name]

    with np.load(file) as arrays:
        return decode(json.loads(arrays["manifest"].tobytes()))


def _new_estimator(module: str, name: str) -> Estimator:
    kind = module.startswith("skqspr.") and getattr(import_module(module), name)
    if not (isinstance(kind, type) and issubclass(kind, Estimator)):
        raise ValueError(f"{module}.{name} is not one of this package's estimators.")
    return kind.__new__(kind)
