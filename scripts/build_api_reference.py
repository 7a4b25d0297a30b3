"""Build the API reference from the docstrings, into build/api."""

from pathlib import Path

import pdoc

import skqspr

if __name__ == "__main__":
    # The names load lazily, and pdoc looks only at those that are loaded.
    packages = [name for name in skqspr.__all__ if not name.startswith(("make", "load"))]
    modules = [m for m in map(skqspr.__getattr__, packages) if hasattr(m, "__file__")]
    for module in modules:
        for name in getattr(module, "__all__", []):
            setattr(module, name, getattr(module, name))
    pdoc.render.configure(docformat="numpy")
    folder = Path(__file__).parents[1] / "build" / "api"
    pdoc.pdoc(*(module.__name__ for module in modules), output_directory=folder)
