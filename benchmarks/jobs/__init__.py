"""Each module here lists its speed benchmarks in `JOBS`."""

import importlib
import pkgutil


def all_jobs():
    modules = [
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    ]
    return {job.name: job for module in modules for job in module.JOBS}
