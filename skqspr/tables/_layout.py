"""From lines to a table: each is the header or a row, or is named as skipped."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from skqspr._errors import quote
from skqspr._headings import KINDS, fold

from . import _asides
from ._header import SAMPLE, Header, Wanted, as_header, find_header, is_structure
from ._numbers import is_number
from ._table import (
    Line,
    Table,
    TableError,
    cell_at,
    check_shape,
    filled,
    is_blank,
)

# The last row of each merged cell, by its first row and its column.
Merged = Mapping[tuple[int, int], int]
_MOST_HEADER_LINES = 3


def arrange(
    lines: Sequence[Line],
    wanted: Wanted,
    place: str,
    separator: str = "",
    merged: Merged | None = None,
) -> Table:
    """Make a table of the lines that are not blank."""
    if not lines:
        raise TableError("The input is empty.")
    return _Layout(lines, wanted, place, separator).table(merged or {})


def _with_groups(upper: Sequence[Any], lower: Sequence[Any]) -> list[str]:
    """Join a heading that spans several columns to each of the labels below it."""
    pairs = list(zip_longest(map(str, upper), map(str, lower), fillvalue=""))
    joined, group = [], ""
    for (top, label), after in zip(pairs, [*pairs[1:], ("", "")], strict=True):
        if not is_blank(top) or is_blank(label):
            spans = is_blank(after[0]) and not is_blank(after[1])
            group = top.strip() if spans else ""
        is_joined = not is_blank(label) and (group or is_blank(top))
        joined.append(f"{group} {label.strip()}".strip() if is_joined else top)
    return joined


class _Layout:
    def __init__(
        self, lines: Sequence[Line], wanted: Wanted, place: str, separator: str
    ) -> None:
        self.lines, self.place, self.separator = lines, place, separator
        self.header = find_header(lines, wanted)
        self.names = list(map(str, self.header.cells))
        # The headings by which this header was found mark any other header too.
        self.wanted = Wanted(
            [*wanted.headings, *(self.names[i] for i in self.header.keys)]
        )
        self.first = lines[max(self.header.at, 0)]
        self.skipped: dict[int, str] = {}

    def table(self, merged: Merged) -> Table:
        self._take_titles(self.lines[: max(self.header.at, 0)])
        body = self._take_labels(self.lines[self.header.at + 1 :], merged)
        top = self.lines[: len(self.lines) - len(body)]
        rows = self._take_rows(_filled_down(body, merged), [line.cells for line in top])
        cells = [row.cells for row in rows]
        check_shape(len(rows), max(map(len, [self.names, *cells])))
        named = [
            (name, column)
            for name, *column in zip_longest(self.names, *cells, fillvalue="")
            if not (is_blank(name) and all(map(is_blank, column)))
        ]
        return Table(
            [name for name, _ in named],
            [column for _, column in named],
            [row.number for row in rows],
            self.place,
            self.separator,
            skipped=self.skipped,
        )

    def _text(self, line: Line) -> str:
        return quote((self.separator or ", ").join(map(str, filled(line.cells))))

    def _skip(self, line: Line, what: str) -> None:
        self.skipped[line.number] = f"{what}: {self._text(line)}"

    def _conflict(self, line: Line, problem: str) -> TableError:
        return TableError(
            f"{self.place.capitalize()} {line.number} ({self._text(line)}) {problem} "
            f"the header in {self.place} {self.first.number} "
            f"({self._text(self.first)}). Give the file one header, above all its rows."
        )

    def _take_titles(self, titles: Sequence[Line]) -> None:
        """Skip what stands above the header, unless it could be data."""
        kinds = {"formula", *self.header.keys.values()}
        structures: Counter[int] = Counter()
        earlier: Header | None = None
        for line in titles:
            structures.update(
                column
                for column, cell in enumerate(line.cells)
                if any(is_structure(cell, kind) for kind in kinds)
            )
            if (
                self.header.heads(line.cells)
                or max(structures.values(), default=0) > 1
                or (
                    earlier
                    and (
                        earlier.size > 1
                        or earlier.keys.keys() == self.header.keys.keys()
                    )
                )
            ):
                raise self._conflict(line, "looks like data, but stands above")
            rival = as_header(line.cells, self.wanted)
            earlier = rival if rival and rival.rank <= self.header.rank else earlier
            self._skip(line, "a title")
        headings = Counter(map(fold, filled(self.names)))
        if titles and max(headings.values()) > 1:
            # "exp" and "calc" twice are told apart by the groups above them.
            joined = _with_groups(titles[-1].cells, self.names)
            for column, name in enumerate(self.names):
                if headings[fold(name)] > 1 and fold(name) in fold(joined[column]):
                    self.names[column] = joined[column]

    def _take_labels(self, body: Sequence[Line], merged: Merged) -> Sequence[Line]:
        """Take units and further headings from below the header; return the rest."""
        if self.header.at < 0:
            return body
        end = max(
            (merged.get((self.first.number, key), 0) for key in self.header.keys),
            default=0,
        )
        for _ in range(_MOST_HEADER_LINES - 1):
            if not body or self.header.heads(body[0].cells):
                break
            line, below = body[0], body[1:SAMPLE]
            if line.number > end and not _asides.is_units(
                line.cells, self.header, below
            ):
                break
            joined = _with_groups(self.names, line.cells)
            is_joined = filled(joined) != filled(self.names)
            self._skip(line, "joined to the headings" if is_joined else "units")
            self.names, body = joined, body[1:]
        return body

    def _take_rows(self, body: Sequence[Line], top: list[list[Any]]) -> list[Line]:
        """Return the lines that are data. `top` holds the cells of those above."""
        # Only a line that repeats a heading gets a closer look.
        headings = {*filled(self.names), *KINDS, *self.wanted.headings}
        headings |= {f(h) for h in headings for f in (str.lower, str.upper, str.title)}
        rows: list[Line] = []
        block = 0
        for line in body:
            cells = line.cells
            is_again = cells in top  # Files that were joined repeat their titles too.
            if is_again or (not headings.isdisjoint(cells) and self._is_header(cells)):
                self._take_footnotes(rows, block)
                self._check_widths(rows[block:])
                if not is_again:
                    self._extend_header(line, rows)
                self._skip(line, "the header again")
                block = len(rows)
            elif _asides.is_comment(cells, self.header):
                self._skip(line, "a note")
            else:
                rows.append(line)
        self._take_footnotes(rows, block)
        self._check_widths(rows[block:])
        return rows

    def _is_header(self, cells: Sequence[Any]) -> bool:
        """Whether a line among the rows is a header, this one or another."""
        if list(map(fold, filled(cells))) == list(map(fold, filled(self.names))):
            return True
        other = as_header(cells, Wanted([*self.wanted.headings, *KINDS]))
        if other is None or self.header.heads(cells):
            return False
        # Elsewhere in a row that has a number or no structure, the word is a remark.
        return not self.header.keys.keys().isdisjoint(other.keys) or (
            not any(map(is_number, cells))
            and bool(filled(cell_at(cells, key) for key in self.header.keys))
        )

    def _extend_header(self, line: Line, rows: Sequence[Line]) -> None:
        """Accept a header that comes again, perhaps with more columns."""
        pairs = zip_longest(self.names, map(str, line.cells), fillvalue="")
        names = []
        for column, (old, new) in enumerate(pairs):
            differs = fold(old) != fold(new) and filled(line.cells[column:])
            if differs and filled([old, *(cell_at(r.cells, column) for r in rows)]):
                raise self._conflict(line, "is a header that differs from")
            names.append(new if is_blank(old) else old)
        self.names = names

    def _take_footnotes(self, rows: list[Line], block: int) -> None:
        """Take totals, and notes that are set apart, from the end of a block."""
        start = len(rows)
        while start > block + 1 and (
            _asides.is_total(rows[start - 1].cells, self.header)
            or _asides.is_footnote(rows[start - 1].cells, self.header)
        ):
            start -= 1
        kept = rows[start - 1 : start]
        for line in rows[start:]:
            if _asides.is_total(line.cells, self.header):
                self._skip(line, "a summary")
            elif line.number > kept[-1].number + 1:
                self._skip(line, "a note")
            else:
                kept.append(line)
        rows[start:] = kept[1:]

    def _check_widths(self, rows: Sequence[Line]) -> None:
        width = len(self.names)
        for number, cells in rows if self.separator else ():
            if len(cells) > width and filled(cells[width:]):
                raise TableError(
                    f"Line {number} has {len(cells)} cells, but line "
                    f"{self.first.number} has {width}: "
                    f"{quote(self.separator.join(cells))}. A cell that holds "
                    f"{self.separator!r} needs double quotes around it."
                )


def _filled_down(lines: Sequence[Line], merged: Merged) -> Sequence[Line]:
    """Repeat the content of a merged cell in each of the rows that it spans."""
    numbers = [line.number for line in lines] if merged else []
    for (top, column), bottom in merged.items():
        span = lines[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
        if span and span[0].number == top:
            for line in span[1:]:
                if is_blank(line.cells[column]):
                    line.cells[column] = span[0].cells[column]
    return lines
