"""Grades of reliability, and the error that each had on rows that were held out."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.stats import mannwhitneyu

from skqspr._inputs import Inputs
from skqspr._rows import Answers
from skqspr._types import Array, Floats
from skqspr._walk import rescale
from skqspr.evidence._training import assessor_of
from skqspr.validation._coverage import Finding, reasons_of

OUTSIDE = "D"
MEANINGS = {
    "A": "inside the domain, with a small expected error for this model",
    "B": "inside the domain, with the usual expected error for this model",
    "C": "inside the domain, with a large expected error for this model",
    OUTSIDE: "outside the domain",
}
# The rows inside are cut into equal parts, as many as differ in held-out error.
_DIVISIONS = "ABC", "AC", "B"
_LEAST_IN_A_GRADE, _SIGNIFICANCE = 20, 0.05


class Band(NamedTuple):
    """How the rows of one grade, or of one side of the domain, have fared."""

    n: int
    mae: float
    scaled_mae: float
    coverage: float


def _errors(model: Any, y: Floats, answers: Answers) -> Floats:
    """Return the errors on the scale that the model learned, such as a logarithm."""
    scales = assessor_of(model)._scales()
    with np.errstate(all="ignore"):
        return np.abs(rescale(y, scales) - rescale(answers["prediction"], scales))


def half_widths(model: Any, answers: Answers, sizes: Floats) -> Floats:
    """Return half of each interval, on that scale too."""
    if assessor_of(model)._scales():
        return assessor_of(model).quantile_ * sizes
    return (answers["upper"] - answers["lower"]) / 2


def count_failures(findings: list[Finding]) -> list[tuple[str, str, int]]:
    """Return each test's name and limit, and how many rows failed it."""
    return [
        (one.name, one.limit, int(np.sum(reasons_of([one], len(one.values)) != "")))
        for one in findings
    ]


def _division(widths: Floats, errors: Floats) -> tuple[str, Floats]:
    for names in _DIVISIONS[:-1]:
        if len(widths) >= _LEAST_IN_A_GRADE * len(names):
            limits = np.quantile(widths, np.arange(1, len(names)) / len(names))
            parts = [
                errors[limits.searchsorted(widths) == i] for i in range(len(names))
            ]
            if min(map(len, parts)) >= _LEAST_IN_A_GRADE and all(
                less.mean() < more.mean()
                and mannwhitneyu(less, more, alternative="less").pvalue < _SIGNIFICANCE
                for less, more in pairwise(parts)
            ):
                return names, limits
    return _DIVISIONS[-1], np.empty(0)


@dataclass
class Grading:
    """A model's grades, the half-widths that part them, and the evidence for them.

    `held_out` has a `Band` for each grade, and for "inside" and "all". `tests` has each
    test of the domain, with its limit and the number of held-out rows that failed it.
    """

    names: str
    limits: Floats
    is_scaled: bool
    tests: list[tuple[str, str, int]]
    held_out: dict[str, Band]

    @classmethod
    def of(cls, model: Any, training: Inputs, y: Floats) -> Self:
        """Grade the training rows as the model answered them while held out."""
        rows, (answers, findings, sizes) = model._examine_held_out(training)
        widths, inside = half_widths(model, answers, sizes), answers["in_domain"]
        errors = _errors(model, y[rows], answers)
        tests = count_failures(findings)
        is_scaled = bool(assessor_of(model)._scales())
        self = cls(*_division(widths[inside], errors[inside]), is_scaled, tests, {})
        self.held_out = self.bands(model, y[rows], answers, sizes)
        return self

    def grades(self, model: Any, answers: Answers, sizes: Floats) -> Array:
        """Return the grade of each row."""
        places = self.limits.searchsorted(half_widths(model, answers, sizes))
        return np.where(answers["in_domain"], np.array([*self.names])[places], OUTSIDE)

    def bands(
        self, model: Any, y: Floats, answers: Answers, sizes: Floats
    ) -> dict[str, Band]:
        """Score the rows of each grade."""
        grades = self.grades(model, answers, sizes)
        holds = (answers["lower"] <= y) & (y <= answers["upper"])
        scores = np.abs(y - answers["prediction"]), _errors(model, y, answers), holds
        masks = {name: grades == name for name in self.names + OUTSIDE}
        masks |= {"inside": grades != OUTSIDE, "all": grades != ""}
        return {
            name: Band(
                rows.sum(), *(s[rows].mean() if rows.any() else np.nan for s in scores)
            )
            for name, rows in masks.items()
        }
