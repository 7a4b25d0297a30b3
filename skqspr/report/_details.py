"""What only the user knows, from a TOML file or a mapping."""

import os
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from skqspr._errors import quote

Given: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Details | None"

KEYS = """
    author contact title developer model_date related_models availability references
    endpoint conditions protocol data_source data_quality preprocessing split mechanism
    comments ec_number composition purpose interpretation outcome adequacy
""".split()  # noqa: SIM905
_SCOPES = "endpoints", "substances"


def _as_text(value: Any) -> str:
    is_list = isinstance(value, list | tuple)
    return "\n".join(map(_as_text, value)) if is_list else str(value).strip()


def _folded(name: Any) -> str:
    return " ".join(str(name).split())


def _entries(given: Mapping[str, Any], scope: tuple[str, ...]) -> Iterable[Any]:
    for key, value in given.items():
        if not isinstance(value, Mapping):
            yield scope, str(key), _as_text(value)
        elif key in _SCOPES and all(isinstance(v, Mapping) for v in value.values()):
            for name, inner in value.items():
                yield from _entries(inner, (*scope, _folded(name)))
        else:  # Any other table only arranges its keys.
            yield from _entries(value, scope)


class Details:
    """Texts by key, each for all pages or for one endpoint, substance or both."""

    @classmethod
    def of(cls, given: Given) -> "Details":
        """Read details, unless they have been read."""
        return given if isinstance(given, Details) else cls(given)

    def __init__(self, given: Any = None) -> None:
        if isinstance(given, str | os.PathLike):
            try:
                given = tomllib.loads(Path(given).read_text("utf-8-sig"))
            except ValueError as error:
                raise ValueError(
                    f"Cannot read {given} as TOML in UTF-8: {error}. A line looks "
                    'like author = "A. Chemist".'
                ) from None
        self.entries = sorted(_entries(given or {}, ()), key=lambda e: len(e[0]))
        self._matched: set[tuple[str, ...]] = {()}
        for key in dict.fromkeys(key for _, key, _ in self.entries if key not in KEYS):
            near = get_close_matches(key, KEYS, 1)
            advice = f" Did you mean {near[0]!r}?" if near else ""
            warnings.warn(
                f"The detail {quote(key)} has no field of its own, and goes under the "
                f"comments.{advice}",
                stacklevel=4,
            )

    def about(self, endpoint: str, names: Iterable[str] = ()) -> dict[str, str]:
        """Return every key's text, or "", for an endpoint and a substance's names."""
        own, endpoint = set(map(_folded, names)), _folded(endpoint)
        found = dict.fromkeys(KEYS, "")
        # What is said of a substance wins over what is said of an endpoint.
        for scope, key, text in sorted(self.entries, key=lambda e: bool(own & {*e[0]})):
            if {*own, endpoint}.issuperset(scope):
                self._matched.add(scope)
                found[key] = text
        more = [f"{key}: {found.pop(key)}" for key in list(found) if key not in KEYS]
        return found | {"comments": "\n".join([found["comments"], *more]).strip()}

    def unmatched(self) -> list[str]:
        """Name the substances and endpoints that no page has asked about."""
        scopes = dict.fromkeys(scope for scope, _, _ in self.entries)
        return [", ".join(scope) for scope in scopes if scope not in self._matched]
