"""`skqspr fetch`, and the line that asks for it."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from skqspr.datasets._cache import Recipe, load_index
from skqspr.datasets._common import SOURCES, data_folder, fetch_source, is_intact
from skqspr.datasets._identifiers import IDENTIFIERS, TABLE_NAMES
from skqspr.datasets._measured import recipe_of
from skqspr.pretrained._endpoints import ENDPOINTS
from skqspr.pretrained._table import missing_files

from ._errors import UserError


@contextmanager
def showing_progress() -> Iterator[None]:
    """Tell a person at a terminal of each index that is being built."""
    log, handler = logging.getLogger("skqspr"), logging.StreamHandler()
    level = log.level
    if sys.stderr.isatty():
        log.addHandler(handler)
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def index_tables(kinds: Sequence[str], names: Sequence[str]) -> None:
    """Index the measured values, and say in one line if some are not at hand."""
    if missing_files(kinds, names):
        message = (
            "Some tables of measured values are missing; `skqspr fetch` gets them."
        )
        click.echo(message, err=True)


def _recipes() -> list[Recipe]:
    measured = (recipe_of(one.name, one.kind) for one in ENDPOINTS)
    return [*measured, IDENTIFIERS, TABLE_NAMES]


@showing_progress()
def fetch() -> None:
    recipes = _recipes()
    names = list(dict.fromkeys(name for recipe in recipes for name in recipe.files))
    failures = []
    for name in names:
        if not is_intact(name):
            click.echo(f"Fetching {SOURCES[name].path}", err=True)
            try:
                fetch_source(name, None)
            except (OSError, ValueError) as error:  # The latter is a wrong checksum.
                failures.append(f"  {error}")
    if failures:
        count = f"{len(failures)} of {len(names)} files could not be fetched:"
        raise UserError("\n".join([count, *failures]))
    for recipe in recipes:
        load_index(recipe)
    click.echo(f"All {len(names)} files are in {data_folder(None)}, and indexed.")
