"""What a report holds. The layers above fill these in, and the renderers read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

from rocsolid.results.estimate import Estimate
from rocsolid.results.types import Array, Label

Value = TypeVar("Value")
Task = Literal["binary", "multiclass", "multilabel"]


class Frozen(dict[str, Value]):
    """A dict that cannot be changed. Unlike a mapping proxy, it pickles."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A result cannot be changed. Copy it with dict() first.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Frozen, (dict(self),)


class Rule(NamedTuple):
    """How a model's predicted classes came about.

    Attributes:
        source: "given" for the user's threshold, "predictions" for their predicted labels,
            "default" for 0.5, "tuned" for one chosen on this data, or "top class".
        objective: The metric that a tuned threshold was chosen for.
    """

    source: Literal["given", "predictions", "default", "tuned", "top class"]
    threshold: float | None = None
    strict: bool = False
    lower_is_positive: bool = False
    objective: str | None = None

    @property
    def comparison(self) -> str:
        """The threshold as a test on the score, such as ">= 0.5"."""
        sign = ("<" if self.lower_is_positive else ">") + ("" if self.strict else "=")
        return f"{sign} {self.threshold!r}"


@dataclass(frozen=True, slots=True)
class Confused:
    """A true class taken for another, how often, and the share of the true class that is."""

    true: Label
    predicted: Label
    count: float
    share: float


@dataclass(frozen=True, slots=True)
class Mistake:
    """A row that a model got wrong.

    Attributes:
        position: Its place among the rows, from 0.
        margin: How far the score is beyond the threshold, or beyond the true class's score.
    """

    position: int
    id: Any
    true: Label
    predicted: Label
    score: float
    margin: float


@dataclass(frozen=True, slots=True)
class ClassResult:
    """One class against the rest: its true and its predicted weight, and its metrics."""

    label: Label
    support: float
    predicted: float
    metrics: Mapping[str, Estimate]


@dataclass(frozen=True, slots=True, eq=False)
class ModelResult:
    """One model on one set of rows. `confusion` is None where there are too many classes."""

    name: str = field(metadata={"json": ()})
    rule: Rule = field(
        metadata={"json": ("threshold", "threshold_source", "strict", "lower_is_positive")}
    )
    confusion: Array | None
    metrics: Mapping[str, Estimate]
    classes: tuple[ClassResult, ...] = ()
    most_confused: tuple[Confused, ...] = ()
    mistakes: tuple[Mistake, ...] = ()

    @property
    def threshold(self) -> float | None:
        """The threshold at which the confusion matrix was counted, if one was used."""
        return self.rule.threshold

    @property
    def threshold_source(self) -> str:
        """Where the predictions came from: see `Rule`."""
        return self.rule.source

    @property
    def strict(self) -> bool:
        """Whether a score equal to the threshold is negative."""
        return self.rule.strict

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for the positive class."""
        return self.rule.lower_is_positive


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that deserves attention: a stable code, a message, and the numbers behind it."""

    code: str
    message: str
    model: str | None = None
    numbers: Mapping[str, Any] = field(default_factory=Frozen)


@dataclass(frozen=True, slots=True)
class Comparison:
    """Model a's metric less model b's, on the same rows.

    Attributes:
        p_adjusted: The p-value after Holm's adjustment across this metric's pairs.
        better: The better model, by the adjusted p-value; None if this data cannot tell.
        reason: Why the difference or its interval is undefined, if it is.
    """

    a: str
    b: str
    metric: str
    difference: float
    low: float
    high: float
    test: str | None
    p_value: float
    p_adjusted: float
    better: str | None
    reason: str | None


@dataclass(frozen=True, slots=True, eq=False)
class SliceResult:
    """The rows that have one value in the column `by`."""

    by: str
    value: Any
    rows: int
    prevalence: float | None
    models: Mapping[str, ModelResult]


@dataclass(frozen=True, slots=True)
class SliceSummary:
    """A metric's mean and standard deviation over the `slices` where it is defined."""

    by: str
    model: str
    metric: str
    mean: float
    sd: float
    slices: int


@dataclass(frozen=True, slots=True)
class Gate:
    """A condition applied to one number. `margin` is the room to spare; below 0, the shortfall."""

    require: str
    model: str
    value: float
    passed: bool
    margin: float
    by: str | None = None
    slice: Any = None
    label: Label | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Lead:
    """A range of FPR in which a model's ROC curve is the higher, and the area between the two."""

    model: str
    fpr_low: float
    fpr_high: float
    area: float


@dataclass(frozen=True, slots=True)
class Crossing:
    """How often two ROC curves cross, and the largest leads, in order of FPR."""

    a: str
    b: str
    count: int
    leads: tuple[Lead, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """Where the rows came from: the files, the columns by role, and what was done in reading."""

    files: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=Frozen)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    dropped: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class ReportData:
    """Everything that a report says. Its fields, in order, are the keys of the JSON.

    Attributes:
        rows: The rows that count; a row with a frequency weight counts that many times.
        prevalence: The positive class's share, for a report that has one.
        restated_prevalence: The share that the metrics are restated for, if one was given.
        weights: "sampling" or "frequency", if the rows were weighted.
        clusters: The number of clusters, if the rows came in any.
        verdict, headline: The report in a sentence, and the metric that it rests on.
    """

    task: Task
    rows: int
    level: float
    labels: tuple[Label, ...]
    positive: Label | None
    prevalence: float | None
    restated_prevalence: float | None
    weights: str | None
    clusters: int | None
    verdict: str
    headline: str = field(metadata={"json": ("headline", "passed")})
    models: Mapping[str, ModelResult]
    comparisons: tuple[Comparison, ...]
    crossings: tuple[Crossing, ...]
    slices: tuple[SliceResult, ...]
    slice_summaries: tuple[SliceSummary, ...]
    findings: tuple[Finding, ...]
    gates: tuple[Gate, ...]
    source: Source | None

    @property
    def passed(self) -> bool:
        """Whether every gate is met. With no gates, True."""
        return all(gate.passed for gate in self.gates)
