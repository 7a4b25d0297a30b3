"""Drawing the report's facts as one page."""

import base64
import io
import math
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import jinja2
from matplotlib.figure import Figure

from skqspr import chem

from ._data_plots import plot_layer_pca, plot_mass, plot_periodic_table
from ._error_plots import (
    plot_error_by_range,
    plot_parity,
    plot_residuals,
    plot_williams,
)
from ._facts import Facts

_SMALL, _WIDE = (3.4, 3.2), (6.4, 3.7)


def _picture(
    plot: Callable[..., Any],
    series: Mapping[str, tuple[Any, ...]],
    *,
    size: tuple[float, float] = (4.4, 3.7),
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


def _pictures(facts: Facts, unit: str) -> dict[str, str]:
    names: dict[str, Any] = {"target": facts.target, "unit": unit}
    y = facts.folds.true
    series = {"out of fold": facts.folds} | ({"test": facts.test} if facts.test else {})
    plots = {
        "parity": plot_parity,
        "residuals": plot_residuals,
        "ranges": plot_error_by_range,
    }
    drawn = {
        k: _picture(plot, series, size=_SMALL, unit=unit) for k, plot in plots.items()
    }
    if facts.structures:
        counts = list(chem.as_mappings(facts.structures.counts))
        drawn["mass"] = _picture(plot_mass, {"": (counts, y)}, **names)
        drawn["elements"] = _picture(plot_periodic_table, {"": (counts,)}, size=_WIDE)
    if facts.domain:
        williams = facts.domain.hats, facts.folds.residuals
        drawn["williams"] = _picture(plot_williams, {"": williams})
        drawn["pca"] = _picture(plot_layer_pca, {"": (facts.domain.scaled, y)}, **names)
    return drawn


def render(facts: Facts, unit: str, description: str) -> str:
    """Fill in the template, which escapes every value."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "score": lambda value: _formatted(value, "z.3f"),
        "share": lambda value: _formatted(value, ".1%"),
        "rows": lambda count: f"{count:,} row{'s' * (count != 1)}",
    }
    template = files("skqspr.report").joinpath("report.html").read_text("utf-8")
    return environment.from_string(template).render(
        vars(facts), pictures=_pictures(facts, unit), unit=unit, description=description
    )


def _formatted(value: float, spec: str) -> str:
    return "undefined" if math.isnan(value) else format(value, spec).replace("-", "−")


def _number(value: float) -> str:
    return _formatted(value, ",.0f" if 1e3 <= abs(value) < 1e7 else "z.4g")
