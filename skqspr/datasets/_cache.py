"""Indexes of the tables at hand, built once and kept in the user's cache."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from skqspr._files import atomic_path
from skqspr._types import Array

from ._common import SOURCES, data_folder, is_intact, source_path

# Arrays of numbers, and lists of text with no line breaks, by name.
Index = dict[str, Any]

_INDEXES_KEPT = 4
_LOG = logging.getLogger("skqspr")


class Recipe(NamedTuple):
    """How an index is made from those of its pinned `files` that are at hand.

    `code` names the files that it depends on, from this folder.
    """

    name: str
    build: Callable[[frozenset[str]], Index]
    files: tuple[str, ...]
    code: tuple[str, ...]


def text_hashes(texts: Iterable[str]) -> Array:
    """Return 64 bits for each text, which sort and load faster than the text."""
    blake = hashlib.blake2b
    digests = [blake(t.encode(errors="replace"), digest_size=8).digest() for t in texts]
    return np.frombuffer(b"".join(digests), "<i8")


def find_sorted(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted number among sorted ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    places = known.searchsorted(wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, places, -1)


@cache
def _checksum(code: tuple[str, ...]) -> str:
    digest = hashlib.sha256(version("chemicals").encode())
    for name in "_cache.py", *code:
        digest.update((Path(__file__).parent / name).read_bytes())
    return digest.hexdigest()


def _paths(recipe: Recipe, files: Iterable[str]) -> list[Path]:
    """Return the places for an index. Its name changes with anything it is made of."""
    parts = _checksum(recipe.code), sorted(SOURCES[name].sha256 for name in files)
    stamp = hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
    user = data_folder(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    folders = user / "skqspr", data_folder(None) / "index"
    return [f / f"{recipe.name}-{stamp}.npz" for f in folders if f.parts[0] != "~"]


def _read(paths: list[Path]) -> Index | None:
    for path in paths:
        with suppress(OSError, EOFError, ValueError, BadZipFile), np.load(path) as file:
            return {
                name: part.tobytes().decode().split("\n")[1:]
                if (part := file[name]).dtype == np.uint8
                else part
                for name in file.files
            }
    return None


def _write(index: Mapping[str, Any], paths: list[Path]) -> None:
    arrays: dict[str, Any] = {
        name: np.frombuffer("\n".join(["", *part]).encode(), np.uint8)
        if isinstance(part, list)
        else part
        for name, part in index.items()
    }
    for path in paths:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path) as temporary:
                np.savez(temporary, **arrays)
            others = path.parent.glob(f"{path.name.rpartition('-')[0]}-*.npz")
            for old in sorted(others, key=os.path.getmtime)[:-_INDEXES_KEPT]:
                old.unlink()
            return


@cache
def _load(recipe: Recipe, present: frozenset[str]) -> Index:
    if (index := _read(_paths(recipe, present))) is not None:
        return index
    intact = frozenset(filter(is_intact, present))
    if (index := _read(paths := _paths(recipe, intact))) is None:
        _LOG.info("Indexing %s for this and later runs.", recipe.name.replace("_", " "))
        index = recipe.build(intact)
        index["missing"] = sorted(set(recipe.files) - intact)
        _write(index, paths)
    return index


def load_index(recipe: Recipe) -> Index:
    """Return an index of the files at hand, with the names of the others as `missing`.

    It never downloads. Where nothing can be written, the index lasts for this process.
    """
    present = [
        name for name in recipe.files if os.access(source_path(name, None), os.R_OK)
    ]
    return _load(recipe, frozenset(present))
