"""The columns that look like a model's output, as evidence of which column is the truth."""

from collections import Counter
from functools import cached_property

from rocsolid.results.types import Array
from rocsolid.tables.roles import relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import patterns
from rocsolid.tables.roles.profile import Profile
from rocsolid.tables.vocabulary import loose, parse_name

_MOST = 40  # Of each kind, to compare a column with.


class Outputs:
    """The likely scores and predictions of a table, and any that the user `named`."""

    def __init__(self, columns: Columns, named: list[str]) -> None:
        self._columns = columns
        worded = columns.having("pred", "score", "confidence")
        self.names = list(dict.fromkeys(named + worded))
        self._named = set(named)

    @cached_property
    def words(self) -> set[str]:
        """The words of their names that say nothing of a role."""
        return {word for name in self.names for word in parse_name(name).extra}

    @cached_property
    def _predictions(self) -> list[Profile]:
        names = [n for n in self.names if parse_name(n).has("pred") or n in self._named]
        return [own for own in map(self._columns.__getitem__, names[:_MOST]) if own.holds_classes]

    @cached_property
    def predicted(self) -> set[str]:
        """The classes that are predicted."""
        return {label for column in self._predictions for label in column.classes}

    @cached_property
    def scored(self) -> set[str]:
        """What could be classes in the names of the scores."""
        names = [name for name in self.names[:500] if self._columns[name].fractional]
        return {loose(part) for one in patterns(names).values() for part in one.classes}

    @cached_property
    def _scores(self) -> list[Array]:
        columns = self._columns
        names = self.names or [name for name in columns.plain()[:_MOST] if columns[name].scores]
        single = [columns[name].numbers for name in names[:_MOST] if columns[name].numeric]
        return single + [scores[:, -1] for scores in self._class_scores]

    @cached_property
    def _class_scores(self) -> list[Array]:
        columns = self._columns
        numeric = [name for name in (self.names or columns.free)[:500] if columns[name].numeric]
        families = list(patterns(numeric).values())[:_MOST]
        found = [relations.side_by_side(map(columns.__getitem__, f.columns)) for f in families]
        vectors = [columns[name].vectors for name in self.names[:_MOST] if columns[name].width]
        return [scores for scores in found if relations.add_up_to_one(scores)] + vectors

    def decide(self, column: Profile) -> bool:
        """Whether a column is just a score cut at a threshold, or the class of the top score."""
        if not column.holds_classes or len(column.cells) < relations.ENOUGH_ROWS:
            return False
        return any(relations.is_cut(column.codes, scores) for scores in self._scores) or any(
            relations.one_to_one(column.codes, own.argmax(axis=1)) for own in self._class_scores
        )

    def bear_on(self, column: Profile) -> bool:
        """Whether any of them tells a column's classes apart, beyond chance."""
        tops = [own.argmax(axis=1) for own in self._class_scores]
        return any(relations.bears_on(column.codes, scores) for scores in self._scores) or any(
            relations.are_associated(column.codes, codes)
            for codes in (*tops, *(other.codes for other in self._predictions))
        )

    def ignore(self, column: Profile) -> bool:
        """Whether there are outputs and rows enough to show that none bears on a column."""
        rows = len(column.cells)
        rarer = rows - max(Counter(column.cells).values(), default=0)  # A few show nothing.
        enough = rows >= 2 * relations.ENOUGH_ROWS and rarer >= min(rows / 4, 100)
        return (
            enough
            and column.holds_classes
            and bool(self._scores or self._predictions)
            and not self.bear_on(column)
        )
