"""What `by` asks for: a column, its bins or its periods, or several of those crossed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rocsolid.inputs.slices import MAX_SLICES
from rocsolid.results.errors import InputError, option
from rocsolid.tables.cells.bins import Bins
from rocsolid.tables.cells.dates import PERIODS
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import loose

MAX_FACTORS = 8


class Factor(NamedTuple):
    """A column as the user named it, and what followed its colon."""

    column: str
    grouping: str | None = None

    def spec(self) -> ColumnSpec:
        """How to read it."""
        if self.grouping is None or self.period:
            return ColumnSpec(
                self.column, "text", "slices", most=MAX_SLICES, period=self.period, droppable=True
            )
        bins = Bins.of(self.column, self.grouping)
        return ColumnSpec(self.column, "binned", "numbers", bins=bins, droppable=True)

    @property
    def period(self) -> str | None:
        """The period that it groups dates by, if it does."""
        word = (self.grouping or "").strip().lower()
        return word if word in PERIODS else None


def factors_of(text: str, columns: Sequence[str]) -> list[Factor]:
    """The factors of a slicing. A column's own name wins over any other reading of it.

    >>> [tuple(factor) for factor in factors_of("a*b*age:4", ["a", "b", "a*b", "age"])]
    [('a*b', None), ('age', '4')]
    """
    if "*" not in text and ":" not in text:
        return [Factor(text)]
    known = {loose(name) for name in columns}
    widest = 1 + max((name.count("*") for name in known), default=0)
    rest, found = text.split("*"), list[Factor]()
    while rest:
        if len(found) == MAX_FACTORS:
            raise InputError(
                f"{option('by', text)} crosses over {MAX_FACTORS} columns. Cross fewer."
            )
        for size in range(min(len(rest), widest), 0, -1):
            name = "*".join(rest[:size]).strip()
            column, colon, grouping = name.rpartition(":")
            grouped = colon and loose(name) not in known and (size == 1 or "*" not in grouping)
            factor = Factor(column.strip(), grouping) if grouped else Factor(name)
            if loose(factor.column) in known:
                break
        if not factor.column:
            raise InputError(
                f"{option('by', text)} lacks a column's name. Write it like sex*region or age:4."
            )
        found.append(factor)
        rest = rest[size:]
    return found


def slicings_of(texts: Sequence[str], columns: Sequence[str]) -> dict[str, list[Factor]]:
    """Each slicing under its name: "age:4" is "age", and "date:month" is "month". One whose short
    name a column or another slicing has keeps its whole text."""

    def short(factor: Factor, text: str) -> str:
        if factor.period:
            return text if factor.period in columns else factor.period
        return factor.column

    asked = {text: factors_of(text, columns) for text in texts}
    titles = {}
    for text, factors in asked.items():
        if len(set(factors)) < len(factors):
            raise InputError(f"{option('by', text)} crosses a column with itself. Name it once.")
        names = [short(one, f"{one.column}:{one.grouping}") for one in factors]
        titles[text] = "*".join(names) if len(set(names)) == len(names) else text
    uses = Counter(titles.values())
    return {title if uses[title] == 1 else text: asked[text] for text, title in titles.items()}
