"""What a metric is. Each family is a subclass, and the pipeline asks nothing but these methods."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from rocsolid.inference import bounds
from rocsolid.inference.bootstrap import Resampling
from rocsolid.inference.bounds import Estimates, Limits
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Need, Pair, Statistics
from rocsolid.results.errors import InputError, check_count, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import reworded, tr
from rocsolid.results.types import Array

Reads = Literal[
    "counts",
    "grades",
    "label sets",
    "scores",
    "class scores",
    "probabilities",
    "periods",
    "answers",
    "confidence",
]
Needs = list[Need[Any]]

# Why a metric has no value.
NO_ROWS = tr("there are no rows")
NO_POSITIVES = tr("no row is truly positive")
ONE_CLASS = tr("the rows are all of one class")

_AVERAGES = {"macro": tr("macro"), "micro": tr("micro"), "weighted": tr("weighted")}

EACH = ...  # In place of a label: every class against the rest.
_DEFINED: dict[tuple[str, ...], "Metric"] = {}


class Option(NamedTuple):
    """A number, or a word, that a metric takes."""

    allows: Callable[[Any], bool]
    rule: str
    kind: type[float] | type[str] = float


class Measure(NamedTuple):
    """A metric with its options, and the class or the average that is meant.

    Attributes:
        implied: Whether the label was not named, and is only the positive class.
    """

    metric: "Metric"
    average: str | None = None
    label: Any = None
    options: Mapping[str, Any] = {}
    implied: bool = False

    def __hash__(self) -> int:
        return hash((*self[:3], *self.options.values()) if self.options else self[:3])

    @property
    def name(self) -> str:
        """The name in a report, such as "f1_macro" or "fbeta(beta=2)"."""
        name = f"{self.metric.name}_{self.average}" if self.average else self.metric.name
        if not self.options:
            return name
        spelled = (
            f"{key}={value}" if isinstance(value, str) else f"{key}={value:.15g}"
            for key, value in self.options.items()
        )
        return f"{name}({', '.join(spelled)})"

    @property
    def title(self) -> str:
        """The name in prose."""
        title = tr(self.metric.title, **self.options)
        if not self.average:
            return title
        return tr("{title}, {average}", title=title, average=_AVERAGES[self.average])

    @property
    def in_prose(self) -> str:
        """The name inside a sentence, such as "macro average precision"."""
        title: str = tr(self.metric.title, **self.options)
        if not (title[1].isupper() or title[1].isdigit()):
            title = reworded(title, title[0].lower() + title[1:])
        if not self.average:
            return title
        return tr("{average} {title}", title=title, average=_AVERAGES[self.average])


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """A metric. Its results are arrays with an entry for each slice.

    Attributes:
        undefined: When it has no value, as a clause.
        reads: What of a model it is computed from.
        direction: 1 if higher is better, -1 if lower is, 0 if neither.
        prevalence_free: Whether it stays the same when either class is made more common.
        by_class: Whether each class has a value of its own.
        averaged: Whether it has averages over the classes.
        options: What it must be given. Metrics of one name are told apart by these.
    """

    name: str
    title: str
    undefined: str
    _: KW_ONLY
    reads: Reads
    direction: int = 1
    low: float = 0.0
    high: float = 1.0
    prevalence_free: bool = False
    by_class: bool = True
    averaged: bool = True
    options: Mapping[str, Option] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    no_interval: ClassVar[str | None] = None  # Why it never has one, if it never has.

    def __post_init__(self) -> None:
        _DEFINED[self.name, self.reads, *self.options] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _defined, (self.name, self.reads, *self.options)

    @property
    def limits(self) -> Limits:
        """Its least and its greatest value."""
        return Limits(self.low, self.high)

    @property
    def at_a_threshold(self) -> bool:
        """Whether it changes with the threshold, where one makes the predictions."""
        return self.reads in ("counts", "grades", "label sets", "confidence")

    @property
    def of_predictions(self) -> bool:
        """Whether the true and the predicted classes are all that it needs."""
        return self.reads in ("counts", "grades", "label sets", "answers")

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        """The measure as it is computed for a model, which the other methods are then given.

        An InputError says why the model cannot give it.
        """
        own = schema.models[model]
        of_label_sets = schema.multilabel or (schema.one_hot and schema.prevalence is None)
        if self.reads == "label sets" and not of_label_sets:
            raise InputError(f"{self.name} is for multilabel rows. Use accuracy.")
        if self.reads not in ("counts", "label sets") and not own.scored:
            raise InputError(f"{self.name} needs scores, and {quoted(model)} has none.")
        if self.reads == "probabilities" and not own.probabilities:
            raise InputError(
                f"{self.name} needs probabilities, and the scores of {quoted(model)} are not."
            )
        if self.reads == "class scores" and schema.positive is not None:
            raise InputError(f"{measure.name} needs {self.reads}, not a Sweep.")
        if self.reads == "class scores" and schema.multilabel:
            raise InputError(
                f"{self.name} needs one true class per row, but these rows are multilabel."
            )
        return measure

    def slices_with_values(self, schema: Schema, by: str | None) -> Sequence[int]:
        """The places of the slices that it is about. An InputError says why there are none."""
        return range(schema.groups(by))

    @abstractmethod
    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        """The statistics of a model that its value needs."""

    @abstractmethod
    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        """Its value; NaN where it is undefined."""

    def surely_undefined(self, measure: Measure, statistics: Statistics) -> Array:
        """Where the classes' sizes alone show that it has no value."""
        return np.zeros(len(statistics.design.rows), bool)

    def exact_range(self, measure: Measure, statistics: Statistics, model: str) -> Array | None:
        """Where scores were binned: the least and the greatest exact value, on a first axis."""
        return None

    # A metric with an interval in closed form has the following. Any other is resampled.

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        """The names of its intervals in closed form, the default first."""
        return ()

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        """What its interval needs beyond the `value_needs`."""
        return []

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        """Its interval by one of its `methods`, or by the default."""
        raise NotImplementedError

    @classmethod
    def intervals(
        cls,
        asked: Sequence[Measure],
        statistics: Statistics,
        model: str,
        level: float,
        method: str | None,
    ) -> list[Estimates]:
        """The intervals of several measures of this family."""
        return [one.metric.interval(one, statistics, model, level, method) for one in asked]

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        """The statistics of a pair that its test needs, beyond all that the intervals need."""
        raise NotImplementedError

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        """The difference within each pair of models."""
        raise NotImplementedError

    def slice_test(
        self, measure: Measure, statistics: Statistics, model: str, pairs: Array, level: float
    ) -> Differences | None:
        """A test of its own for pairs of slices. Where that is NaN, their intervals decide."""
        return None

    def influence_needs(self, measure: Measure, schema: Schema) -> Needs:
        """What its `influence` needs."""
        return self.value_needs(measure, schema)

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        """The derivative by each row's weight, for a metric that asks for a Variance."""
        raise NotImplementedError

    def paired_influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        """The `influence` as it enters a difference."""
        return self.influence(measure, rows, statistics)

    def counted(self, measure: Measure, rows: ModelRows) -> Array | None:
        """Whether each row counts for it; None if all do. The others have no influence."""
        if rows.output.counted is None or self.reads == "answers":
            return None
        place = None if measure.label is None else rows.schema.labels.index(measure.label)
        return rows.counted_for(place)

    @property
    def has_influence(self) -> bool:
        """Whether it has an `influence`."""
        return type(self).influence is not Metric.influence

    @property
    def influence_scale(self) -> float:
        """What its `influence` is multiplied by, to be in the metric's own units."""
        return 1.0

    # The bootstrap.

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        """Its value as a function of the weights of rows that are all in one slice."""
        raise NotImplementedError

    def of_rows(self, measure: Measure, rows: ModelRows) -> float:
        """Its value on rows in memory, as they are weighted."""
        return float(self.replicator(measure, rows)(rows.weights.filled(len(rows.truth))))

    def can_resample(self, measure: Measure, units: Sequence[float]) -> bool:
        """Whether a bootstrap says anything, given the effective units in each class it needs."""
        return min(units) >= 1.5

    def debiased_low(
        self, low: float, value: float, bias: float, units: Sequence[float], level: float
    ) -> float:
        """The lower end of a bootstrap interval, for a metric whose replicates run high."""
        return low

    def resampled(
        self, measure: Measure, value: float, way: Resampling, level: float, count: int, rng: Any
    ) -> Estimate:
        """A value with its bootstrap interval. Replicates in which it is undefined are left out."""
        check_count("n_resamples", count, math.ceil(2 / (1 - level) - 1.000001))
        if math.isnan(value):
            return Estimate(value, reason=self.undefined)
        if not self.can_resample(measure, way.units):
            return Estimate(value, reason=bounds.TOO_FEW)
        values = way.replicates(count, rng)
        low, high = way.ends(value, values, level).clip(self.low, self.high).tolist()
        if low < high:
            with np.errstate(invalid="ignore"):
                bias = float(np.nanmean(values)) - value
            low = self.debiased_low(low, value, bias, way.units, level)
            return Estimate(value, low, high, level, "bootstrap")
        if math.isnan(low) or not math.isfinite(self.high - self.low):
            return Estimate(value, reason=bounds.TOO_FEW)
        # Every resample of a perfect score is perfect, which says nothing of the rows not drawn.
        unseen = float(bounds.unseen_share(min(way.units), level))
        low, high = (value + (end - value) * unseen for end in self.limits)
        return Estimate(value, low, high, level, bounds.UNSEEN)


def _defined(*key: str) -> Metric:
    """The metric of a name, what it reads, and its options, which older pickles leave out."""
    return _DEFINED.get(key) or next(one for own, one in _DEFINED.items() if own[:2] == key)


def models_in(pairs: Sequence[Pair]) -> tuple[list[str], Array]:
    """The models of some pairs, and each pair as two places among them."""
    place: dict[str, int] = {}
    places = [place.setdefault(model, len(place)) for pair in pairs for model in pair]
    return list(place), np.array(places).reshape(-1, 2)
