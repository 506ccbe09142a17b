"""A column's cells as the bins of a Feature, so that a test on a bin's edge selects its rows."""

import bisect
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rocsolid._core import _histograms
from rocsolid.inputs.features import BINS, MISSING, UNREADABLE, WORD, Feature
from rocsolid.results.types import Array
from rocsolid.tables.cells.dates import DateError
from rocsolid.tables.cells.style import Style
from rocsolid.tables.cells.where import ColumnTest, Compared, Where, at_precision

_REMEMBERED = 100_000


class Binner:
    """Each cell is judged by the ColumnTest that `where` would make of it."""

    def __init__(self, feature: Feature, style: Style) -> None:
        comparison, self._feature, self._style = ">=" if feature.ordered else "=", feature, style
        self._tests = [
            ColumnTest(Where(feature.column, comparison, v), style) for v in feature.values
        ]
        plain = (at for at, one in enumerate(self._tests) if one.number is None)
        self._by_name = {style.name(feature.values[at]): at for at in plain}
        self._numeric = [at for at, one in enumerate(self._tests) if one.number is not None]
        self._numbers: dict[np.dtype[Any], Array] = {}  # The values, at each type's precision.
        self._known: dict[bytes, int] = {}

    def batch(self, column: Any) -> Compared:
        """The bins of plain numbers, in place of whether they pass. This may run in any thread."""
        values, *rest = self._tests[0].numbers(column)
        bins = np.zeros(len(column), np.uint8) if values is None else self._of_numbers(values)
        return Compared(bins, *rest)  # type: ignore[arg-type]

    def _of_numbers(self, values: Array) -> Array:
        if values.dtype not in self._numbers:
            given = (np.nan if one.number is None else one.number for one in self._tests)
            own = [at_precision(number, values.dtype) for number in given]
            self._numbers[values.dtype] = np.array(own)
        numbers = self._numbers[values.dtype]
        if self._feature.ordered:
            return _reached(numbers, values)
        order = numbers.argsort(kind="stable").astype(np.uint8)
        place = order.take(np.maximum(_reached(numbers[order], values), 1) - 1)
        return np.where(numbers[place] == values, place, np.uint8(len(order)))

    def bins(self, batch: Compared, texts_of: Callable[[Sequence[bytes]], list[str]]) -> Array:
        """The bins of a whole `batch`."""
        bins, rows, cells, codes = batch
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        if new := [cell for cell in cells if cell not in self._known]:
            self._known.update(zip(new, map(self._bin, texts_of(new)), strict=True))
        if cells:
            bins[rows] = np.array([self._known[cell] for cell in cells], np.uint8).take(codes)
        return bins

    def _bin(self, text: str) -> int:
        tests = self._tests
        if self._style.lacks(text):
            return MISSING
        if text in self._feature.words:
            return WORD
        with contextlib.suppress(DateError):
            if not self._feature.ordered:
                equal = (at for at in self._numeric if tests[at].holds(text))
                found = self._by_name.get(self._style.name(text))
                return next(equal, len(tests)) if found is None else found
            if tests[0].holds(text) is not None:
                return bisect.bisect(tests, False, key=lambda one: not one.holds(text))
        return UNREADABLE


def _reached(edges: Array, values: Array) -> Array:
    """How many of some rising edges each value reaches."""
    found = np.empty(len(values), np.uint8)
    padded = np.full(BINS, np.nan)
    padded[: len(edges)] = edges
    _histograms.count_edges(np.ascontiguousarray(values, np.float64), padded, found)
    return found
