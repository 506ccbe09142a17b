"""The whole choice of columns for an evaluation, and how each is to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rocsolid.inputs.conventions import PLAIN, Conventions
from rocsolid.inputs.features import Features
from rocsolid.results.report import Finding
from rocsolid.results.types import Array
from rocsolid.tables.cells.bins import Bins
from rocsolid.tables.cells.where import Where
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.families import Field
from rocsolid.tables.rows import ColumnSpec

Edges: TypeAlias = Mapping[Bins, tuple[float, ...]]


@dataclass(frozen=True)
class Named:
    """The columns and classes that the user named."""

    truth: str | None = None
    score: Sequence[str] = ()
    pred: Sequence[str] = ()
    weight: str | None = None
    by: Sequence[str] = ()
    cluster: str | None = None
    id: str | None = None
    where: Sequence[Where] = ()
    labels: Sequence[Any] | None = None
    pos_label: Any = None
    lower_is_positive: bool = False  # For any model.
    conventions: Conventions = PLAIN
    date_order: str | None = None
    costs: Mapping[str, float | str] = field(default_factory=dict)  # If either is a column.
    splits: Sequence[str] = ()  # The columns of a long table's models, runs, folds and data sets.
    features: Sequence[str] | None = None  # To search for weak slices. If empty, all that suit.

    @property
    def sliced(self) -> set[str]:
        """Every name that `by` could mean, before the table's columns are known."""
        parts = {*self.by, *(part.strip() for text in self.by for part in text.split("*"))}
        return {*parts, *(part.rpartition(":")[0] for part in parts), *self.splits} - {""}

    def all(self) -> set[str]:
        """Every name."""
        singles = (self.truth, self.weight, self.cluster, self.id, *(w.column for w in self.where))
        prices = (price for price in self.costs.values() if isinstance(price, str))
        return {*self.score, *self.pred, *self.sliced, *prices, *(name for name in singles if name)}


@dataclass(frozen=True)
class Read:
    """A Field with a spec for each column. `mark` is set if its cells are lists of labels."""

    field: Field
    specs: tuple[ColumnSpec, ...]
    mark: str | None = None


@dataclass
class ReadPlan:
    """What to read.

    Attributes:
        tables: The predictions, then the truth if it is apart; `specs` has a list for each.
        found: "score" or "pred", if that is used only where it proves to be the same model's.
        by: The columns of each slicing, of which there are several where they are crossed.
        keys: The id of each table, to join them on.
        unused_preds: Columns that hold the classes, where no predictions are read.
        prices: For "fp" or "fn", the column that says what that error costs.
        subset: Whether the predictions may be for only some of the truth's ids, as a fold's are.
        left_out: The positions of rows to drop, since another table lacks them.
        copies: How many times its own scores are to be held beside each row.
        edges: Those of quantile bins that were settled on other rows too.
    """

    tables: list[Parts]
    named: Named
    truth: Read
    scores: list[Read]
    preds: list[Read]
    specs: list[list[ColumnSpec]]
    found: str | None = None
    weight: ColumnSpec | None = None
    by: Mapping[str, tuple[ColumnSpec, ...]] = field(default_factory=dict)
    splits: Mapping[str, ColumnSpec] = field(default_factory=dict)
    cluster: ColumnSpec | None = None
    id: ColumnSpec | None = None
    keys: tuple[ColumnSpec, ColumnSpec] | None = None
    where: Sequence[ColumnSpec] = ()
    unused_preds: Sequence[str] = ()
    prices: Mapping[str, ColumnSpec] = field(default_factory=dict)
    warnings: list[Finding] = field(default_factory=list)
    subset: bool = False
    left_out: Array | None = None
    copies: int = 1
    edges: Edges = field(default_factory=dict)
    features: Features | None = None

    def __post_init__(self) -> None:
        self.name = self.tables[0].name

    def __getstate__(self) -> dict[str, Any]:
        # A worker is sent how to read the cells, but not the tables, which may hold rows.
        return self.__dict__ | {"tables": []}

    @property
    def sliced(self) -> list[ColumnSpec]:
        """The columns that slice or split the rows."""
        by = (spec for specs in self.by.values() for spec in specs)
        return [*dict.fromkeys([*by, *self.splits.values()])]

    @property
    def feature_specs(self) -> list[ColumnSpec]:
        """How each of its `features` is read."""
        return [spec for specs in self.specs for spec in specs if spec.feature]

    def table_of(self, spec: ColumnSpec) -> Parts:
        """The table that a column is read from."""
        return next(
            table for table, own in zip(self.tables, self.specs, strict=False) if spec in own
        )

    @property
    def width(self) -> int:
        """How many scores, or how many labels of a multilabel truth, a row has; at least 1."""
        sizes = [
            sum(spec.most if spec.kind == "vector" else 1 for read in reads for spec in read.specs)
            for reads in ([self.truth], self.scores, self.preds)
        ]
        return max(sizes) * self.copies
