"""A column's cells as the bins of a Feature, so that a test on a bin's edge selects its rows."""

import bisect
import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid._core import _histograms
from rocsolid.inputs.features import BINS, MISSING, UNREADABLE, Feature
from rocsolid.results.types import Array
from rocsolid.tables.cells.dates import DateError
from rocsolid.tables.cells.style import Style
from rocsolid.tables.cells.where import Comparison, Where, at_precision

_REMEMBERED = 100_000


class Binner:
    """Each cell is judged by the Comparison that `where` would make of it."""

    def __init__(self, feature: Feature, style: Style) -> None:
        comparison, self._feature, self._style = ">=" if feature.ordered else "=", feature, style
        self._tests = [Comparison(Where(feature.column, comparison, v), style) for v in feature.values]
        self._known: dict[bytes, int] = {}

    def batch(self, column: Any) -> tuple[Array, Array | slice, list[bytes], Array]:
        """The bins of plain numbers; and the other rows, as in a Compared. Any thread may run it."""
        values, rows, cells, codes = self._tests[0].numbers(column)
        if values is None:
            return np.zeros(len(column), np.uint8), rows, cells, codes
        numbers = np.array([at_precision(one.number or 0, values.dtype) for one in self._tests])
        if self._feature.ordered:
            return _reached(numbers, values), rows, cells, codes
        order = numbers.argsort()
        place = order.take(np.maximum(_reached(numbers[order], values), 1) - 1)
        return np.where(numbers[place] == values, place, len(order)).astype(np.uint8), rows, cells, codes

    def of_cells(self, cells: Sequence[bytes], texts: Sequence[str]) -> Array:
        """The bin of each of some distinct cells."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        for cell, text in zip(cells, texts, strict=True):
            if cell not in self._known:
                self._known[cell] = self._bin(text)
        return np.array([self._known[cell] for cell in cells], np.uint8)

    def _bin(self, text: str) -> int:
        tests = self._tests
        if self._style.lacks(text):
            return MISSING
        with contextlib.suppress(DateError):
            if not self._feature.ordered:
                return next((at for at, one in enumerate(tests) if one.holds(text)), len(tests))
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
