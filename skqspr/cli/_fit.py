"""`skqspr fit`."""

import warnings
from contextlib import ExitStack, suppress
from dataclasses import replace
from operator import contains
from pathlib import Path
from typing import Any

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from skqspr import report
from skqspr._errors import RowError
from skqspr._files import atomic_path
from skqspr._inputs import named_columns
from skqspr._rows import as_categories
from skqspr._targets import WildValueWarning, wild_reasons
from skqspr._types import Floats, Integers
from skqspr.report._details import Details

from ._errors import UserError
from ._models import Measured
from ._output import check_distinct, check_not_tables
from ._recipe import Recipe
from ._scores import HeldOut, summary
from ._source import Source
from ._training import FAMILIES, Rows


def _inputs(model: Any, rows: Rows, used: Integers) -> tuple[Any, Any]:
    is_bare = None in named_columns(model.estimator, {})
    X = rows.X[rows.structures[0]] if is_bare else rows.X
    return Measured(rows.table, X, rows.y, rows.bad).labelled(used)


def _weights(rows: Rows, used: Integers) -> Any:
    return None if rows.weights is None else rows.weights[used]


def _fit_usable(model: Any, rows: Rows, recipe: Recipe) -> Integers:
    """Fit on the usable rows, say aloud which are left out, and return the others."""
    while True:
        X, y = _inputs(model, rows, used := rows.usable(recipe.skip_bad))
        if y.nunique() < 2:
            raise UserError("The target has fewer than two different values to learn.")
        groups = None if recipe.groups is None else rows.family_groups(used)
        try:
            with warnings.catch_warnings(action="ignore", category=WildValueWarning):
                model.fit(X, y, groups, _weights(rows, used))
            break
        except RowError as error:  # Readable, but beyond a descriptor or the bounds.
            rows.bad |= {used[row]: why for row, why in error.reasons.items()}
        except (TypeError, ValueError) as error:
            raise UserError(str(error)) from None
    rows.say_what_is_left_out()
    if wild := not recipe.classify and wild_reasons(y.to_numpy()):
        listing = rows.table.list_rows({used[row]: why for row, why in wild.items()})
        advice = "Check these rows, which the scores, intervals and domain leave out"
        click.echo(f"Warning: {advice}:\n{listing}", err=True)
    return used


def _studies(
    model: Any, rows: Rows, used: Integers, recipe: Recipe
) -> dict[str, HeldOut]:
    """Score new compounds and new families. The model's own folds were one of those."""
    X, y = _inputs(model, rows, used)
    families = rows.family_groups(used) if recipe.groups is None else None
    guesses = [model.out_of_fold_]
    with suppress(ValueError):  # There may be too few families to hold any out.
        guesses.append(model.held_out(X, y, families, _weights(rows, used)))
    names = ["new compounds", f"new {recipe.groups or FAMILIES[rows.kind]}"]
    order = 1 if recipe.groups is None else -1
    studies = list(zip(names[::order], guesses, strict=False))[::order]
    return {name: (y.to_numpy(), guess) for name, guess in studies}


def _test(model: Any, rows: Rows, skip_bad: bool) -> tuple[Any, Any, Floats, str]:
    """Return the external rows that the model can answer, and how it does on them."""
    answers = model.assess(_inputs(model, rows, used := rows.usable(skip_bad))[0])
    is_read = answers["prediction"].notna().to_numpy()
    rows.bad |= dict(zip(used[~is_read], answers["reason"][~is_read], strict=True))
    X, y = _inputs(model, rows, rows.usable(skip_bad))
    rows.say_what_is_left_out()
    answers = answers[is_read]
    if len(y) < 2:
        raise UserError("Fewer than two rows of the test set have a value to compare.")
    if is_classifier(model):  # The two files may spell a class differently.
        known = dict(zip(as_categories(model.classes_), model.classes_, strict=True))
        y = pd.Series(as_categories(y), y.index).map(known).fillna(y)
        guess, holds = (
            model.predict_proba(X),
            list(map(contains, answers["candidates"], y)),
        )
    else:
        guess = answers["prediction"].to_numpy()
        holds = y.between(answers["lower"], answers["upper"]).tolist()
    within = "among the candidates" if is_classifier(model) else "within their interval"
    inside = f"{answers['in_domain'].mean():.0%} are in the domain"
    said = f"Test set of {len(y):,} rows: {inside}, and {np.mean(holds):.0%} {within}."
    return X, y, guess, f"\n\n{said}"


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
    details, test, tested = read_details(recipe.details), None, ""
    check_distinct([output, page], [source.path, recipe.test, recipe.details])
    check_not_tables([output, page])
    with ExitStack() as stack:
        files = {p: stack.enter_context(atomic_path(p)) for p in (output, page) if p}
        rows = Rows.read(source, recipe)
        numbers = [n for n in rows.X if n not in rows.structures + rows.categories]
        model = recipe.model(rows.kind, rows.structures, numbers, rows.categories)
        model.set_params(target=rows.y.name, n_jobs=n_jobs)
        if recipe.test:  # Read before the work, so that a slip in it costs no time.
            other = replace(source, path=recipe.test, sheet=None)
            external = Rows.read(other, replace(recipe, groups=None, weights=None))
            external.whose = " of the test set"
            external.X.columns = rows.X.columns  # Its headings may differ in case.
            external.structures = rows.structures
            external.usable(recipe.skip_bad)
        used = _fit_usable(model, rows, recipe)
        X, y = _inputs(model, rows, used)
        studies = _studies(model, rows, used, recipe)
        if recipe.test:
            *test, guess, tested = _test(model, external, recipe.skip_bad)
            studies["test set"] = test[1].to_numpy(), guess
        if output:
            joblib.dump(model.set_params(n_jobs=None), files[output], compress=3)
        if page:
            report.write_report(
                model,
                X,
                y,
                files[page],
                groups=model.groups_,
                sample_weight=_weights(rows, used),
                details=details,
                other_folds={
                    name[0].upper() + name[1:]: guess
                    for name, (_, guess) in studies.items()
                    if guess is not model.out_of_fold_ and name != "test set"
                },
                test=test and (test[0], test[1]),
                n_scrambles=recipe.scrambles,
                out_of_fold=model.out_of_fold_,
                random_state=recipe.seed,
                n_jobs=n_jobs,
            )
    groups = "compounds" if recipe.groups is None else "groups"
    click.echo(summary(model, y.to_numpy(), groups, studies) + tested)
    for path in files:
        click.echo(f"Wrote {path}.", err=True)
