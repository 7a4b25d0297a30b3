"""The command's options and exit statuses. Its work is imported only when needed."""

import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from skqspr.tables import KINDS, TableError

from ._choices import DESCRIPTORS, ENDPOINTS, METHODS
from ._errors import UserError

_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _warn(message: Warning | str, *details: Any, **more: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@contextmanager
def _stopping_by_exception() -> Iterator[None]:
    """As an exception, a request to stop removes the unfinished output."""
    stops = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]
    stops = [s for s in stops if signal.getsignal(s) == signal.SIG_DFL]  # Not nohup's.
    for stop in stops:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def _sentence(error: Exception) -> str:
    if isinstance(error, TableError):
        return str(error)
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{place}"
    if os.environ.get("SKQSPR_TRACEBACK"):
        raise error
    if isinstance(error, MemoryError):
        return "There is not enough memory. Split the table, or allow the run more."
    return (
        f"The run failed unexpectedly ({type(error).__name__}: {error}). "
        "Set SKQSPR_TRACEBACK=1 to see where."
    )


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console has "·".
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _stopping_by_exception(), warnings.catch_warnings():
                warnings.showwarning = _warn
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted; no file was written.", err=True)
            sys.exit(130)
        except (BrokenPipeError, click.ClickException, click.exceptions.Exit):
            raise  # click deals with these.
        except Exception as error:
            raise UserError(_sentence(error)) from None


def _check_jobs(ctx: click.Context, param: click.Parameter, jobs: int) -> int:
    if jobs == 0:
        raise click.BadParameter("give 1 or more, or -1 for all cores.")
    return jobs


def _options(*options: Callable[..., Any]) -> Callable[..., Any]:
    def apply(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _kind_option(*kinds: str) -> Callable[..., Any]:
    return click.option(
        "--kind",
        type=click.Choice(kinds, case_sensitive=False),
        help="What the structures are, if no heading says.",
    )


def _split_properties(ctx: click.Context, param: click.Parameter, given: Any) -> Any:
    """Return the endpoints in lists such as "a,b", or None if there was no list."""
    if not given:
        return None
    from skqspr.pretrained import ENDPOINTS

    choice = click.Choice(dict.fromkeys(one.name for one in ENDPOINTS), False)
    names = [name.strip() for name in ",".join(given).split(",")]
    return [choice(re.sub("[ -]", "_", name), param, ctx) for name in names]


_properties_option = click.option(
    "-p",
    "--properties",
    multiple=True,
    callback=_split_properties,
    help="The endpoints to give, as in melting_point,log_kow. By default, all.",
)
_file_options = _options(
    click.option("--sheet", help="The sheet, in a workbook with several tables."),
    click.option("--encoding", default="utf-8", help="The encoding of a text file."),
    click.option(
        "-j",
        "--jobs",
        default=1,
        callback=_check_jobs,
        help="How many cores to use; -1 for all.",
    ),
)
_column_option = click.option(
    "--column", help="The structures' heading, if not formula or SMILES."
)
_table_options = _options(_column_option, _kind_option(*KINDS), _file_options)
_inventory_options = _options(
    _column_option, _kind_option(*KINDS, "cas", "name"), _file_options
)
_input_options = _options(
    click.argument("structures", nargs=-1),
    click.option(
        "-i",
        "--input",
        "path",
        type=_INPUT,
        help="A .csv, .tsv, .xlsx, .xls, .ods, .parquet, .sdf or .smi file, perhaps "
        "with .gz; - for standard input.",
    ),
)
_row_options = _options(
    _input_options,
    click.option(
        "-o",
        "--output",
        type=_OUTPUT,
        help="A .csv, .tsv or .xlsx file. Without it, a terminal gets a table and a "
        "pipe gets CSV.",
    ),
)
_details_option = click.option(
    "--details",
    type=_FILE,
    help='A TOML file of what only you know, with lines like author = "A. Chemist".',
)
_scrambles_option = click.option(
    "--scrambles",
    type=click.IntRange(0),
    help="The report's rounds of y-scrambling: by default 99, 19 or none, by cost.",
)
_model_option = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A stored model to use. Opening it runs code: use only files you trust.",
)
_decimal_option = click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark, where the numbers do not show it.",
)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="skqspr", prog_name="skqspr")
def main() -> None:
    """Predict physical properties from a chemical formula or a SMILES string.

    \b
    Examples:
      skqspr predict NaCl "CuSO4·5H2O"
      skqspr dossier -i inventory.xlsx -o dossier.html
      skqspr fit table.csv --target mp -o model.joblib
      skqspr describe -i compounds.csv -o features.csv

    The exit status is 0 if every row has an answer, 1 if some rows could not be read,
    and 2 if nothing was done.
    """


@main.command()
@_row_options
@_model_option
@_properties_option
@_inventory_options
@_decimal_option
def predict(
    output: Path | None, model: Path | None, properties: Any, jobs: int, **source: Any
) -> None:
    """Predict properties, each with an interval, a domain check and any measured value.

    A substance is given by its formula, SMILES, InChI, CAS number or name. Organic and
    inorganic ones each go to their own built-in models. Nothing is downloaded.

    \b
    Examples:
      skqspr predict NaCl CCO 108-88-3 "bisphenol A"
      skqspr predict -i inventory.xlsx -o out.xlsx --properties solubility
      skqspr predict -i new.csv --model model.joblib
    """
    from . import _predict, _source

    _predict.predict(_source.Source(**source), output, model, properties, jobs)


@main.command()
@_input_options
@click.option("-o", "--output", type=_OUTPUT, required=True, help="The HTML file.")
@_properties_option
@_details_option
@_model_option
@click.option("--training", type=_FILE, help="The table that --model was fitted on.")
@_scrambles_option
@_inventory_options
@_decimal_option
def dossier(**options: Any) -> None:
    """Write predictions with their evidence, as one HTML file that prints well.

    It has a summary, a QPRF for each substance and property, and a QMRF for each model.
    The built-in models' tables are downloaded once, if they are not at hand.

    \b
    Examples:
      skqspr dossier 108-88-3 -o toluene.html --properties boiling_point,log_kow
      skqspr dossier -i inventory.xlsx -o dossier.html --details details.toml
      skqspr dossier -i new.csv -o new.html --model model.joblib --training table.csv
    """
    from . import _dossier, _source

    order = {name: options.pop(name) for name in _dossier.Order._fields}
    _dossier.dossier(_source.Source(**options), _dossier.Order(**order))


@main.command()
def fetch() -> None:
    """Download the public tables of measured values, for predict to show.

    They go to $SKQSPR_DATA, or else ~/skqspr_data. A file that is there is kept.
    """
    from . import _fetch

    _fetch.fetch()


@main.command()
@click.argument("path", metavar="TABLE", type=_INPUT)
@click.option("--target", required=True, help="The column to learn.")
@click.option("-o", "--output", type=_OUTPUT, help="Where to store the model.")
@click.option("--report", type=_OUTPUT, help="Where to write an HTML report, a QMRF.")
@click.option("--test", type=_FILE, help="A table like TABLE, to test the model on.")
@_details_option
@_scrambles_option
@click.option(
    "--column",
    "columns",
    multiple=True,
    help="The structures' heading, if not formula or SMILES. Repeat it for several.",
)
@click.option(
    "--features", multiple=True, help="Measured columns to use too, as in Tb,d."
)
@click.option("--categories", multiple=True, help="Columns of categories to use too.")
@click.option("--allow-gaps", is_flag=True, help="Accept empty cells in those columns.")
@click.option(
    "--groups", help="Rows to hold out together: a column, scaffold or system."
)
@click.option("--weights", help="A column that says how much each row counts.")
@click.option("--classify", is_flag=True, help="Learn classes, not numbers.")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="consensus",
    help="Our most accurate model, Shin's network for formulas, or Pogliani's "
    "equation or networks for SMILES.",
)
@click.option(
    "--endpoint",
    type=click.Choice(ENDPOINTS),
    default=ENDPOINTS[0],
    help="Whose published settings electron-config takes.",
)
@click.option("--terms", type=click.IntRange(1), help="The number of terms to select.")
@click.option("--unit", default="", help="The target's unit, to show with results.")
@click.option("--min", "lowest", type=float, help="The least possible value, if any.")
@click.option("--max", "highest", type=float, help="The greatest possible value.")
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.9,
    help="The intervals' coverage.",
)
@click.option(
    "--folds", type=click.IntRange(2), default=5, help="For cross-validation."
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For folds and models."
)
@click.option("--skip-bad", is_flag=True, help="List bad rows and go on without them.")
@_kind_option(*KINDS)
@_file_options
@_decimal_option
def fit(output: Path | None, report: Path | None, jobs: int, **options: Any) -> None:
    """Cross-validate a model on your table, and store it.

    \b
    Examples:
      skqspr fit salts.csv --target mp -o model.joblib --report report.html
      skqspr fit solvents.xlsx --target FP --features Tb,d --method equation
      skqspr fit alloys.csv --target YS --categories process --groups paper
    """
    from . import _fit, _recipe, _source

    recipe = {name: options.pop(name) for name in _recipe.Recipe.__annotations__}
    source = _source.Source(column=None, **options)
    _fit.fit(source, _recipe.Recipe(**recipe), output, report, jobs)


@main.command()
@_row_options
@click.option(
    "-d",
    "--descriptor",
    type=click.Choice(list(DESCRIPTORS)),
    help="The first three are for formulas, the rest for SMILES. By default, "
    "composition or rdkit.",
)
@_table_options
def describe(
    output: Path | None, descriptor: str | None, jobs: int, **source: Any
) -> None:
    """Add columns of descriptors to a table.

    \b
    Examples:
      skqspr describe -i compounds.csv -o features.csv
      skqspr describe --kind smiles -d connectivity CCO c1ccccc1
    """
    from . import _describe, _source

    _describe.describe(_source.Source(**source), output, descriptor, jobs)
