"""Build the API reference from the docstrings, into build/api."""

from inspect import ismodule
from pathlib import Path

import pdoc

import skqspr


def load_names(module):
    """Names load lazily, and pdoc sees only those that are loaded."""
    names = {name: getattr(module, name) for name in getattr(module, "__all__", [])}
    vars(module).update(names)
    return names.values()


if __name__ == "__main__":
    modules = list(filter(ismodule, load_names(skqspr)))
    for module in modules:
        load_names(module)
    pdoc.render.configure(docformat="numpy")
    folder = Path(__file__).parents[1] / "build" / "api"
    pdoc.pdoc(*(module.__name__ for module in modules), output_directory=folder)
