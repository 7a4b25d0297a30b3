"""The options of `skqspr fit` that say what to fit, and the model that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline

from skqspr import pipelines, validation

from ._choices import METHODS
from ._errors import UserError


@dataclass
class Recipe:
    """What to learn, from which columns, and how."""

    target: str
    columns: Sequence[str]
    features: Sequence[str]
    categories: Sequence[str]
    allow_gaps: bool
    groups: str | None
    weights: str | None
    classify: bool
    method: str
    endpoint: str
    terms: int | None
    unit: str
    level: float
    lowest: float | None
    highest: float | None
    folds: int
    seed: int
    skip_bad: bool
    test: Path | None
    details: Path | None
    scrambles: int | None

    def _pipeline(self, kind: str) -> Pipeline:
        if kind not in METHODS[self.method]:
            raise UserError(f"--method {self.method} does not take a {kind} column.")
        if self.classify and self.method != "consensus":
            raise UserError(f"--method {self.method} cannot --classify.")
        if self.classify and (self.lowest, self.highest, self.unit) != (None, None, ""):
            raise UserError("--min, --max and --unit are for numbers, not --classify.")
        if self.method == "equation":
            return pipelines.make_equation_model(self.terms or "auto")
        if self.method == "subset-network":
            return pipelines.make_subset_network_model(
                self.terms or 5, random_state=self.seed
            )
        if self.terms:
            raise UserError("--terms is for --method equation and subset-network.")
        if self.method == "electron-config":
            return pipelines.make_electron_config_model(self.endpoint, self.seed)
        task = "classifier" if self.classify else "model"
        return getattr(pipelines, f"make_{kind}_{task}")(self.seed)

    def model(
        self,
        kind: str,
        structures: list[str],
        numbers: list[str],
        categories: list[str],
    ) -> Any:
        """Return the unfitted model, for a table with these columns."""
        pipeline = self._pipeline(kind)
        if reads_table := hasattr(pipeline[0], "transformers"):
            pipeline.set_params(descriptors=pipeline[0].transformers[0][1])
        if reads_table or numbers or categories or len(structures) > 1:
            pipeline = pipelines.with_measured_columns(
                pipeline, structures, numbers, categories, self.allow_gaps
            )
        settings = pipeline, self.level, self.folds, self.seed
        if self.classify:
            return validation.AssessedClassifier(*settings)
        bounds = self.lowest, self.highest
        return validation.AssessedRegressor(*settings, bounds=bounds, unit=self.unit)
