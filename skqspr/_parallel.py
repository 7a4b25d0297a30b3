"""Running tasks here, on other cores or on a cluster, and showing progress."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from joblib import effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

T = TypeVar("T")

# New processes import scikit-learn first; a job shorter than this is faster here.
_SECONDS_WORTH_PROCESSES = 3.0


def run_tasks(
    function: Callable[..., T],
    tasks: Sequence[tuple[Any, ...]],
    n_jobs: int | None,
    *,
    threads: bool = False,
    is_long: bool = False,
) -> Iterator[T]:
    """Yield `function(*task)` for each task, in order, through joblib's backend.

    Pass `threads=True` if the function releases the GIL. A backend that the user
    chose, such as dask, wins over that hint. Unless the job `is_long`, the first tasks
    run here, to see whether new processes would pay.
    """
    backend, _ = get_active_backend(prefer="threads" if threads else None)
    is_serial = effective_n_jobs(n_jobs) == 1
    done, spent = 0, 0.0
    while done < len(tasks):
        left = len(tasks) - done
        # The first task pays for imports and compiling, so it is not timed.
        is_short = spent * left < _SECONDS_WORTH_PROCESSES * max(done - 1, 1)
        stays = is_short and not is_long and type(backend) is LokyBackend
        if not (is_serial or left == 1 or stays):
            break
        start = time.perf_counter()
        result = function(*tasks[done])
        spent += time.perf_counter() - start if done else 0.0
        done += 1
        yield result
    else:
        return
    # Bound arguments travel with their task. joblib would store loose ones on a single
    # dask worker, and lose them with it.
    calls = (delayed(partial(function, *task))() for task in tasks[done:])
    yield from Parallel(
        n_jobs,
        prefer="threads" if threads else None,
        return_as="generator" if backend.supports_return_generator else "list",
    )(calls)


def progress(
    iterable: Iterable[Any] | None = None, *, total: float | None = None, label: str
) -> tqdm:
    """Return a bar that appears after two seconds, on a terminal or in a notebook."""
    return tqdm(
        iterable,
        total=total,
        desc=label,
        delay=2,
        leave=False,
        disable=False if "ipykernel" in sys.modules else None,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    )
