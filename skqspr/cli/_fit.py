"""`skqspr fit`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline

from skqspr import ensemble, pipelines, report, validation
from skqspr._errors import RowError
from skqspr._files import atomic_path
from skqspr.tables import Table, read_numbers

from ._choices import METHODS
from ._errors import UserError
from ._output import check_distinct, check_not_tables
from ._source import Source
from ._terminal import align

_SCORES = {
    "mae": "mean absolute error",
    "r2": "R²",
    "spearman": "Spearman correlation",
    "within_10_percent": "share within 10% of the range",
}


@dataclass
class Recipe:
    """The options that say what to fit."""

    target: str
    features: Sequence[str]
    method: str
    endpoint: str
    terms: int | None
    unit: str
    level: float
    folds: int
    seed: int
    skip_bad: bool

    def pipeline(self, kind: str, features: list[str]) -> Pipeline:
        if kind not in METHODS[self.method]:
            raise UserError(f"--method {self.method} does not take a {kind} column.")
        if self.method in ("equation", "subset-network"):
            model = pipelines.make_equation_model(self.terms or "auto", kind, features)
            if self.method == "subset-network":
                search = ensemble.SubsetMLPRegressor(
                    self.terms or 5, random_state=self.seed
                )
                model.set_params(regressor=search)
            return model
        if self.terms:
            raise UserError("--terms is for --method equation and subset-network.")
        if self.method == "electron-config":
            model = pipelines.make_electron_config_model(self.endpoint, self.seed)
        elif kind == "formula":
            model = pipelines.make_formula_model(self.seed)
        else:
            model = pipelines.make_smiles_model(self.seed)
        return (
            pipelines.with_measured_columns(model, kind, features)
            if features
            else model
        )


def _inputs(
    source: Source, recipe: Recipe, table: Table, column: int, kind: str
) -> tuple[pd.DataFrame, dict[int, str]]:
    X = pd.DataFrame({kind: pd.Series(table.columns[column], dtype=object)})
    # A heading may itself hold a comma.
    features = [
        name
        for text in recipe.features
        for name in ([text] if text in table else text.split(","))
    ]
    used = [column, table.find(recipe.target), *map(table.find, features)]
    bad: dict[int, str] = {}
    if len(set(used)) < len(used):
        raise UserError(
            "The structures, --target and --features must be different columns."
        )
    for position in used[2:]:
        name = table.header[position]
        X[name.strip()], reasons = source.measured(table, name)
        bad |= reasons
    return X, bad


def _usable_rows(table: Table, y: Any, bad: dict[int, str], skip_bad: bool) -> Any:
    """Return the rows to fit, and say aloud which are left out."""
    empty = [row for row in np.flatnonzero(np.isnan(y)) if row not in bad]
    if empty:
        click.echo(
            f"{len(empty):,} of {len(y):,} rows have an empty target and are left out.",
            err=True,
        )
    if bad:
        listing = f"{len(bad):,} of {len(y):,} rows cannot be used"
        if not skip_bad:
            raise UserError(
                f"{listing}:\n{table.list_rows(bad)}\nCorrect them, or pass --skip-bad."
            )
        click.echo(f"{listing} and are skipped:\n{table.list_rows(bad)}", err=True)
    rows = np.setdiff1d(np.arange(len(y)), [*empty, *bad])
    if len(set(y[rows])) < 2:
        raise UserError("The target has fewer than two different values to learn from.")
    return rows


def _unreadable(pipeline: Pipeline, structures: pd.Series, kind: str) -> dict[int, str]:
    """Find the bad structures now, so that one message lists every bad row."""
    try:
        if kind == "formula":
            describer = pipeline[0]
            if isinstance(describer, ColumnTransformer):
                describer = describer.transformers[0][1]
            describer.transform(structures)
        else:
            validation.compound_groups(structures, kind)
    except RowError as error:
        return {structures.index[row]: why for row, why in error.reasons.items()}
    return {}


def _summary(model: Any, y: Any, splits: Any, n_groups: int) -> str:
    mean = cross_val_predict(DummyRegressor(), np.zeros((len(y), 1)), y, cv=splits)
    scores = [validation.regression_scores(y, p) for p in (model.out_of_fold_, mean)]
    rows = [
        [label, *(f"{s[key]:.4g}" for s in scores)] for key, label in _SCORES.items()
    ]
    lines = [
        f"{len(splits)}-fold cross-validation on {len(y):,} rows of {n_groups:,} "
        "compounds, each kept in one fold:",
        align([["", "model", "predicting the mean"], *rows], "  "),
    ]
    last = model.estimator_[-1]
    if hasattr(last, "equation"):
        lines += [
            f"\n{last.equation()}",
            f"r² = {last.r2_:.3f} and q² = {last.q2_:.3f} hold these terms fixed; with "
            f"their choice repeated in each fold, R² = {scores[0]['r2']:.3f}.",
        ]
    if scores[0]["mae"] >= scores[1]["mae"]:
        lines.append("\nThe model is no better than predicting the mean.")
    return "\n".join(lines)


def fit(
    source: Source,
    recipe: Recipe,
    output: Path | None,
    page: Path | None,
    n_jobs: int | None,
) -> None:
    if Path("-") in (output, page):
        raise UserError("A model and a report need file names; - is not one.")
    check_distinct([output, page], [source.path])
    check_not_tables([output, page])
    with ExitStack() as stack:
        files = {p: stack.enter_context(atomic_path(p)) for p in (output, page) if p}
        table, column, kind = source.open()
        X, bad = _inputs(source, recipe, table, column, kind)
        target = table.find(recipe.target)
        y, bad_targets = read_numbers(table, target, source.decimal)
        pipeline = recipe.pipeline(kind, list(X.columns[1:]))
        has_target = ~np.isnan(y)
        bad |= _unreadable(pipeline, X[kind][has_target], kind) | table.unreadable
        bad = {row: why for row, why in bad.items() if has_target[row]} | bad_targets
        rows = _usable_rows(table, y, bad, recipe.skip_bad)
        X, y = X.iloc[rows], pd.Series(y[rows], rows, name=table.header[target].strip())
        groups = validation.compound_groups(X[kind], kind)
        if not validation.input_columns(pipeline):
            X = X[kind]

        model = validation.AssessedRegressor(
            pipeline, recipe.level, recipe.folds, recipe.seed, n_jobs=n_jobs
        )
        try:
            model.fit(X, y, groups)
        except ValueError as error:
            raise UserError(str(error)) from None
        model.set_params(n_jobs=None).unit = recipe.unit
        splits = validation.out_of_fold_splits(recipe.folds, groups, recipe.seed)
        if output:
            joblib.dump(model, files[output], compress=3)
        if page:
            report.write_report(
                model,
                X,
                y,
                files[page],
                groups=groups,
                cv=splits,
                unit=recipe.unit,
                out_of_fold=model.out_of_fold_,
                random_state=recipe.seed,
                n_jobs=n_jobs,
            )
    click.echo(_summary(model, y, splits, groups.max() + 1))
    for path in files:
        click.echo(f"Wrote {path}.", err=True)
