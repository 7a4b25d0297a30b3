"""`skqspr fit`."""

import warnings
from contextlib import ExitStack
from dataclasses import replace
from operator import contains
from pathlib import Path
from typing import Any, NamedTuple

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from skqspr import report
from skqspr._errors import RowError
from skqspr._files import atomic_path
from skqspr._rows import as_categories
from skqspr._targets import WildValueWarning, wild_reasons
from skqspr._types import Array, Floats, Integers
from skqspr.report._details import Details
from skqspr.validation._groups import count_shared

from ._errors import UserError
from ._models import Measured, model_columns, open_measured
from ._output import check_distinct, check_not_tables
from ._recipe import Recipe
from ._scores import HeldOut, summary
from ._source import Source
from ._training import Training


def _is_ordinary(model: Any, rows: Measured, used: Integers) -> Array:
    """Name the rows whose target is wild, and mark the others."""
    wild = {} if is_classifier(model) else wild_reasons(rows.y.to_numpy()[used])
    if wild:
        listing = rows.table.list_rows({used[row]: why for row, why in wild.items()})
        ignoring = "scores" if rows.whose else "scores, intervals and domain"
        advice = f"Check these rows{rows.whose}, which the {ignoring} leave out"
        click.echo(f"Warning: {advice}:\n{listing}", err=True)
    return ~np.isin(np.arange(len(used)), list(wild))


def _fit_usable(training: Training, recipe: Recipe) -> Integers:
    """Fit on the usable rows, say aloud which are left out, and return the others."""
    rows = training.rows
    while True:
        X, y = rows.labelled(used := rows.usable(recipe.skip_bad))
        if y.nunique() < 2:
            raise UserError("The target has fewer than two different values to learn.")
        groups = None if recipe.groups is None else training.family_groups(used)
        try:
            with warnings.catch_warnings(action="ignore", category=WildValueWarning):
                training.model.fit(X, y, groups, training.weights_of(used))
        except RowError as error:  # Readable, but beyond a descriptor or the bounds.
            rows.bad |= {used[row]: why for row, why in error.reasons.items()}
        except (TypeError, ValueError) as error:
            raise UserError(str(error)) from None
        else:
            rows.say_what_is_left_out()
            return used


def _held_out(
    training: Training, used: Integers, groups: str | None
) -> dict[str, Floats]:
    """Predict new compounds and new families. The model's folds were one of those."""
    model, (X, y) = training.model, training.rows.labelled(used)
    plain = f"new {_compounds(model)}"
    strict = f"new {groups or training.family}"
    own, other = (plain, strict) if groups is None else (strict, plain)
    guesses = {own: model.out_of_fold_}
    try:
        labels = training.family_groups(used) if groups is None else None
        guesses[other] = model.held_out(X, y, labels, training.weights_of(used))
    except ValueError:
        click.echo(
            f"Too few rows differ in {training.family} to score a new one.", err=True
        )
    return {name: guesses[name] for name in (plain, strict) if name in guesses}


def _compounds(model: Any) -> str:
    """Name what default folds keep together."""
    n_columns = sum(map(bool, model_columns(model).values()))
    return {1: "compounds", 2: "pairs"}.get(n_columns, "combinations")


class Tested(NamedTuple):
    """The external rows that a model can answer, and how it does on them."""

    rows: tuple[Any, pd.Series]
    scored: HeldOut
    verdict: str


def _test(model: Any, trained_on: Any, rows: Measured, skip_bad: bool) -> Tested:
    answers = model.assess(rows.labelled(used := rows.usable(skip_bad))[0])
    is_read = answers["prediction"].notna().to_numpy()
    rows.bad |= dict(zip(used[~is_read], answers["reason"][~is_read], strict=True))
    X, y = rows.labelled(used := rows.usable(skip_bad))
    rows.say_what_is_left_out()
    if len(y) < 2:
        raise UserError("Fewer than two rows of the test set have a value to compare.")
    keep = _is_ordinary(model, rows, used)
    answers, true = answers[is_read][keep], y[keep].to_numpy()
    if is_classifier(model):  # The two files may spell a class differently.
        spelled = dict(zip(as_categories(model.classes_), model.classes_, strict=True))
        y = pd.Series(as_categories(y), y.index).map(spelled).fillna(y)
        true = y.to_numpy()
        guess, within = model.predict_proba(X), "among the candidates"
        holds = list(map(contains, answers["candidates"], true))
    else:
        guess, within = answers["prediction"].to_numpy(), "within their interval"
        holds = y[keep].between(answers["lower"], answers["upper"]).tolist()
    verdict = (
        f"Test set of {len(true):,} rows: {answers['in_domain'].mean():.0%} are in the "
        f"domain, and {np.mean(holds):.0%} {within}."
    )
    if n_shared := count_shared(model.read(trained_on), model.read(X)):
        verdict += (
            f"\nIts scores are flattered: {n_shared:,} of its rows repeat "
            f"{_compounds(model)} of the training table."
        )
    return Tested((X, y), (true, guess), verdict)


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
    details, tested = read_details(recipe.details), None
    check_distinct([output, page], [source.path, recipe.test, recipe.details])
    check_not_tables([output, page])
    with ExitStack() as stack:
        files = {p: stack.enter_context(atomic_path(p)) for p in (output, page) if p}
        source = replace(source, column=next(iter(recipe.columns), None))
        training = Training.read(source, recipe)
        model = training.model.set_params(n_jobs=n_jobs)
        if recipe.test:  # Read before the work, so that a slip in it costs no time.
            other = replace(source, path=recipe.test, sheet=None)
            external = open_measured(other, model, recipe.target)
            external.whose = " of the test set"
            external.usable(recipe.skip_bad)
        X, y = training.rows.labelled(used := _fit_usable(training, recipe))
        counts = _is_ordinary(model, training.rows, used)
        if (weights := training.weights_of(used)) is not None:
            counts &= weights > 0
        guesses = _held_out(training, used, recipe.groups)
        studies = {
            name: (y.to_numpy()[counts], one[counts]) for name, one in guesses.items()
        }
        if recipe.test:
            tested = _test(model, X, external, recipe.skip_bad)
            studies["test set"] = tested.scored
        if output:
            joblib.dump(model.set_params(n_jobs=None), files[output], compress=3)
        if page:
            report.write_report(
                model,
                X,
                y,
                files[page],
                groups=model.groups_,
                sample_weight=weights,
                details=details,
                other_folds={
                    name[0].upper() + name[1:]: guess
                    for name, guess in guesses.items()
                    if guess is not model.out_of_fold_
                },
                test=tested.rows if tested else None,
                n_scrambles=recipe.scrambles,
                out_of_fold=model.out_of_fold_,
                random_state=recipe.seed,
                n_jobs=n_jobs,
            )
    groups = _compounds(model) if recipe.groups is None else "groups"
    click.echo(summary(model, y.to_numpy(), counts, groups, studies))
    if tested:
        click.echo(f"\n{tested.verdict}")
    for path in files:
        click.echo(f"Wrote {path}.", err=True)
