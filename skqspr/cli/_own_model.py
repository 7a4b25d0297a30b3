"""`skqspr predict --model`."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from skqspr import chem
from skqspr._inputs import Inputs
from skqspr._rows import Answers
from skqspr._types import Array
from skqspr.tables import Table
from skqspr.validation._answering import Answering, predictions

from ._answers import round_to_digits
from ._models import open_model, open_rows
from ._source import Source

# A value gets these significant digits, or more where its interval is narrow.
_DIGITS, _DIGITS_OF_WIDTH, _DIGITS_WITHOUT_INTERVAL, _MOST_DIGITS = 4, 3, 6, 15
_DIGITS_OF_CHECKSUM = 12


def _digits(answers: Answers, name: str) -> Array | int:
    if "lower" not in answers or name not in ("prediction", "lower", "upper"):
        return _DIGITS_WITHOUT_INTERVAL if name == "prediction" else _DIGITS
    with np.errstate(all="ignore"):
        size, width = np.floor(
            np.log10(np.abs([answers[name], answers["upper"] - answers["lower"]]))
        )
        digits = np.nan_to_num(size - width + _DIGITS_OF_WIDTH)
    return digits.clip(_DIGITS, _MOST_DIGITS).astype(int)


def _classes(model: Any, inputs: Inputs) -> Answers:
    return {
        "prediction": np.array(model.predict(inputs.X) if len(inputs) else [], object)
    }


def _answer(model: Any, labels: dict[str, Any], X: Any) -> Answers:
    if isinstance(model, Answering):
        answers = (inputs := model.read(X)).answer(model.judge)
    else:
        plain = _classes if is_classifier(model) else predictions
        answers = (inputs := Inputs.read(model, X, {})).answer(partial(plain, model))
    if (applies := answers.pop("applies", None)) is not None:
        for name in "prediction", "lower", "upper":
            answers[name][~applies] = np.nan
    if "candidates" in answers:
        sets = ["; ".join(map(str, classes)) for classes in answers["candidates"]]
        answers["candidates"] = np.array(sets, object)
    answers |= {
        name: round_to_digits(values, _digits(answers, name))
        for name, values in answers.items()
        if values.dtype.kind == "f"
    }
    read = chem.format_formulas(next(iter(inputs.structures.values())).as_written)
    first = {
        "composition": np.where(answers["error"] == "", read, ""),
        "prediction": answers["prediction"],
    }
    same = {name: np.full(len(X), label, object) for name, label in labels.items()}
    units = {name: same[name] for name in ("unit", "condition") if name in same}
    return first | units | answers | same


def _labels(model: Any, path: Path) -> dict[str, Any]:
    """Return what a model's answers are of, and which file gave them."""
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS_OF_CHECKSUM]
    labels = {name: getattr(model, name, "") for name in ("unit", "condition", "level")}
    endpoint = getattr(model, "target", "") or getattr(model, "endpoint", "")
    labels = {
        "endpoint": endpoint,
        **labels,
        "model": f"{path.name} (SHA-256 {checksum})",
    }
    return {name: label for name, label in labels.items() if label}


def open_for_model(
    source: Source, path: Path
) -> tuple[Table, Any, Any, dict[int, str]]:
    """Return the table, what answers a block of rows, the rows, and their faults."""
    table, X, known = open_rows(source, model := open_model(path))
    return table, partial(_answer, model, _labels(model, path)), X, known
