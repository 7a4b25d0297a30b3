"""Reading a workbook in which something lies far from the table."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.job import Job

FOLDER = TemporaryDirectory()
LAST_COLUMN = 16_384


def workbooks(stray, n):
    """Save the same rows twice: plain, and with something in the last column."""
    from openpyxl import Workbook

    book, paths = Workbook(), [Path(FOLDER.name, f"{i}.xlsx") for i in range(2)]
    for row in [("id", "formula"), *enumerate(inputs.formulas(n))]:
        book.active.append(row)
    book.save(paths[0])
    if stray == "cell":
        book.active.cell(2, LAST_COLUMN, "x")
    else:
        for row in range(1, n + 2):
            book.active.cell(row, LAST_COLUMN).number_format = "0.0"
    book.save(paths[1])
    return paths


def count_rows(which, paths):
    from skqspr.tables import read_table

    return len(read_table(paths[which]))


JOBS = [
    Job(
        f"read_table, far {stray}",
        partial(workbooks, stray),
        partial(count_rows, 1),
        usual=2000,
        sizes=(2000, 20_000),
        peer=partial(count_rows, 0),
        peer_name="the same rows in a plain workbook",
        target=1 / 2,
        same_answer=True,
    )
    for stray in ("cell", "formatting")
]
