"""What the truth's columns show of the classes, before the whole table is read."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from rocsolid.results.types import Array
from rocsolid.tables import limits
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, patterns
from rocsolid.tables.roles.profile import loose_classes, split_list
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import MISSING, loose

# Reads the distinct cells of a whole column, where its sample may not do.
Distinct = Callable[[Parts, ColumnSpec], Collection[str]]
_WHOLE = re.compile(r"-?[0-9]{1,9}")


class TrueClasses:
    """The truth among some `answers`, which are the `columns` of predictions unless it is apart.

    Attributes:
        own: The classes of its sample.
        spellings: Those, and the ones that the user has `given`.
        renamed: Whether the given ones are names for its numbers. They alone are then `classes`.
        numbers: The sample's classes in order, if they are all whole numbers.
        mark: How its cells' labels are joined, if they hold lists.
    """

    def __init__(
        self, answers: Columns, columns: Columns, field: Field, given: set[str], distinct: Distinct
    ) -> None:
        self.field, self._table, self._distinct = field, answers.table, distinct
        self._marks = answers.marks
        column = answers[field.columns[0]]
        self._is_text = not field.classes and not column.indicators
        self.mark = column.list_mark(_name_parts(columns.free)) if self._is_text else None
        self.is_multilabel = bool(self.mark) or not self._is_text
        self.column = column if answers is columns and not self.is_multilabel else None
        if self._is_text:
            own = self._classes_in(column.distinct)
        else:
            own = set(map(loose, field.classes) if field.classes else map(str, range(column.width)))
        filled = own - MISSING
        numbered = not self.is_multilabel and all(map(_WHOLE.fullmatch, filled))
        self.numbers = sorted(map(int, filled)) if numbered else []
        names = [label for label in given if not _WHOLE.fullmatch(label)]
        self.renamed = len(names) >= len(self.numbers) > 0
        self.own, self.spellings = own, own | given
        self.classes = given if self.renamed else self.spellings

    def _classes_in(self, cells: Iterable[str]) -> set[str]:
        mark = self.mark
        return loose_classes([p for c in cells for p in split_list(c, mark)] if mark else cells)

    @cached_property
    def all_classes(self) -> set[str]:
        """The classes of the whole column."""
        if not self._is_text or self.renamed:
            return self.classes
        spec = ColumnSpec(self.field.title, "text", "labels", most=limits.LABEL_SETS)
        codes = {label: code for code, label in self._table.value_labels(spec.column).items()}
        cells = (codes.get(cell, cell) for cell in self._distinct(self._table, spec))
        marks = self._marks
        return self.classes | self._classes_in(c for c in cells if not (marks and marks.holds(c)))

    @property
    def codes(self) -> Array | None:
        """The class of each sampled row, if those are the rows that the scores are sampled in."""
        return None if self.column is None else self.column.codes

    def places_among(self, numbers: Sequence[int]) -> Array | None:
        """Like `codes`, as places among some class numbers; -1 for a row that has none."""
        place = {str(number): at for at, number in enumerate(numbers)}
        labels = None if self.column is None else self.column.labels
        return None if labels is None else np.array([place.get(label, -1) for label in labels])

    def mark_in(self, columns: Columns, predictions: Field) -> str | None:
        """How predicted labels are joined, where the true ones are."""
        return self.mark and (columns[predictions.columns[0]].list_mark(self.classes) or self.mark)


def _name_parts(names: Sequence[str]) -> set[str]:
    """What could be classes in some column names."""
    return {loose(part) for field in patterns(names[:500]).values() for part in field.classes}
