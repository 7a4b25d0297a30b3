"""What the loaders share: pinned downloads, row order and the returned Bunch."""

import hashlib
import os
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

DATA = files("skqspr.datasets") / "data"


class Source(NamedTuple):
    """A public file at a pinned commit."""

    url: str
    sha256: str


SOURCES = {
    "handbook": Source(
        "https://raw.githubusercontent.com/Euclisa/Chems/"
        "d8233ffa4d5ee2a2c774a6811267290ece83f614"
        "/data/crc_handbook/inorganic_constants.jsonl",
        "7336e788909674c18e414575775fcc8e90502b3691f9c4e195e892b98e507fff",
    ),
    "aqsoldb": Source(
        "https://raw.githubusercontent.com/mcsorkun/AqSolDB/"
        "8e02b548fd9a78778ff89a5aa9a460d1a289cc3a/results/data_curated.csv",
        "363a42a4e4ea8e6039758146d34efdd95cde2da81c665316cacc1869e0a805ed",
    ),
}


def fetch_source(name: str, data_home: str | Path | None) -> Path:
    """Return the path of a pinned file, downloading it unless it is there."""
    from sklearn.datasets import fetch_file

    url, sha256 = SOURCES[name]
    folder = Path(data_home or os.environ.get("SKQSPR_DATA") or "~/skqspr_data")
    path = folder.expanduser() / url.rpartition("/")[2]
    # fetch_file would overwrite a different file of the user's that has this name.
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        raise OSError(
            f"{path} does not have the checksum of {url}. Move it away or replace it."
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return fetch_file(url, path.parent, path.name, sha256, n_retries=0)
    except OSError as error:
        raise OSError(
            f"Could not download {url} ({error}). Save that file in the folder "
            f"{path.parent}, or name another with data_home or $SKQSPR_DATA."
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
