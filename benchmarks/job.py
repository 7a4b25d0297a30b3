"""What a speed benchmark is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Job:
    """One thing that users call, and the peer that they would call instead.

    `make(n)` builds an input of `n` rows and is not timed. `ours(input)` and
    `peer(input)` are timed, each in a process of its own, and import what they need.
    """

    name: str
    make: Callable[[int], Any]
    ours: Callable[[Any], Any]
    usual: int
    peer: Callable[[Any], Any] | None = None
    peer_name: str = ""
    # The least ratio of the peer's time to ours, at the usual size.
    target: float = 2
    # By default: one row, the usual size and ten times that.
    sizes: tuple[int, ...] = ()
    # A slow peer whose time is proportional to the rows is timed on this many.
    peer_rows: int | None = None
    # If true, both sides return a short JSON value, and the two must be equal.
    same_answer: bool = False
    # If true, the peer returns (seconds, answer), to leave out another program's start.
    peer_times_itself: bool = False
    needs_folder: bool = False

    @property
    def all_sizes(self) -> tuple[int, ...]:
        return self.sizes or tuple(sorted({1, self.usual, 10 * self.usual}))
