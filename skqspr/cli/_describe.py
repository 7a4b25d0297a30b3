"""`skqspr describe`."""

from functools import partial
from pathlib import Path
from typing import Any

from skqspr import descriptors
from skqspr._rows import Answers, answer_readable

from ._answers import Blocks
from ._choices import DESCRIPTORS
from ._errors import UserError
from ._output import check_distinct, open_output
from ._source import Source
from ._terminal import show_table


def _values(transformer: Any, cells: list[Any]) -> Answers:
    values, reasons = transformer._describe(cells)
    names = transformer.get_feature_names_out()
    return answer_readable(
        lambda rows: dict(zip(names, values[rows].T, strict=True)), len(cells), reasons
    )


def describe(
    source: Source, output: Path | None, name: str | None, n_jobs: int | None
) -> None:
    check_distinct([output], [source.path])
    with open_output(output, show_table) as write:
        table, column, kind = source.open()
        fitting = [key for key, choice in DESCRIPTORS.items() if choice.kind == kind]
        if name not in (None, *fitting):
            raise UserError(
                f"{name} does not describe {kind}. Choose among {', '.join(fitting)}, "
                "or say what the structures are with --kind."
            )
        choice = DESCRIPTORS[name or fitting[0]]
        transformer = getattr(descriptors, choice.transformer)(**choice.settings)
        answer = partial(_values, transformer)
        blocks = Blocks(answer, table.columns[column], table.unreadable, n_jobs)
        write(table, blocks)
    blocks.report(table)
