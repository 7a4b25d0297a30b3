"""The one walker of composite models: their parts, their steps and what they read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from ._types import Array

# Where a wrapper keeps the model that answers for it, fitted and not yet fitted.
_FITTED, _UNFITTED = ("best_estimator_", "regressor_"), ("estimator", "regressor")
_SKIPPED = None, "passthrough", "drop"


def parts(model: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """Yield every estimator and splitter within a model, each after its own parts."""
    seen = set() if seen is None else seen
    is_part = hasattr(model, "get_metadata_routing") and not isinstance(model, type)
    if id(model) in seen or not (is_part or isinstance(model, list | tuple | dict)):
        return
    seen.add(id(model))
    inner = vars(model) if is_part else model
    for item in inner.values() if isinstance(inner, dict) else inner:
        yield from parts(item, seen)
    if is_part:
        yield model


def _wrapped(model: Any, names: tuple[str, ...]) -> Any:
    found = (getattr(model, name, None) for name in names)
    return next((inner for inner in found if hasattr(inner, "fit")), None)


class Anatomy(NamedTuple):
    """A fitted model laid out flat, whatever pipelines and searches it is nested in."""

    steps: list[Any]
    learner: Any
    # Searches and transformers of the target, outermost first, each with the number
    # of steps before it.
    wrappers: list[tuple[Any, int]]

    def features(self, X: Any) -> Any:
        """Pass `X` through the steps."""
        for step in self.steps:
            X = step.transform(X)
        return X

    @property
    def wrapper_scales(self) -> list[Any]:
        """What stands between the target and the learner's answers."""
        return [w.transformer_ for w, _ in self.wrappers if hasattr(w, "transformer_")]

    @property
    def scales(self) -> list[Any]:
        """Every transformer of the target, the learner's own among them."""
        own = getattr(self.learner, "transformer_", None)
        return self.wrapper_scales + ([] if own is None else [own])


def rescale(values: Array, scales: list[Any], *, back: bool = False) -> Array:
    """Take values of the target through its transformers, or back."""
    for scale in scales[::-1] if back else scales:
        method = scale.inverse_transform if back else scale.transform
        values = np.ravel(method(values[:, None]))
    return values


def anatomy(model: Any, fitted: bool = True) -> Anatomy:
    """Follow the rows through a model, to the step that answers."""
    steps: list[Any] = []
    wrappers = []
    while True:
        if isinstance(model, Pipeline):
            *before, model = (step for _, step in model.steps)
            steps += [step for step in before if step not in _SKIPPED]
        elif (inner := _wrapped(model, _FITTED if fitted else _UNFITTED)) is not None:
            wrappers.append((model, len(steps)))
            model = inner
        else:
            return Anatomy(steps, model, wrappers)


def _branches(model: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Return the parts that get a composite's input, each with its key to columns."""
    if isinstance(model, Pipeline):
        return [(step, ()) for _, step in model.steps if step not in _SKIPPED][:1]
    if hasattr(model, "transformers"):
        chosen = getattr(model, "transformers_", model.transformers)
        return [(step, (key,)) for _, step, key in chosen if step != "drop"]
    if members := getattr(model, "transformer_list", getattr(model, "estimators", ())):
        return [(step, ()) for _, step in members if step != "drop"]
    inner = _wrapped(model, _FITTED + _UNFITTED)
    return [] if inner is None else [(inner, ())]


def readers(model: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Return the steps that read the input itself, each with its keys to columns."""
    return [
        (reader, keys + more)
        for step, keys in _branches(model)
        for reader, more in readers(step)
    ] or [(model, ())]


def learns_nothing(step: Any) -> bool:
    """Whether a step's output for a row is the same whatever it was fitted on."""
    if isinstance(step, Pipeline):
        return all(learns_nothing(part) for _, part in step.steps)
    if hasattr(step, "transformers") or hasattr(step, "transformer_list"):
        branches = [part for part, _ in _branches(step)]
        return all(map(learns_nothing, [*branches, getattr(step, "remainder", None)]))
    return step in _SKIPPED or getattr(step, "_learns_nothing", False)


def describe_once(model: Any, X: Any, y: Array, is_fitted: bool) -> tuple[Any, Any]:
    """Run a first step that learns nothing, so that refits need not repeat it.

    Returns the rest of the model and its input.
    """
    first = model[0] if isinstance(model, Pipeline) and len(model) > 1 else None
    if first in _SKIPPED or not learns_nothing(first):
        return model, X
    return model[1:], first.transform(X) if is_fitted else first.fit_transform(X, y)
