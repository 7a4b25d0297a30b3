"""Checks of parameters that `sklearn.utils.check_scalar` does not cover."""

from collections.abc import Iterable


def check_choice(value: object, name: str, choices: Iterable[object]) -> None:
    """Raise unless the parameter `name` is one of `choices`."""
    choices = list(choices)
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}; got {value!r}.")
