import csv
import io
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from skqspr.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in an empty folder. Any traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKQSPR_TRACEBACK", "1")

    def invoke(line, stdin=None):
        done = CliRunner().invoke(main, line, input=stdin, catch_exceptions=False)
        return Result(done.exit_code, done.stdout_bytes.decode(), done.stderr)

    return invoke
