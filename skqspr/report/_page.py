"""Turning the report's facts and plots into one page."""

import base64
import io
import math
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import jinja2
from matplotlib.figure import Figure


def picture(
    plot: Callable[..., Any],
    series: dict[str, tuple[Any, ...]],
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


def render(facts: dict[str, Any]) -> str:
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
    return environment.from_string(template).render(facts)


def _formatted(value: float, spec: str) -> str:
    return "undefined" if math.isnan(value) else format(value, spec).replace("-", "−")


def _number(value: float) -> str:
    return _formatted(value, ",.0f" if 1e3 <= abs(value) < 1e7 else "z.4g")
