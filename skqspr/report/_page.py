"""Drawing the report's facts as pages."""

import base64
import io
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import jinja2
from matplotlib.figure import Figure

from skqspr import chem
from skqspr.evidence._names import glossary

from ._classes import Classes
from ._data_plots import plot_layer_pca, plot_mass, plot_periodic_table
from ._drawing import drawing, subscripted
from ._error_plots import (
    plot_error_by_range,
    plot_parity,
    plot_reliability,
    plot_residuals,
    plot_williams,
)
from ._facts import Facts, versions
from ._grades import MEANINGS

_SMALL, _USUAL, _WIDE = (3.4, 3.2), (4.4, 3.7), (6.4, 3.7)


def _picture(
    plot: Callable[..., Any],
    series: Mapping[str, tuple[Any, ...]],
    *,
    size: tuple[float, float] = _USUAL,
    **options: Any,
) -> str:
    """Draw each named series with `plot` on one figure, and return it as a data URL."""
    figure = Figure(figsize=size, layout="constrained")
    ax = figure.subplots()
    for name, arguments in series.items():
        label = {"label": name} if len(series) > 1 else {}
        plot(*arguments, ax=ax, **label, **options)
    figure.savefig(
        image := io.BytesIO(), format="png", dpi=150, metadata={"Software": None}
    )
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def pictures(facts: Facts, unit: str, brief: bool = False) -> dict[str, str]:
    """Draw a model's figures. A dossier has many models, and is `brief`."""
    results, drawn = facts.results, {}
    if facts.structures and not brief:
        counts = list(chem.as_mappings(facts.structures.counts))
        drawn["elements"] = _picture(plot_periodic_table, {"": (counts,)}, size=_WIDE)
    if isinstance(results, Classes):
        sets = {"out of fold": results.folds, "test": results.test}
        answered = {name: one for name, one in sets.items() if one}
        return drawn | {"reliability": _picture(plot_reliability, answered)}
    y, names = results.folds.true, {"target": facts.target, "unit": unit}
    series = {"out of fold": results.folds}
    series |= {"test": results.test.values} if results.test else {}
    plots = {"parity": plot_parity, "ranges": plot_error_by_range}
    plots |= {} if brief else {"residuals": plot_residuals}
    for name, plot in plots.items():
        drawn[name] = _picture(plot, series, size=_SMALL, unit=unit)
    if "elements" in drawn:
        drawn["mass"] = _picture(plot_mass, {"": (counts, y)}, size=_USUAL, **names)
    if leverage := results.leverage:
        williams, space = (leverage.hats, results.folds.residuals), (leverage.scaled, y)
        drawn["williams"] = _picture(plot_williams, {"": williams})
        drawn["pca"] = _picture(plot_layer_pca, {"": space}, size=_USUAL, **names)
    return drawn


def render(template: str, **values: Any) -> str:
    """Fill in a template, which escapes every value."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("skqspr.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "rough": lambda value: _number(float(f"{value:.2g}")),
        "fixed": lambda value, decimals: _formatted(value, f"z.{decimals}f"),
        "score": lambda value: _formatted(value, "z.3f"),
        "glossary": glossary,
        "subscripted": subscripted,
        "share": lambda value: _formatted(value, ".1%"),
        "rows": lambda count: f"{count:,} row{'' if count == 1 else 's'}",
    }
    environment.globals |= {
        "today": date.today().isoformat(),
        "versions": versions(),
        "meanings": MEANINGS,
        "drawing": drawing,
    }
    return environment.get_template(template).render(values)


@dataclass
class ModelPage:
    """All that the QMRF of one model shows."""

    facts: Facts
    unit: str
    details: dict[str, str]
    pictures: dict[str, str]
    # What the details call the endpoint, and the decimals of its predictions.
    endpoint: str = ""
    decimals: int | None = None
    condition: str = ""
    # The unit of what a shipped model learned, if it reports another.
    learned_in: str = ""
    is_shipped: bool = False

    @property
    def in_unit(self) -> str:
        return f" {self.unit}" if self.unit else ""

    @property
    def of_unit(self) -> str:
        return f" ({self.unit})" if self.unit else ""


def _formatted(value: float, spec: str) -> str:
    return "undefined" if math.isnan(value) else format(value, spec).replace("-", "−")


def _number(value: float) -> str:
    return _formatted(value, ",.0f" if 1e3 <= abs(value) < 1e7 else "z.4g")
