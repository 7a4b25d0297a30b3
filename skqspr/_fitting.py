"""Fitting a model so that groups and weights reach every part that takes them."""

from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.metrics import check_scoring
from sklearn.utils.metadata_routing import get_routing_for_object

from ._rows import take_rows
from ._types import Array
from ._walk import anatomy, parts


def _request(part: Any, names: set[str]) -> set[str]:
    """Make a part ask for the `names` that it takes, unless its user has chosen."""
    is_chosen, taken = "_metadata_request" in vars(part), set()
    for method in "fit", "score", "split":
        if ask := getattr(part, f"set_{method}_request", None):
            # Up to scikit-learn 1.7, a subclass offers what its parent's method took.
            own = signature(getattr(part, method, ask)).parameters
            wanted = names.intersection(signature(ask).parameters, own)
            taken |= wanted
            if not is_chosen:
                ask(**dict.fromkeys(wanted, True))
    return taken


def _weighted(scoring: Any, search: Any) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted(one, search) for name, one in scoring.items()}
    scorer = check_scoring(search, scoring) if isinstance(scoring, str) else scoring
    if hasattr(scorer, "set_score_request"):
        scorer.set_score_request(sample_weight=True)
    return scorer


def fit_rows(
    model: Any, X: Any, y: Array, rows: Array | None = None, **facts: Array | None
) -> Any:
    """Fit `model` itself on some rows, or on all, with their `groups` and weights."""
    given = {name: values for name, values in facts.items() if values is not None}
    if rows is not None:
        X, y = take_rows(X, rows), y[rows]
        given = {name: values[rows] for name, values in given.items()}
    chosen = [part for part in parts(model) if "_metadata_request" in vars(part)]
    with config_context(enable_metadata_routing=True):
        taken = {name for part in parts(model) for name in _request(part, set(given))}
        if "sample_weight" in given:
            _check_takes_weights(model)
            for search in parts(model):
                if getattr(search, "scoring", None) is not None:
                    search.scoring = _weighted(search.scoring, search)
        taken = taken and get_routing_for_object(model).consumes("fit", taken)
    with config_context(enable_metadata_routing=bool(taken) or None):
        model.fit(X, y, **{name: given[name] for name in taken})
    for part in parts(model):  # scikit-learn's requests would tie a pickle to it.
        if hasattr(part, "fit") and all(part is not own for own in chosen):
            vars(part).pop("_metadata_request", None)
    return model


def _check_takes_weights(model: Any) -> None:
    learner = anatomy(model, fitted=False).learner
    if not get_routing_for_object(learner).consumes("fit", ["sample_weight"]):
        raise TypeError(
            f"{type(learner).__name__} takes no sample_weight. Leave the weights out, "
            "or use a learner that does, such as ConsensusRegressor."
        )
