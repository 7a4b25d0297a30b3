"""The `skqspr` command: table files around the library."""

from ._main import main

__all__ = ["main"]
