"""`skqspr fit`."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import Pipeline

from skqspr import pipelines, report, validation
from skqspr._errors import RowError
from skqspr._files import atomic_path
from skqspr._inputs import named_columns, read_structures
from skqspr._targets import WildValueWarning, wild_reasons, wild_rows
from skqspr._types import Floats
from skqspr.report._details import Details
from skqspr.tables import Table, read_numbers
from skqspr.validation._folds import fold_means

from ._choices import METHODS
from ._errors import UserError
from ._models import Measured, open_measured, usable_rows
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
    lowest: float | None
    highest: float | None
    folds: int
    seed: int
    skip_bad: bool
    test: Path | None
    details: Path | None
    scrambles: int | None

    def pipeline(self, kind: str, features: list[str]) -> Pipeline:
        if kind not in METHODS[self.method]:
            raise UserError(f"--method {self.method} does not take a {kind} column.")
        if self.method == "equation":
            return pipelines.make_equation_model(self.terms or "auto", kind, features)
        if self.method == "subset-network":
            terms = self.terms or 5
            return pipelines.make_subset_network_model(terms, kind, features, self.seed)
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


def _fit_usable(
    model: Any, X: Any, y: pd.Series, table: Table, bad: dict[int, str], skip_bad: bool
) -> Any:
    """Fit on the usable rows, say aloud which are not, and return their positions."""
    empty = [row for row in np.flatnonzero(y.isna()) if row not in bad]
    if empty:
        count = f"{len(empty):,} of {len(y):,} rows"
        click.echo(f"{count} have an empty target and are left out.", err=True)
    while True:
        count = f"{len(bad):,} of {len(y):,} rows cannot be used"
        if bad and not skip_bad:
            advice = "Correct them, or pass --skip-bad."
            raise UserError(f"{count}:\n{table.list_rows(bad)}\n{advice}")
        rows = np.setdiff1d(np.arange(len(y)), [*empty, *bad])
        if y[rows].nunique() < 2:
            raise UserError("The target has fewer than two different values to learn.")
        try:
            with warnings.catch_warnings(action="ignore", category=WildValueWarning):
                model.fit(X.iloc[rows], y[rows])
            break
        except RowError as error:  # Readable, but beyond a descriptor or the bounds.
            bad = bad | {rows[row]: why for row, why in error.reasons.items()}
        except ValueError as error:
            raise UserError(str(error)) from None
    if bad:
        click.echo(f"{count} and are skipped:\n{table.list_rows(bad)}", err=True)
    if wild := wild_reasons(y[rows].to_numpy()):
        listing = table.list_rows({rows[row]: why for row, why in wild.items()})
        advice = "Check these rows, which the scores, intervals and domain leave out"
        click.echo(f"Warning: {advice}:\n{listing}", err=True)
    return rows


def _summary(model: Any, y: Floats) -> str:
    keep = ~wild_rows(y)
    splits = list(PredefinedSplit(model.folds_[keep]).split())
    guesses = model.out_of_fold_[keep], fold_means(y[keep], splits)
    scores = [validation.regression_scores(y[keep], guess) for guess in guesses]
    rows = [
        [label, *(f"{s[key]:.4g}" for s in scores)] for key, label in _SCORES.items()
    ]
    lines = [
        f"{len(splits)}-fold cross-validation on {keep.sum():,} rows of "
        f"{len(set(model.groups_[keep])):,} compounds, each kept in one fold:",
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


def _test_rows(
    model: Any, test: Measured, rows: Any, skip_bad: bool
) -> tuple[Any, str]:
    """Return the external rows that the model can answer, and their scores."""
    answers = model.assess(test.labelled(rows)[0]).set_axis(rows)
    if bad := answers["reason"][answers["prediction"].isna()].to_dict():
        rows = usable_rows(test._replace(bad=test.bad | bad), "the test set", skip_bad)
    answers, y = answers.loc[rows], test.y[rows]
    scores = validation.regression_scores(y, answers["prediction"])
    holds = y.between(answers["lower"], answers["upper"]).mean()
    lines = [[label, f"{scores[key]:.4g}"] for key, label in _SCORES.items()]
    lines += [
        ["share in the domain", f"{answers['in_domain'].mean():.4g}"],
        ["share within its interval", f"{holds:.4g}"],
    ]
    return test.labelled(
        rows
    ), f"\n\nTest set of {len(rows):,} rows:\n{align(lines, '  ')}"


def read_details(path: Path | None) -> Details:
    """Read --details before the work, so that a slip in it costs no time."""
    try:
        return Details(path)
    except ValueError as error:
        raise UserError(str(error)) from None


def fit(
    source: Source,
    recipe: Recipe,
    output: Path | None,
    page: Path | None,
    n_jobs: int | None,
) -> None:
    if Path("-") in (output, page):
        raise UserError("A model and a report need file names; - is not one.")
    if not page and (recipe.details or recipe.scrambles is not None):
        raise UserError("--details and --scrambles are for the page of --report.")
    details, tested, test_scores = read_details(recipe.details), None, ""
    check_distinct([output, page], [source.path, recipe.test, recipe.details])
    check_not_tables([output, page])
    with ExitStack() as stack:
        files = {p: stack.enter_context(atomic_path(p)) for p in (output, page) if p}
        table, column, kind = source.open()
        X, bad = _inputs(source, recipe, table, column, kind)
        target = table.find(recipe.target)
        y, bad_targets = read_numbers(table, target, source.decimal)
        pipeline = recipe.pipeline(kind, list(X.columns[1:]))
        bad |= read_structures(X[kind], kind).reasons | table.unreadable
        bad = {
            row: why for row, why in bad.items() if not np.isnan(y[row])
        } | bad_targets
        model = validation.AssessedRegressor(
            pipeline,
            recipe.level,
            recipe.folds,
            recipe.seed,
            bounds=(recipe.lowest, recipe.highest),
            target=table.header[target].strip(),
            unit=recipe.unit,
            n_jobs=n_jobs,
        )
        X = X[kind] if None in named_columns(pipeline, {}) else X
        y = pd.Series(y, name=table.header[target].strip())
        if recipe.test:
            other = replace(source, path=recipe.test, sheet=None)
            test = open_measured(other, pipeline, recipe.target)
            test_rows = usable_rows(test, "the test set", recipe.skip_bad)
        rows = _fit_usable(model, X, y, table, bad, recipe.skip_bad)
        X, y = Measured(table, X, y, bad).labelled(rows)
        if recipe.test:
            tested, test_scores = _test_rows(model, test, test_rows, recipe.skip_bad)
        if output:
            joblib.dump(model.set_params(n_jobs=None), files[output], compress=3)
        if page:
            report.write_report(
                model,
                X,
                y,
                files[page],
                groups=model.groups_,
                details=details,
                test=tested,
                n_scrambles=recipe.scrambles,
                out_of_fold=model.out_of_fold_,
                random_state=recipe.seed,
                n_jobs=n_jobs,
            )
    click.echo(_summary(model, y.to_numpy()) + test_scores)
    for path in files:
        click.echo(f"Wrote {path}.", err=True)
