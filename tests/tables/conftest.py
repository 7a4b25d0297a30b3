import pytest

from skqspr.tables import read_cells


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text, or bytes, as a file of that name."""
    folder = tmp_path_factory.mktemp("tables")

    def save_and_read(content, name="t.csv", **options):
        data = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(data)
        return read_cells(folder / name, **options)

    return save_and_read
