"""Sufficient statistics: all that estimates are made from, wherever the rows were."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    TypeAlias,
    TypeVar,
    cast,
)

from rocsolid._core.areas import AreaSums
from rocsolid.inference.design import Design
from rocsolid.inputs.schema import Schema
from rocsolid.results.types import Array

if TYPE_CHECKING:
    from rocsolid.measures.metric import Measure
    from rocsolid.measures.rows import ModelRows

Sums = TypeVar("Sums")
Pair: TypeAlias = tuple[str, str]
Subject: TypeAlias = str | Pair  # A model, or two of them.
# How scores make binary problems: each class against the rest, which a single score is too; the
# same with every other class weighted alike; or all the (row, class) pairs pooled.
# "priced" is one-vs-rest with each row weighed by what its error costs.
Scheme: TypeAlias = Literal["one-vs-rest", "one-vs-one", "micro", "priced"]


@dataclass(frozen=True)
class Need(Generic[Sums]):
    """One statistic of a model or a pair. Its class says in which stage it is gathered."""

    def requires(self, schema: Schema) -> Iterable["Need[Any]"]:
        """What must be gathered first, of the model or of both."""
        return ()


class Additive(Need[Sums], ABC):
    """A statistic that adds up over blocks of rows in any order."""

    def given(self, statistics: "Statistics", subject: Subject) -> "Additive[Sums]":
        """What is to go over the rows, now that the scores have been scanned."""
        return self

    def merged(self, parts: Sequence[Any]) -> Any:
        """Parts as one."""
        return sum(parts[1:], parts[0])

    def finished(self, total: Any, schema: Schema, groups: int) -> Sums:
        """The statistic, from all the parts merged."""
        return cast(Sums, total)


class RowSum(Additive[Sums]):
    """One of a model's rows."""

    @abstractmethod
    def of(self, rows: "ModelRows") -> Any:
        """One block's part."""


class PairSum(Additive[Sums]):
    """One of two models' rows side by side."""

    @abstractmethod
    def of(self, first: "ModelRows", second: "ModelRows") -> Any:
        """One block's part."""


@dataclass(frozen=True)
class ThresholdSum(Need[list[Sums]], ABC):
    """For each group of a scheme, something that is put together from each range's thresholds.

    Attributes:
        shown: Whether its scores are for the user, who gets probabilities in place of log odds.
    """

    scheme: Scheme
    shown: ClassVar[bool] = False

    def only_group(self, statistics: "Statistics") -> int | None:
        """The one group that it is for, unless it is for each."""
        return None

    def reads(self, is_first: bool, is_last: bool) -> bool:
        """Whether it needs a range, given whether that begins and whether it ends its group."""
        return True

    @abstractmethod
    def of(self, some: Any, groups: int) -> Any:
        """One range's part, given its Thresholds."""

    @abstractmethod
    def finished(self, parts: Sequence[Any], groups: int) -> Sums:
        """One group's result, from its ranges' parts in order."""


@dataclass(frozen=True)
class Areas(Need[AreaSums]):
    """Both areas and their variance sums. The groups run through each slice's classes."""

    scheme: Scheme


@dataclass(frozen=True)
class AreaBounds(Need[Array]):
    """Where scores were binned, the least and the greatest exact areas: (2, classes, area)."""

    scheme: Scheme


@dataclass(frozen=True)
class RowInfluences(Need[None]):
    """Each row's influence on the areas. Later stages find it on the rows; it is never kept."""

    scheme: Scheme

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return [Areas(self.scheme)]


@dataclass(frozen=True)
class CurveValue(Need[Array]):
    """A metric of the ROC curve's shape, for each slice and class."""

    measure: "Measure"
    scheme: Scheme = "one-vs-rest"


class Variances(NamedTuple):
    """Each group's variance, and what it would be if its rows were independent."""

    actual: Array
    by_row: Array


@dataclass(frozen=True)
class Variance(Need[Variances]):
    """The sum of the squared influences on a metric; for a pair, on the difference."""

    measure: "Measure"

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return self.measure.metric.influence_needs(self.measure, schema)


@dataclass(frozen=True)
class KeptInfluence(Need[Any]):
    """Each row's `paired_influence` on a metric. It stays in the partitions of the rows."""

    measure: "Measure"

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return Variance(self.measure).requires(schema)


@dataclass(frozen=True)
class SliceCorrelation(Need[Array]):
    """The correlation over clusters of the influences in each two slices: (groups, groups)."""

    measure: "Measure"

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return Variance(self.measure).requires(schema)


@dataclass(frozen=True)
class CellCovariance(Need[Array]):
    """The covariance of tp, fp, fn and tn over clusters: shape (groups, classes + 1, 4, 4).

    The last class stands for being right, as a tp, or wrong, as a fn.
    """


@dataclass
class Statistics:
    """What has been gathered for one slicing: `statistics[need, model]`.

    Attributes:
        answered: For each model that may abstain, the design of the rows that it answers.
    """

    schema: Schema
    design: Design
    sums: dict[Need[Any], dict[Subject, Any]] = field(default_factory=dict)
    by: str | None = None
    answered: dict[str, Design] = field(default_factory=dict)

    def design_of(self, model: str) -> Design:
        """How the rows that count for a model were sampled."""
        return self.answered.get(model, self.design)

    def of(self, model: str, measure: "Measure") -> "Statistics":
        """The same, with the design of the rows that a model's metric rests on."""
        if model not in self.answered or measure.metric.reads == "answers":
            return self
        return replace(self, design=self.answered[model])

    def __getitem__(self, key: tuple[Need[Sums], Subject]) -> Sums:
        return cast(Sums, self.sums[key[0]][key[1]])

    def __setitem__(self, key: tuple[Need[Sums], Subject], sums: Sums) -> None:
        self.sums.setdefault(key[0], {})[key[1]] = sums

    def __contains__(self, key: tuple[Need[Any], Subject]) -> bool:
        return key[1] in self.sums.get(key[0], ())

    def variances(self, measure: "Measure", pairs: Sequence[Pair]) -> list[Array]:
        """The variance of each pair's difference in a metric."""
        found = self.sums[Variance(measure)]
        return [found[pair].actual for pair in pairs]
