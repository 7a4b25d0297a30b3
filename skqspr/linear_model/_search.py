"""Running the subset search in short tasks, with a forecast of its time."""

import math
from collections.abc import Iterator
from itertools import combinations, islice
from time import perf_counter

import numpy as np
from joblib import effective_n_jobs

from .._parallel import progress, run_tasks
from .._types import Integers
from ._problem import Problem, UsableColumns
from ._ranking import EMPTY, offer
from ._tree import FREE, TAKEN, Node, explore

# Work is in nominal nanoseconds. Tasks are short so that Ctrl-C gets its turn.
_FIRST_WORK = 1e7
_TASK_WORK = 1e8
_TASKS_PER_WORKER = 16
# No processor screens a subset faster than this.
_LEAST_SECONDS_PER_SUBSET = 2e-11


class Search:
    """The search of a table for its best subsets of one size.

    A table with fewer independent columns than `n_terms` is searched for that many.
    """

    def __init__(self, table: UsableColumns, n_terms: int, n_best: int) -> None:
        self.table = table
        self.root = np.full(len(table.columns), FREE, dtype=np.int8)
        self.root[table.include] = TAKEN
        start = table.independent(n_terms)
        for k in range(len(start), -1, -1):
            if k < len(table.include):
                raise ValueError("The columns in `include` depend on one another.")
            self.n_terms = k
            n_rows = min(n_best, self._size(self.root))
            self.ranking = np.full((n_rows, k + 1), EMPTY, dtype=np.int64)
            offer(table.vectors, start[:k], self.ranking)
            if self.ranking[0, 0] < EMPTY:
                break
        self.pending = [self.root] if k > len(table.include) else []
        self.work = 0.0

    def _size(self, node: Node) -> int:
        """Count the subsets below a node."""
        n_free, n_taken = np.bincount(node, minlength=2)[[FREE, TAKEN]].tolist()
        return math.comb(n_free, self.n_terms - n_taken)

    @property
    def _is_at_floor(self) -> bool:
        return bool(self.ranking[-1, 0] <= self.table.floor + 1)

    def _polish(self, problem: Problem) -> None:
        """Swap pairs of terms while that helps, for sharp bounds from the start."""
        for _ in range(self.n_terms):
            best = self.ranking[0].copy()
            chosen = np.setdiff1d(best[1:], self.table.include)
            for pair in islice(combinations(chosen[::-1], 2), 100):
                node = self.root.copy()
                node[chosen] = TAKEN
                node[list(pair)] = FREE
                self.ranking = explore(problem, node, self.ranking, math.inf)[0]
            if self.ranking[0, 0] == best[0]:
                return

    def _forecast(self, problem: Problem, seconds: float) -> float:
        """Estimate the work of the whole search from random paths through it."""
        rng, end = np.random.default_rng(0), perf_counter() + seconds
        works: list[float] = []
        while not works or perf_counter() < end:
            dice = rng.random(len(self.root) + 1)
            works.append(explore(problem, self.root, self.ranking, math.inf, dice)[2])
        return float(np.mean(works))

    def _round(self, problem: Problem, n_jobs: int | None) -> Iterator[None]:
        """Give the smallest open nodes a task each, and yield after each task."""
        n_workers = effective_n_jobs(n_jobs)
        n_tasks = 1 if n_workers == 1 else _TASKS_PER_WORKER * n_workers
        self.pending.sort(key=self._size, reverse=True)
        while 0 < len(self.pending) < n_tasks:
            self._absorb(*explore(problem, self.pending.pop(0), self.ranking, 1))
            self.pending.sort(key=self._size, reverse=True)
        nodes, self.pending = self.pending[-n_tasks:], self.pending[:-n_tasks]
        tasks = [(problem, node, self.ranking, _TASK_WORK) for node in nodes]
        for result in run_tasks(explore, tasks, n_jobs, threads=True):
            self._absorb(*result)
            yield

    def _absorb(self, ranking: Integers, nodes: list[Node], work: float) -> None:
        if not np.array_equal(ranking, self.ranking):
            both = np.unique(np.vstack([self.ranking, ranking]), axis=0)
            self.ranking = np.full_like(ranking, EMPTY)
            self.ranking[: len(both)] = both[: len(ranking)]
        self.pending += filter(self._size, nodes)
        self.work += work
        if self._is_at_floor:
            self.pending = []

    def _refusal(self, seconds: float, max_seconds: float) -> ValueError:
        units = (
            ("years", 31_557_600),
            ("days", 86_400),
            ("hours", 3600),
            ("minutes", 60),
        )
        unit, size = next((u for u in units if seconds > 2 * u[1]), ("seconds", 1))
        rounded = float(f"{seconds / size:.2g}")
        return ValueError(
            f"The exact search for {self.n_terms} of {len(self.root):,} columns would "
            f"take about {rounded:,g} {unit}, but max_seconds={max_seconds:g}. "
            "Ask for fewer terms, pass fewer columns, fix some with `include`, raise "
            "n_jobs, or raise max_seconds."
        )

    def run(
        self,
        n_jobs: int | None = 1,
        max_seconds: float = math.inf,
        max_work: float = math.inf,
    ) -> list[Integers] | None:
        """Return the best subsets as positions in X, or None past `max_work`."""
        if self.pending:
            problem = self.table.problem(self.n_terms)
            if not len(problem.duals):
                least = min(self._size(self.root), 1e300) * _LEAST_SECONDS_PER_SUBSET
                if least * 1e9 > max_work:
                    return None
                if (least := least / effective_n_jobs(n_jobs)) > max_seconds:
                    raise self._refusal(10 * least, max_seconds)
            self._absorb(
                *explore(problem, self.pending.pop(), self.ranking, _FIRST_WORK)
            )
        if self.pending:
            if len(problem.duals):
                self._polish(problem)
            start = self.ranking, self.pending.copy()
            self._finish(problem, n_jobs, max_seconds, max_work)
            if self._is_at_floor and effective_n_jobs(n_jobs) > 1:
                # Perfect fits may be too many to rank, so the first ones found win,
                # and which come first must not depend on the number of workers.
                self.ranking, self.pending = start
                self._finish(
                    problem, 1, max_seconds * effective_n_jobs(n_jobs), max_work
                )
        if self.pending:
            return None
        return [self.table.columns[row[1:]] for row in self.ranking if row[0] < EMPTY]

    def _finish(
        self, problem: Problem, n_jobs: int | None, max_seconds: float, max_work: float
    ) -> None:
        """Run rounds, renewing the forecast each time the time spent has doubled."""
        self.work, start, next_check = 0.0, perf_counter(), min(0.5, max_seconds)
        with progress(label="Searching subsets") as bar:
            while self.pending and self.work < max_work:
                for _ in self._round(problem, n_jobs):
                    if bar.total:
                        bar.total = max(bar.total, 1.05 * self.work)
                    bar.update(self.work - bar.n)
                spent = perf_counter() - start
                if self.pending and spent > next_check:
                    next_check, rate = 2 * spent, spent / max(self.work, 1)
                    bar.total = self._forecast(problem, min(spent / 100, 0.5))
                    if bar.total * rate > max_seconds:  # Be sure before refusing.
                        bar.total = self._forecast(problem, 0.5)
                    if (seconds := max(bar.total * rate, spent)) > max_seconds:
                        raise self._refusal(seconds, max_seconds)
