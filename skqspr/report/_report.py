"""A model's validation report, a QMRF, as one HTML file."""

import os
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from skqspr._files import atomic_path
from skqspr._walk import parts
from skqspr.pretrained import PretrainedModel

from ._details import Details, Given
from ._facts import gather_facts
from ._page import ModelPage, pictures, render


def write_report(
    model: Any,
    X: Any,
    y: ArrayLike,
    path: str | os.PathLike[str],
    *,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    cv: Any = 5,
    target: str | None = None,
    unit: str = "",
    description: str = "",
    details: Given = None,
    out_of_fold: ArrayLike | None = None,
    other_folds: Mapping[str, ArrayLike] | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    n_scrambles: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Path:
    """Write a report on a fitted model under the headings of the QMRF.

    The page needs no other file and runs no script. Its scores are out of fold: copies
    of the model are refitted from the start, and `model` itself is not changed.

    Parameters
    ----------
    model : fitted regressor or classifier
        It may be a Pipeline, a search, an AssessedRegressor or an AssessedClassifier.
    X, y : the rows and targets on which it was fitted
    path : str or Path
        The file appears whole or not at all; a bad place fails before the work.
    groups : array-like, optional
        Rows with one label stay in one fold. By default, copies of a compound.
    sample_weight : array-like, optional
        The weights with which it was fitted.
    cv : int or splitter, default=5
    target : str, optional
        The name of the property; by default that of the model, or of `y`.
    unit : str, default=""
        By default that of an `AssessedRegressor`.
    description : str, default=""
        Where the data come from and how they were measured, as plain text.
    details : path or mapping, optional
        What only you know, such as `author` and `protocol`: a TOML file, or its
        content. docs/dossier.md lists the keys. The others are marked to be completed.
    out_of_fold : array-like, optional
        Out-of-fold predictions for these rows, to save refitting. An
        `AssessedRegressor` keeps them in `out_of_fold_`.
    other_folds : mapping, optional
        More such predictions by their title, for the table of scores, such as
        `{"New scaffolds": model.held_out(X, y, scaffold_groups(X))}`.
    test : (X, y), optional
        Rows that played no part in the fit. They add Q²F1 to Q²F3.
    n_scrambles : int, optional
        Rounds of y-scrambling, or 0 for none. By default 99 if they take under 20
        seconds, 19 if those take under 90, and otherwise none. From 250 rows on, a
        round holds out only the first fold.
    random_state : int or None, default=0
        For the folds and the shuffles.
    n_jobs : int, optional
        How many fits run at once.

    Returns
    -------
    Path
        `path`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.linear_model import Ridge
    >>> from skqspr.datasets import load_solvents
    >>> data, y = load_solvents("d", return_X_y=True)
    >>> X = data[["M", "Tb"]]
    >>> model = Ridge().fit(X, y)
    >>> with TemporaryDirectory() as folder:
    ...     path = write_report(model, X, y, f"{folder}/density.html", n_scrambles=5)
    ...     b"Williams plot" in path.read_bytes()
    True
    """
    check_is_fitted(model)
    if any(
        isinstance(part, PretrainedModel | FrozenEstimator) for part in parts(model)
    ):
        raise TypeError(
            "The report refits a model in folds, and a pretrained or frozen one cannot "
            "be refitted. Score it on rows that it has not seen, with "
            "validation.regression_scores(y, model.predict(X))."
        )
    if is_classifier(model) and not hasattr(model, "predict_proba"):
        raise TypeError("The report scores probabilities, so it needs predict_proba.")
    if n_scrambles is not None:
        check_scalar(n_scrambles, "n_scrambles", Integral, min_val=0)
    target = str(
        target or getattr(model, "target", "") or getattr(y, "name", None) or "y"
    )
    unit, texts = unit or getattr(model, "unit", ""), Details.of(details).about(target)
    texts["data_source"] = f"{description}\n{texts['data_source']}".strip()
    with atomic_path(path) as temporary:
        facts = gather_facts(
            model,
            X,
            y,
            target=target,
            groups=groups,
            sample_weight=sample_weight,
            cv=cv,
            out_of_fold=out_of_fold,
            other_folds=other_folds,
            test=test,
            n_scrambles=n_scrambles,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        page = render(
            "report.html", page=ModelPage(facts, unit, texts, pictures(facts, unit))
        )
        temporary.write_text(page, encoding="utf-8", errors="replace")
    return Path(path)
