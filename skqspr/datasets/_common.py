"""What the loaders share: pinned downloads, row order and the returned Bunch."""

import csv
import hashlib
import os
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

DATA = files("skqspr.datasets") / "data"


class Source(NamedTuple):
    """A public file at a pinned commit, and its path below the data folder."""

    path: str
    url: str
    sha256: str


SOURCES = {
    row.pop("name"): Source(**row)
    for row in csv.DictReader((DATA / "downloads.csv").read_text().splitlines())
}


def data_folder(data_home: str | Path | None) -> Path:
    """Return the folder for downloads."""
    folder = data_home or os.environ.get("SKQSPR_DATA") or "~/skqspr_data"
    # Unlike Path's, this leaves the ~ of a user who has no home, and does not raise.
    return Path(os.path.expanduser(folder))  # noqa: PTH111


def source_path(name: str, data_home: str | Path | None) -> Path:
    """Return where a pinned file is kept, whether or not it is there."""
    return data_folder(data_home) / SOURCES[name].path


def is_intact(name: str, data_home: str | Path | None = None) -> bool:
    """Whether a pinned file is at hand, with its checksum."""
    with suppress(OSError):
        data = source_path(name, data_home).read_bytes()
        return hashlib.sha256(data).hexdigest() == SOURCES[name].sha256
    return False


def fetch_source(name: str, data_home: str | Path | None) -> Path:
    """Return the path of a pinned file, downloading it unless it is there."""
    from sklearn.datasets import fetch_file

    _, url, sha256 = SOURCES[name]
    path = source_path(name, data_home)
    if path.exists():
        if is_intact(name, data_home):
            return path
        # fetch_file would overwrite a different file of the user's that has this name.
        raise OSError(
            f"{path} does not have the checksum of {url}. Move it away or replace it."
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return fetch_file(url, path.parent, path.name, sha256, n_retries=0)
    except OSError as error:
        raise OSError(
            f"Could not download {url} ({error}). Save that file as {path}, or "
            "name another folder with data_home or $SKQSPR_DATA."
        ) from error


def make_bunch(
    frame: pd.DataFrame,
    *,
    data: str | list[str],
    target: str,
    groups: ArrayLike,
    description: str,
    return_X_y: bool,
) -> Any:
    """Shuffle whole groups into a fixed order and wrap the table up.

    `data` and `target` name columns; `description` is a file in the data folder.
    """
    codes, uniques = pd.factorize(np.asarray(groups))
    # RandomState's stream is frozen, so the order is the same in every NumPy.
    # A splitter with this same seed would undo the shuffle, so it is an unlikely one.
    places = np.random.RandomState(3_326_848_484).permutation(len(uniques))[codes]
    order = np.argsort(places, kind="stable")
    frame = frame.iloc[order].reset_index(drop=True)
    if return_X_y:
        return frame[data], frame[target]
    return Bunch(
        data=frame[data],
        target=frame[target],
        frame=frame,
        groups=places[order],
        DESCR=(DATA / description).read_text(encoding="utf-8"),
    )
