"""An inventory's substances with their predictions, by shipped models or a user's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import floor, log10
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from skqspr import chem
from skqspr._headings import find_identifiers
from skqspr._inputs import Inputs, named_columns
from skqspr._parallel import progress
from skqspr._rows import as_column, is_gap, take_rows
from skqspr.evidence._training import Table, Training, training_of
from skqspr.pretrained import ENDPOINTS, load_pretrained, predict_properties
from skqspr.pretrained._identify import as_inventory, identify
from skqspr.pretrained._table import plan_table
from skqspr.validation import AssessedRegressor

from ._details import Details
from ._drawing import identity
from ._facts import gather_facts, shipped_facts
from ._numbers import Numbers
from ._page import ModelPage, pictures
from ._predictions import Measurement, Substance, conditions_of, predictions
from ._shipped import LEARNED_IN, known_details, title_of

# Each takes about 20 kB, and browsers struggle with pages much larger than that makes.
MOST_PREDICTIONS = 10_000


@dataclass
class Dossier:
    """The substances in order, and a page for each model, numbered from 1."""

    details: Details
    substances: list[Substance]
    pages: list[ModelPage] = field(default_factory=list)

    def add(
        self,
        model: Any,
        page: ModelPage,
        training: Training,
        X: Any,
        rows: Sequence[int],
    ) -> Iterator[Substance]:
        """Add a model, and its answers for `X`, whose substances are at `rows`."""
        self.pages.append(page)
        results = page.facts.results
        assert isinstance(results, Numbers) and results.grading
        found = predictions(model, model.read(X), training, results.grading)
        for row, prediction in zip(rows, found, strict=True):
            substance = self.substances[row]
            said = self.details.about(page.endpoint, substance.names)
            prediction.details = page.details | {k: v for k, v in said.items() if v}
            substance.predictions[len(self.pages)] = prediction
            yield substance


def _check_size(n_predictions: int) -> None:
    if n_predictions > MOST_PREDICTIONS:
        raise ValueError(
            f"This dossier would hold {n_predictions:,} predictions, and the limit is "
            f"{MOST_PREDICTIONS:,}. Split the inventory, or choose fewer properties."
        )


def list_substances(typed: pd.DataFrame, places: Iterable[str]) -> list[Substance]:
    """Start a substance for each row of name, cas, formula and smiles."""
    rows = zip(places, typed.to_numpy(object), strict=True)
    return [
        Substance(
            place,
            {
                k: chem.as_text(c).strip()
                for k, c in zip(typed, cells, strict=True)
                if not is_gap(c)
            },
        )
        for place, cells in rows
    ]


def identifiers_of(X: Any) -> pd.DataFrame:
    """Return the columns of a table that identify its rows, if it has any."""
    table = pd.DataFrame(X) if hasattr(X, "iloc") else pd.DataFrame(index=range(len(X)))
    found = find_identifiers(list(table.columns))
    return table.iloc[:, list(found.values())].set_axis(list(found), axis=1)


def shipped_dossier(
    X: Any, places: Iterable[str], properties: Iterable[str] | None, details: Details
) -> Dossier:
    """Answer each substance by the shipped models of its kind."""
    _check_size(len(X := as_inventory(X)))
    dossier, known = Dossier(details, list_substances(X, places)), identify(X)
    names = plan_table(known, properties)[1]
    records = [e for n in names for e in ENDPOINTS if e.name == n]
    counts = {e: int(np.sum(known["kind"] == e.kind)) for e in records}
    _check_size(sum(counts.values()))
    models = [load_pretrained(e.name, e.kind) for e in records if counts[e]]
    # Loading may download, and only then are all the measured values at hand.
    with progress(models, label="Training tables") as bar:
        trainings = [training_of(model, None) for model in bar]
    table = predict_properties(X, names).reset_index(drop=True)
    for substance, row in zip(
        dossier.substances, table.to_dict("records"), strict=True
    ):
        substance.warning, substance.error = row["warning"], row["error"]
        if not substance.error:
            substance.identified_by = row["identified_by"]
            substance.identities = [identity(row["model_kind"], row["read_as"])]
            has = {e.name for e in records if e.kind == row["model_kind"]}
            lacking = [title_of(name) for name in names if name not in has]
            substance.no_model = [] if properties is None else lacking
    with progress(total=sum(counts.values()), label="Predictions") as bar:
        for model, training in zip(models, trainings, strict=True):
            record = model.record
            if not len(own := table[table["model_kind"] == record.kind]):
                continue
            page = _shipped_page(model, training, details)
            answered = dossier.add(model, page, training, own["read_as"], own.index)
            measured = own[list(record.measured_columns.values())].to_numpy(object)
            for substance, cells in zip(answered, measured, strict=True):
                if pd.notna(cells[0]):
                    substance.predictions[len(dossier.pages)].measured = Measurement(
                        *cells
                    )
                bar.update()
    return dossier


def _shipped_page(model: Any, training: Training, details: Details) -> ModelPage:
    record = model.record
    facts = shipped_facts(model, training, title_of(record.name))
    said = {key: text for key, text in details.about(record.name).items() if text}
    return ModelPage(
        facts,
        model.unit,
        details.about(record.name) | known_details(record, training) | said,
        pictures(facts, model.unit, brief=True),
        endpoint=record.name,
        decimals=record.unit.decimals,
        condition=record.condition,
        learned_in=LEARNED_IN[record.name] if model.conversion_ else "",
        is_shipped=True,
    )


def _structures(
    typed: pd.DataFrame, kind: str, substances: list[Substance]
) -> list[Any]:
    """Take each row's own structure of this kind, or look one up."""
    cells = typed[kind].tolist() if kind in typed else [""] * len(typed)
    # The shipped models take no polymer or ion, but this one may.
    is_refused = identify(pd.DataFrame({kind: cells, "name": ""}))["error"] != ""
    for row, found in enumerate(identify(typed).itertuples()):
        substance, is_given = substances[row], not is_gap(cells[row])
        substance.identified_by = kind if is_given else found.identified_by
        substance.warning, error = found.warning, found.error
        if is_given:
            error = "" if is_refused[row] else error
        elif found.kind == kind:
            cells[row] = found.structure
        elif found.kind == "smiles":
            cells[row] = identity(found.kind, found.structure).hill
        elif not error:
            error = "The model reads SMILES, and this row has only a formula."
        substance.error = substance.error or error
    return cells


def check_own_model(model: Any) -> AssessedRegressor:
    """Refuse a model that lacks what a dossier shows."""
    if not isinstance(model, AssessedRegressor):
        raise TypeError(
            "A dossier needs numbers with intervals and a domain, so its model must be "
            f"an AssessedRegressor. This one's class is {type(model).__name__}."
        )
    check_is_fitted(model, "estimator_")
    if not hasattr(model, "checksum_"):
        raise ValueError(
            "This model is from a version that kept no record of its folds and "
            "training table. Fit it again to use it in a dossier."
        )
    return model


def _own_inputs(model: Any, X: Any, substances: list[Substance]) -> Any:
    """Return `X`, with the structures looked up if the model reads nothing else."""
    columns = named_columns(model.estimator_, model._kinds)
    name, kind = next(iter(columns.items()), (None, None))
    if len(columns) > 1 or kind is None:
        return X
    typed = identifiers_of(X)
    if name in getattr(X, "columns", ()):
        typed[kind] = as_column(X[name])
    elif typed.empty:
        typed[kind] = as_column(X)
    cells = pd.Series(_structures(typed, kind, substances), dtype=object)
    return cells if name is None else cells.to_frame(name)


def own_dossier(
    model: Any,
    X: Any,
    substances: list[Substance],
    training: Table | None,
    details: Details,
    **options: Any,
) -> Dossier:
    """Answer each row by a user's model, unless its substance has an error already."""
    rows_learned = training_of(check_own_model(model), training)
    _check_size(len(X))
    X = _own_inputs(model, X, substances)
    errors = model._answer(model._values, X)["error"]
    for substance, error in zip(substances, errors, strict=True):
        substance.error = substance.error or error
    rows = np.flatnonzero([not substance.error for substance in substances])
    dossier = Dossier(details, substances)
    page = _own_page(model, training, details, options)
    if not len(rows):
        dossier.pages.append(page)
        return dossier
    inputs = model.read(take_rows(X, rows))
    answered = dossier.add(model, page, rows_learned, inputs, rows.tolist())
    with progress(answered, total=len(rows), label="Predictions") as bar:
        for row, substance in enumerate(bar):
            _describe(substance, inputs, row)
    return dossier


def _describe(substance: Substance, inputs: Inputs, row: int) -> None:
    columns, prediction = inputs.structures.values(), substance.predictions[1]
    substance.identities = [identity(column.kind, column[row]) for column in columns]
    substance.conditions = conditions_of(inputs, row)
    if same := [one.measured for one in prediction.analogues if one.is_same]:
        prediction.measured = Measurement(np.median(same), "the training table", True)


def _own_page(
    model: Any, training: Any, details: Details, options: Mapping[str, Any]
) -> ModelPage:
    target = str(model.target or getattr(training[1], "name", None) or "y")
    facts = gather_facts(
        model,
        *training,
        target=target,
        out_of_fold=model.out_of_fold_,
        **options,
    )
    assert isinstance(facts.results, Numbers)
    # Two digits of a typical error, unless errors grow with the value.
    true, errors = facts.results.folds.true, np.abs(facts.results.folds.residuals)
    typical = np.median(errors) or np.abs(true).max() or 1
    return ModelPage(
        facts,
        model.unit,
        details.about(target),
        pictures(facts, model.unit),
        endpoint=target,
        decimals=None if model._scales() else max(1 - floor(log10(typical)), 0),
    )
