"""How text is refused as a formula: the errors, and the form of a rule."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, Self

from skqspr._errors import quote

# A check may read the whole text, so checking every match would take quadratic time.
_MOST_MATCHES = 20


class Refusal(Exception):
    """Why some text is no formula. Callers add the text."""


class FormulaError(ValueError):
    """The text is not a formula that can be read without guessing."""

    @classmethod
    def about(cls, value: object, reason: object) -> Self:
        return cls(f"Cannot read {quote(value)} as a formula: {reason}.")


class Rule(NamedTuple):
    """A reason to refuse text that matches `pattern`, where `only_if` agrees.

    The tests run `refuses` and `passes`, a near miss that is read.
    """

    name: str
    pattern: str
    reason: str
    refuses: str
    passes: str
    only_if: Callable[[re.Match[str]], object] = bool

    def applies_to(self, text: str) -> bool:
        matches = islice(re.finditer(self.pattern, text), _MOST_MATCHES)
        return any(map(self.only_if, matches))


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """Join patterns whose branches each start with a literal character.

    Branches are grouped by that character, which makes a search half as fast again.
    """
    branches, depth = [""], 0
    for piece in re.findall(r"\\.|\[[^]]*\]|.", "|".join(patterns)):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            branches.append("")
        else:
            branches[-1] += piece
    rests = defaultdict(list)
    for branch in branches:
        cut = 2 if branch[0] == "\\" else 1
        rests[branch[:cut]].append(branch[cut:])
    return re.compile("|".join(f"{a}(?:{'|'.join(b)})" for a, b in rests.items()))
