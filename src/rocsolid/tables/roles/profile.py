"""What a column's sampled cells show it to be."""

import ast
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from rocsolid.inputs.classes import plain_pair
from rocsolid.results.types import Array
from rocsolid.tables.cells.ids import whole_text
from rocsolid.tables.cells.numbers import decimal_marks, is_number, standard, vector_cells
from rocsolid.tables.vocabulary import MISSING, loose, parse_name

_WEKA = re.compile(r"([0-9]{1,4}):(.+)")
_LIST_MARKS = ";|, "


class Profile:
    """A column's name and a sample of its cells. `unlabelled` numbers may stand among 0 and 1."""

    def __init__(self, name: str, cells: Sequence[str], unlabelled: Sequence[int] = ()) -> None:
        self._indicators = {0, 1, *unlabelled}
        self.name, self.cells, self.parsed_name = name, cells, parse_name(name)

    @cached_property
    def distinct(self) -> list[str]:
        """The different cells that are not empty."""
        return [cell for cell in dict.fromkeys(self.cells) if cell]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that have a value."""
        return [cell for cell in self.cells if cell.casefold() not in MISSING]

    @cached_property
    def numbers(self) -> Array:
        """Each cell's value, or NaN."""
        try:
            return np.array(self.cells, np.float64)
        except ValueError:
            marks = decimal_marks(self.distinct) or frozenset(",")
            return np.array([standard(cell, marks) or "nan" for cell in self.cells], np.float64)

    @cached_property
    def numeric(self) -> bool:
        """Whether nearly all the filled cells are numbers."""
        cells = self.filled[:: len(self.filled) // 50 + 1]
        return not self.width and sum(map(is_number, cells)) > 0.7 * len(cells)

    @cached_property
    def fractional(self) -> bool:
        """Whether it is numeric, and not all whole."""
        return self.numeric and bool((np.nan_to_num(self.numbers, posinf=0, neginf=0) % 1).any())

    @cached_property
    def width(self) -> int:
        """The number of numbers in each cell, if it holds vectors; else 0."""
        sizes = Counter(len(vector_cells(cell) or ()) for cell in self.filled[:30])
        size, count = sizes.most_common(1)[0] if sizes else (0, 0)
        return size if count > 0.7 * sizes.total() else 0

    @cached_property
    def vectors(self) -> Array:
        """The numbers in its cells as a matrix, with NaN for a cell that has not `width`."""
        rows = (vector_cells(cell) or () for cell in self.cells)
        lacking = ["nan"] * self.width
        return np.array([row if len(row) == self.width else lacking for row in rows], np.float64)

    @cached_property
    def indicators(self) -> bool:
        """Whether each cell is a vector of 0 and 1, all of one length."""
        cells = [vector_cells(cell) or () for cell in self.filled[:200]]
        return bool(self.width) and all(
            len(c) == self.width and {*map(float, c)} <= self._indicators for c in cells
        )

    @property
    def scores(self) -> bool:
        """Whether it can only be scores: fractions, or vectors of them."""
        if not self.width:
            return self.fractional
        return any(
            float(part) % 1 for cell in self.filled[:200] for part in vector_cells(cell) or ()
        )

    @property
    def probabilities(self) -> bool:
        """Whether it holds fractions, all from 0 to 1."""
        return self.fractional and self.least >= 0 and bool(np.nanmax(self.numbers) <= 1)

    @property
    def least(self) -> float:
        """The least of its numbers."""
        return float(np.nanmin(self.numbers))

    @property
    def may_be_confidence(self) -> bool:
        """Whether it could be the probability of whichever class was predicted."""
        return self.probabilities and (self.least >= 0.5 or self.parsed_name.has("confidence"))

    @property
    def counts_rows(self) -> bool:
        """Whether it only numbers the rows, as a saved index does."""
        if not self.numeric or self.numbers[0] not in (0, 1) or len(self.cells) < 3:
            return False
        head = self.numbers[: len(self.cells) // 2 + 1]  # The rest of a sample is spread out.
        rising = (self.numbers[1:] > self.numbers[:-1]).all()
        return bool(rising and (head[:-1] == head[0] + np.arange(len(head) - 1)).all())

    @property
    def unique(self) -> bool:
        """Whether no two cells are the same, as in an id."""
        return len(self.distinct) == len(self.cells) > 1

    @cached_property
    def classes(self) -> set[str]:
        """Its values as class names, in the form in which names are compared."""
        return loose_classes(self.distinct)

    @cached_property
    def labels(self) -> list[str]:
        """Each cell in that form."""
        bare = map(whole_text, without_weka_index(self.distinct))
        spelt = dict(zip(self.distinct, map(loose, bare), strict=True))
        return [spelt.get(cell, "") for cell in self.cells]

    @cached_property
    def codes(self) -> Array:
        """Each cell's place among the sorted classes; -1 for an empty one."""
        place = {label: at for at, label in enumerate(sorted(self.classes))}
        return np.array([place.get(label, -1) for label in self.labels], np.int64)

    @cached_property
    def prose(self) -> bool:
        """Whether it holds sentences, or long text that seldom recurs."""
        cells = self.distinct[:200]
        long = [cell for cell in cells if len(cell.split()) >= 5 or len(cell) > 80]
        sentences = [
            cell for cell in long if cell.rstrip("\"'”")[-1:] in ".?!。？！" or "\n" in cell
        ]
        rare = len(self.distinct) > len(self.cells) / 2
        return len(long if rare else sentences) > len(cells) / 2 and not self.width

    @property
    def holds_classes(self) -> bool:
        """Whether it tells rows apart as classes do: it is no constant, no prose and no score."""
        return len(self.classes) > 1 and not (self.prose or self.scores)

    def resembles(self, other: "Profile") -> bool:
        """Whether another column has the same classes, and more than 0 and 1 to show for it."""
        alike = other is not self and self.holds_classes and other.classes == self.classes
        return alike and not self.numeric and plain_pair(sorted(self.classes)) is None

    def among(self, rows: Array | None) -> "Profile":
        """The profile of the rows that are marked; None marks all."""
        return self if rows is None else Profile(self.name, [*itertools.compress(self.cells, rows)])

    @property
    def flags(self) -> bool:
        """Whether it holds only 0 and 1, or only true and false."""
        return bool(self.classes) and (
            self.classes <= {"0", "1"} or self.classes <= {"true", "false"}
        )

    def list_mark(self, names: Collection[str] = ()) -> str | None:
        """How a cell's labels are joined, if it holds lists: "[" for brackets, or a separator."""
        if self.distinct and all(
            cell[0] + cell[-1] in ("[]", "()", "{}") or cell == "set()" for cell in self.distinct
        ):
            return "["
        for mark in () if self.numeric else _LIST_MARKS:
            lists = [split_list(cell, mark) for cell in self.distinct]
            alone = {parts[0] for parts in lists if len(parts) == 1}
            together = {part for parts in lists if len(parts) > 1 for part in parts}
            # "Smith, J" is one class. A list's members also stand alone, or have score columns.
            known = {part for part in together if part in alone or loose(part) in names}
            if together and len(known) > (0.9 if mark == " " else 0.5) * len(together):
                return mark
        return None


def without_weka_index(cells: Sequence[str]) -> Sequence[str]:
    """Weka writes a class as "2:yes". The names alone, if every cell is so and the two agree."""
    matches = [_WEKA.fullmatch(cell) for cell in cells]
    pairs = {(int(match[1]), match[2]) for match in matches if match}
    numbers, names = {number for number, _ in pairs}, {name for _, name in pairs}
    if (
        all(matches)
        and len(numbers) == len(names) == len(pairs)
        and not any(map(is_number, names - {"0", "1", "-1"}))
    ):
        return [match[2] for match in matches if match]
    return cells


def loose_classes(cells: Iterable[str]) -> set[str]:
    """Cells as class names, in the form in which names are compared."""
    return {
        loose(whole_text(cell)) for cell in without_weka_index([cell for cell in cells if cell])
    }


def split_list(cell: str, mark: str) -> list[str]:
    """The labels in a cell."""
    if mark == "[":
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # NumPy prints ['a' 'b'], which Python would read as the one string 'ab'.
                items = ast.literal_eval(re.sub(r"(?<=['\"])\s+(?=['\"])", ",", cell))
            return (
                [str(item) for item in items]
                if isinstance(items, list | tuple | set)
                else [str(items)]
            )
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = cell.removeprefix("set").strip("[](){}")
            mark = next((mark for mark in _LIST_MARKS if mark in cell), ",")
    return [part.strip() for part in cell.split(mark) if part.strip()]
