"""A prediction as a baseline and a sum of contributions with plain names."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from skqspr import chem
from skqspr._checks import check_choice
from skqspr._inputs import Inputs, _select, guess_kinds
from skqspr._parallel import progress
from skqspr._rows import as_rows
from skqspr._scaling import fill_gaps
from skqspr._types import Array, Floats
from skqspr._walk import anatomy, readers, rescale
from skqspr.validation._answering import Answering, predictions
from skqspr.validation._domain import usual_values
from skqspr.validation._seen import numbers_in

from ._names import column_names, family_name
from ._shapley import shapley
from ._training import Table, assessor_of, read_rows, reported, training_of

BASELINE, SKELETON = "baseline", "carbon skeleton"
# How many variants of a row are predicted: molecules take far longer than the rest.
_MOST_MOLECULES, _MOST_VARIANTS = 32, 256
_NO_USUAL = (
    "This model does not know the usual values of its columns, and one row cannot show "
    "them. Pass training=(X, y)."
)

Explanation = Counter[str]


class _Elements:
    """The elements of a formula, and the formula without some of them."""

    def __init__(self, counts: dict[str, float], as_text: bool) -> None:
        self.counts, self.names, self.as_text = counts, list(counts), as_text

    def having(self, kept: Sequence[bool]) -> Any:
        left = dict(compress(self.counts.items(), kept))
        if not self.as_text:  # Some texts, such as H20, would be refused as slips.
            return left or None
        terms = (s + np.format_float_positional(n, trim="-") for s, n in left.items())
        return "".join(terms) or None


def _split(column: chem.Structures, model: Any) -> Any:
    if isinstance(column, chem.Formulas):
        steps = [
            s for s, _ in readers(_estimator(model)) if hasattr(s, "structure_kind")
        ]
        is_ours = all(type(step).__module__.startswith("skqspr.") for step in steps)
        return _Elements(next(chem.as_mappings(column.counts)), as_text=not is_ours)
    from ._groups import Groups

    return Groups(next(column.molecules()))


def _estimator(model: Any) -> Any:
    return model.estimator_ if isinstance(model, Answering) else model


def _predict(model: Any, like: Inputs, table: pd.DataFrame) -> Floats:
    """Predict variants of a row, with NaN for those that the model cannot read."""
    X: Any = table.infer_objects()
    if None in like.structures:
        X = table[None].tolist()
    elif not isinstance(like.X, pd.DataFrame):
        is_records = isinstance(like.X[0], dict)
        X = X.to_dict("records") if is_records else X.to_numpy()
    if isinstance(model, Answering):
        return model.read(X).answer(model._values)["prediction"]
    inputs = Inputs.read(model, X, guess_kinds(model, like.X))
    return inputs.answer(partial(predictions, model))["prediction"]


def _by_parts(model: Any, row: Inputs, usual: dict[Any, Any]) -> Explanation:
    """Build the structures up with the other columns usual, then set those columns."""
    if None in row.structures:
        cells = {None: row.structures[None][0]}
    else:
        cells = _select(row.X, ()).astype(object).iloc[0].to_dict()
    splits = {name: _split(column, model) for name, column in row.structures.items()}
    places = np.cumsum([len(split.names) for split in splits.values()])

    def predict(variants: list[dict[Any, Any]]) -> Floats:
        columns = {name: [one[name] for one in variants] for name in cells}
        return _predict(model, row, pd.DataFrame(columns, dtype=object))

    def with_parts(mask: Array) -> dict[Any, Any]:
        masks = zip(splits.items(), np.split(mask, places[:-1]), strict=True)
        cut = {
            name: split.having(kept) for (name, split), kept in masks if not kept.all()
        }
        return cells | usual | cut

    def with_columns(mask: Array) -> dict[Any, Any]:
        return cells | {
            n: usual[n] for n, own in zip(usual, mask, strict=True) if not own
        }

    def share(vary: Callable[[Array], Any], n: int, *more: Any) -> tuple[float, Floats]:
        return shapley(lambda masks: predict(list(map(vary, masks))), n, *more)

    found: Any = Counter()
    if splits:
        held_out = getattr(assessor_of(model), "out_of_fold_", [np.nan])
        mean = reported(model, np.mean(held_out, keepdims=True), row)[0]
        has_molecules = any(c.kind == "smiles" for c in row.structures.values())
        most = _MOST_MOLECULES if has_molecules else _MOST_VARIANTS
        start, gains = share(with_parts, places[-1], most, mean)
        found[BASELINE] = start if np.isnan(mean) else mean
        found[SKELETON] = start - found[BASELINE]
        names = [
            f"{column}: {name}" if len(splits) > 1 else name
            for column, split in splits.items()
            for name in split.names
        ]
        found.update(dict(zip(names, gains, strict=True)))
    if usual or not splits:
        most = _MOST_MOLECULES if splits and has_molecules else _MOST_VARIANTS
        start, gains = share(with_columns, len(usual), most)
        found.setdefault(BASELINE, start)
        names = [_column_title(name, row) for name in usual]
        found.update(dict(zip(names, gains, strict=True)))
    return found


def _column_title(name: Any, inputs: Inputs) -> str:
    """Name a measured column so that it cannot be taken for anything else."""
    has_elements = any(one.kind == "formula" for one in inputs.structures.values())
    is_taken = name in (BASELINE, SKELETON, *chem.SYMBOLS * has_elements)
    return name if isinstance(name, str) and not is_taken else f"column {name}"


def _by_descriptors(
    model: Any, row: Inputs, means: Floats, names: Sequence[str]
) -> Explanation:
    """Move the last step's columns from their training means to the row's values."""
    layout = anatomy(_estimator(model))
    features = layout.features(row.X)
    own = numbers_in(features)[0]
    is_used = np.ravel(getattr(layout.learner, "coef_", np.ones(len(own)))) != 0
    moves = np.flatnonzero((own != means) & is_used)
    codes, families = pd.factorize(np.array(names, object)[moves])

    def value(masks: Array) -> Floats:
        X: Any = np.tile(own, (len(masks), 1))
        X[:, moves] = np.where(masks[:, codes], own[moves], means[moves])
        if isinstance(features, pd.DataFrame):
            X = pd.DataFrame(X, columns=features.columns)
        answers = np.ravel(layout.learner.predict(X)).astype(float)
        return reported(model, rescale(answers, layout.wrapper_scales, back=True), row)

    start, gains = shapley(value, len(families), _MOST_VARIANTS)
    return Counter({BASELINE: start, **dict(zip(families, gains, strict=True))})


def _means(model: Any, inputs: Inputs, known: Inputs | None) -> Floats:
    """Return the usual input of the last step. Counts and shares are usually 0."""
    layout = anatomy(_estimator(model))
    if known is None and isinstance(model, Answering):
        means = np.zeros(
            numbers_in(layout.features(inputs.part(np.arange(1)).X)).shape[1]
        )
        dense = getattr(layout.learner, "dense_columns_", slice(None))
        if len(means[dense]) == len(stored := assessor_of(model).domain_.mean_):
            means[dense] = stored
            return means
    if len(known := known or inputs) < 2:
        raise ValueError(_NO_USUAL)
    return fill_gaps(numbers_in(layout.features(known.X))).mean(axis=0)


def _usual(model: Any, inputs: Inputs, known: Inputs | None) -> dict[Any, Any]:
    if inputs.others is None or not inputs.others.shape[1]:
        return {}
    if isinstance(model, Answering) and assessor_of(model).domain_.ranges_ is not None:
        return dict(assessor_of(model).domain_.usual_)
    if len(known := known or inputs) < 2:
        raise ValueError(_NO_USUAL)
    return usual_values(known.others)


def explainer(
    model: Any, inputs: Inputs, known: Inputs | None = None, by: str = "auto"
) -> Callable[[Inputs], Explanation]:
    """Return what explains one of `inputs`, given the training rows if `known`."""
    check_choice(by, "by", ["auto", "parts", "descriptors"])
    is_linear = hasattr(anatomy(_estimator(model)).learner, "coef_")
    has_means = known is not None or isinstance(model, Answering)
    if by == "auto" and is_linear and has_means and inputs.structures:
        by = "descriptors"
    if by != "descriptors":
        return partial(_by_parts, model, usual=_usual(model, inputs, known))
    means = _means(model, inputs, known)
    names = column_names(
        _estimator(model), getattr(inputs.X, "columns", None), len(means)
    )
    others = () if inputs.others is None else inputs.others.columns
    titles = [
        _column_title(n, inputs) if n in others else family_name(n) for n in names
    ]
    return partial(_by_descriptors, model, means=means, names=titles)


def largest(found: Mapping[str, float], n: int) -> tuple[float, dict[str, float]]:
    """Return the baseline, and the `n` largest contributions with a sum of the rest."""
    names = [name for name, size in found.items() if name != BASELINE and size]
    names.sort(key=lambda name: -abs(found[name]))
    shown, rest = (names, []) if len(names) <= n + 1 else (names[:n], names[n:])
    others = {f"{len(rest)} others": sum(found[name] for name in rest)} if rest else {}
    return found[BASELINE], {name: found[name] for name in shown} | others


def explain(
    model: Any, X: Any, training: Table | None = None, *, by: str = "auto"
) -> pd.DataFrame:
    """Split each prediction into a baseline and named contributions, which sum to it.

    Contributions are Shapley values: what a part adds to the model's answer, averaged
    over the orders in which the parts can be added. They describe the model, and need
    not be causes. `report.plot_explanation` draws a row.

    Parameters
    ----------
    model : PretrainedModel, AssessedRegressor or fitted Pipeline
    X : rows, as `model.predict` takes them
    training : (X, y), optional
        A plain pipeline does not know the usual values of its columns. It takes them
        from these rows, or else from `X`.
    by : {"auto", "parts", "descriptors"}, default="auto"
        "parts" are a formula's elements, a molecule's carbon skeleton and functional
        groups, and measured columns. "descriptors" are the columns that the last step
        sees. "auto" takes those for a linear model, and otherwise parts.

    Returns
    -------
    DataFrame
        `baseline` and a column for each contribution, in the unit of the prediction,
        with the index of `X`. A part that a row lacks has 0.

    Examples
    --------
    >>> from skqspr import load_pretrained
    >>> model = load_pretrained("melting_point")
    >>> table = explain(model, ["MgO"])
    >>> list(table)
    ['baseline', 'O', 'Mg']
    >>> bool(np.isclose(table.sum(axis=1), model.predict(["MgO"])).all())
    True
    """
    if is_classifier(model):
        raise TypeError("explain splits a number into parts, so it takes a regressor.")
    inputs = read_rows(model, X := as_rows(X))
    index = X.index if hasattr(X, "iloc") else None
    if not len(inputs):
        return pd.DataFrame({BASELINE: np.empty(0)}, index)
    predicted = np.ravel(model.predict(X))
    known = None if training is None else training_of(model, training).inputs
    explain_one = explainer(model, inputs, known, by)
    with progress(range(len(inputs)), label="Explaining") as rows:
        found = [explain_one(inputs.part(np.array([row]))) for row in rows]
    table = pd.DataFrame(found, index, dtype=float).fillna(0)
    # In single precision, a network's answer depends a little on the rest of its batch.
    table[BASELINE] += predicted - table.sum(axis=1).to_numpy()
    return table.loc[:, table.any() | (table.columns == BASELINE)]
