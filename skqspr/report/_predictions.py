"""Everything that a QPRF says of a prediction, computed and not yet drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from skqspr import chem
from skqspr._inputs import Inputs
from skqspr._rows import as_categories
from skqspr.evidence._analogues import nearest
from skqspr.evidence._explain import explainer, largest
from skqspr.evidence._training import Training
from skqspr.validation import compound_groups
from skqspr.validation._coverage import reasons_of

from ._drawing import Identity
from ._grades import Grading

_N_ANALOGUES, _N_CONTRIBUTIONS = 5, 6


class Outcome(NamedTuple):
    """One test of the domain on one row. `failure` is empty if it passed."""

    name: str
    value: Any
    limit: str
    failure: str


class Analogue(NamedTuple):
    """A training row. `is_same` says that it holds the substance itself."""

    name: str
    cas: str
    source: str
    structures: list[tuple[str, str]]
    conditions: list[tuple[Any, Any]]
    similarity: float
    measured: float
    held_out: float
    is_same: bool


class Measurement(NamedTuple):
    value: float
    source: str
    was_learned: bool


@dataclass
class Prediction:
    """One model's answer for one substance, with the evidence on it."""

    value: float
    lower: float
    upper: float
    applies: bool
    reason: str
    grade: str
    outcomes: list[Outcome]
    analogues: list[Analogue]
    baseline: float
    contributions: dict[str, float]
    measured: Measurement | None = None
    details: dict[str, str] = field(default_factory=dict)

    @property
    def analogue_error(self) -> float | None:
        """The mean absolute error on the analogues that are other substances."""
        errors = [abs(a.measured - a.held_out) for a in self.analogues if not a.is_same]
        return float(np.mean(errors)) if errors else None


@dataclass
class Substance:
    """A row of the inventory. `predictions` are by the number of their model."""

    place: str
    given: dict[str, str]
    identified_by: str = ""
    warning: str = ""
    error: str = ""
    identities: list[Identity] = field(default_factory=list)
    conditions: list[tuple[Any, Any]] = field(default_factory=list)
    predictions: dict[int, Prediction] = field(default_factory=dict)
    # The properties that were asked for, and that no model gives for its kind.
    no_model: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Whatever the user may call it by, the plainest first."""
        order = "name", "cas", "formula", "smiles"
        typed = [self.given[key] for key in order if self.given.get(key)]
        return [*typed, *(one.text for one in self.identities), self.place]


def conditions_of(inputs: Inputs, row: int) -> list[tuple[Any, Any]]:
    """Return a row's measured columns and categories."""
    others = inputs.others
    return [] if others is None else list(others.astype(object).iloc[row].items())


def _is_same(inputs: Inputs, row: int, known: Inputs, other: int) -> bool:
    pairs = zip(inputs.structures.values(), known.structures.values(), strict=True)
    cells = [
        [cell for _, cell in conditions_of(*at)]
        for at in ((inputs, row), (known, other))
    ]
    return all(
        not compound_groups([new[row], old[other]], new.kind)[1] for new, old in pairs
    ) and list(as_categories(cells[0])) == list(as_categories(cells[1]))


def _analogues(training: Training, inputs: Inputs) -> list[list[Analogue]]:
    found: list[list[Analogue]] = [[] for _ in range(len(inputs))]
    known = training.inputs
    for line in (
        nearest(training, inputs, _N_ANALOGUES).query("similarity > 0").itertuples()
    ):
        other = line.training_row
        found[line.row].append(
            Analogue(
                line.name,
                line.cas,
                line.source,
                [(c.kind, chem.as_text(c[other])) for c in known.structures.values()],
                conditions_of(known, other),
                line.similarity,
                line.measured,
                line.held_out,
                line.similarity > 1 - 1e-6 and _is_same(inputs, line.row, known, other),
            )
        )
    return found


def predictions(
    model: Any, inputs: Inputs, training: Training, grading: Grading
) -> Iterator[Prediction]:
    """Yield the prediction of each row, all of which the model can answer."""
    answers, findings, sizes = model._examine(inputs)
    grades = grading.grades(model, answers, sizes)
    failures = [reasons_of([finding], len(inputs)) for finding in findings]
    applies = answers.get("applies", np.ones(len(inputs), bool))
    explain = explainer(model, inputs)
    for row, analogues in enumerate(_analogues(training, inputs)):
        value = answers["prediction"][row]
        found = explain(inputs.part(np.array([row]))) if applies[row] else None
        baseline, parts = largest(found, _N_CONTRIBUTIONS) if found else (value, {})
        yield Prediction(
            value,
            answers["lower"][row],
            answers["upper"][row],
            applies[row],
            answers["reason"][row],
            grades[row],
            [
                Outcome(finding.name, finding.values[row], finding.limit, why[row])
                for finding, why in zip(findings, failures, strict=True)
            ],
            analogues,
            baseline,
            parts,
        )
