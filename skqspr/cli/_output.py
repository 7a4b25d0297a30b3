"""Where results go: a file, a pipe or a terminal, and never over the user's data."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from skqspr import tables
from skqspr.tables import Table

from ._errors import UserError

Show = Callable[[Table, pd.DataFrame], None]
Write = Callable[[Table, Iterable[pd.DataFrame]], None]


def check_distinct(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None]
) -> None:
    """Refuse to write over an input, or twice to one place."""
    taken = [Path("/dev/stdin") if str(p) == "-" else p for p in inputs if p]
    for path in filter(None, outputs):
        for other in taken:
            is_one_file = path.is_file() and other.exists() and path.samefile(other)
            if is_one_file or path.resolve() == other.resolve():
                raise UserError(
                    f"Writing {path} would overwrite another file of this run, "
                    f"{other}. Choose another name."
                )
        taken.append(path)


def check_not_tables(paths: Iterable[Path | None]) -> None:
    """Refuse to put a model or a page under the name of a table, or in its place."""
    for path in filter(None, paths):
        start = b""
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(4096).lstrip()
        # An earlier model has zero bytes, and an earlier page starts with a tag.
        is_other_text = start and b"\0" not in start and not start.startswith(b"<")
        if is_other_text or path.suffix.lower() in tables.SUFFIXES:
            raise UserError(
                f"{path} looks like a table or other text, and would be overwritten "
                "with something else. Choose a name such as model.joblib for a model, "
                "or report.html for a page."
            )


@contextmanager
def open_output(path: Path | None, show: Show) -> Iterator[Write]:
    """Claim the output now, and yield a function that writes a table's results."""
    if path is not None and str(path) != "-":
        with tables.open_writer(path) as write:
            yield write
    elif sys.stdout.isatty():
        yield lambda table, blocks: show(table, pd.concat(blocks, ignore_index=True))
    else:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        with tables.open_writer(sys.stdout) as write:
            yield write
        sys.stdout.flush()
