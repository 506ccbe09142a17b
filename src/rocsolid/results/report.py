"""What a report holds. The layers above fill these in, and the renderers read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, TypeVar

from rocsolid.results.baseline import Baseline
from rocsolid.results.comparisons import Comparison, Crossing
from rocsolid.results.errors import quoted
from rocsolid.results.estimate import Estimate, with_interval
from rocsolid.results.language import Language
from rocsolid.results.rule import Rule, ThresholdSource
from rocsolid.results.slices import Gap, Trend
from rocsolid.results.types import Array, Label, Task, WeightKind
from rocsolid.results.weak_slices import SliceSearch, WeakSlice

Value = TypeVar("Value")
_METRICS_SHOWN = 3


class Frozen(dict[str, Value]):
    """A dict that cannot be changed. Unlike a mapping proxy, it pickles."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A result cannot be changed. Copy it with dict() first.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Frozen, (dict(self),)


@dataclass(frozen=True, slots=True)
class Confused:
    """A true class that is taken for another.

    Attributes
    ----------
    true, predicted : label
        The two classes.
    count : float
        The weight of such rows.
    share : float
        Their share of the true class.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.evaluate(list("aabc"), y_pred=list("abbc")).models["model"].most_confused
    (Confused(true='a', predicted='b', count=1..., share=0.5),)
    """

    true: Label
    predicted: Label
    count: float
    share: float


@dataclass(frozen=True, slots=True)
class Mistake:
    """A row that a model got wrong.

    Attributes
    ----------
    position : int
        Its place among the rows, from 0.
    id : label, float or None
        Its id, if the rows have any.
    true, predicted : label
        Its two classes. For a multilabel row, one label and "not" that label.
    score : float
        The row's one score, or its score for the predicted class or the mistaken label.
    margin : float
        How far the score is beyond the threshold, or beyond the true class's score. Both are NaN
        for a model with no scores.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.evaluate([0, 1, 1], [0.1, 0.25, 0.9]).models["model"].mistakes
    (Mistake(position=1, id=None, true=1, predicted=0, score=0.25, margin=0.25),)
    """

    position: int
    id: Label | float | None
    true: Label
    predicted: Label
    score: float
    margin: float


@dataclass(frozen=True, slots=True)
class ClassResult:
    """One class against the rest.

    Attributes
    ----------
    label : label
        The class.
    support, predicted : float
        The weight of the rows that truly are of it, and of those predicted to be.
    metrics : mapping of str to Estimate
        Its precision, recall and so on, by name.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.evaluate(list("aabc"), y_pred=list("abbc")).models["model"].classes[0].metrics["recall"]
    0.500 (95% CI ...)
    """

    label: Label
    support: float
    predicted: float
    metrics: Mapping[str, Estimate]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ModelResult:
    """One model on one set of rows.

    Attributes
    ----------
    name : str
        The model.
    confusion : ndarray of shape (n_classes, n_classes), or None
        Rows are the truth. For multilabel rows the shape is (n_labels, 2, 2). None where there are
        too many classes.
    metrics : mapping of str to Estimate
        Each metric by name. A slice in time also has "psi".
    classes : tuple of ClassResult
        In the order of the report's labels. Empty beyond 100,000 over all slices.
    most_confused : tuple of Confused
        Of more than two classes, the heaviest cells off the diagonal. Empty for a slice.
    mistakes : tuple of Mistake
        The most confident ones. Empty for a slice.

    Examples
    --------
    >>> import rocsolid as rs
    >>> model = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9]).models["model"]
    >>> model.threshold, model.confusion.tolist(), model.mistakes[0].position
    (0.5, [[2, 0], [1, 1]], 1)
    """

    name: str = field(metadata={"json": ()})
    rule: Rule = field(
        metadata={
            "json": ("threshold", "thresholds", "threshold_source", "strict", "lower_is_positive")
        }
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
    def thresholds(self) -> tuple[float, ...] | None:
        """The threshold of each label, in the order of the report's, if each was given its own."""
        return self.rule.thresholds

    @property
    def threshold_source(self) -> ThresholdSource:
        """Where the predictions came from.

        "given" is the user's threshold, "predictions" their predicted labels, "default" 0.5,
        "tuned" a threshold chosen on this data, and "top class" the class with the highest score.
        """
        return self.rule.source

    @property
    def strict(self) -> bool:
        """Whether a score equal to the threshold is negative."""
        return self.rule.strict

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for the positive class."""
        return self.rule.lower_is_positive

    def __repr__(self) -> str:
        first = [*self.metrics.items()][:_METRICS_SHOWN]
        parts = [f"{name} {with_interval(estimate)}" for name, estimate in first]
        parts += [f"{more} more metrics"] if (more := len(self.metrics) - len(first)) else []
        cut = "" if self.threshold is None else f" at threshold {self.threshold:.4g}"
        return f"<ModelResult {quoted(self.name)}{cut}: {', '.join(parts)}>"


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that deserves attention.

    Attributes
    ----------
    code : str
        Its kind, such as "auc-reversed". Codes are stable, and messages are not.
    message : str
        What was seen, and what to do about it.
    model : str or None
        The model, unless it is about the rows or about several.
    numbers : mapping
        The values behind the message, by name.
    warning : bool
        Whether the input may have been read otherwise than it was meant. Warnings come first.

    Examples
    --------
    >>> import rocsolid as rs
    >>> finding = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9]).findings[0]
    >>> finding.code, finding.numbers["labels"]
    ('too-few-rows', [0, 1])
    """

    code: str
    message: str
    model: str | None = None
    numbers: Mapping[str, Any] = field(default_factory=Frozen)
    warning: bool = False


def warning(code: str, message: str, **numbers: Any) -> Finding:
    """A doubt about how the input was read. Its message names the cause, and what settles it."""
    return Finding(code, message, None, Frozen(numbers), True)


@dataclass(frozen=True, slots=True, eq=False)
class SliceResult:
    """The rows that have one value in a slicing column.

    Attributes
    ----------
    by : str
        The column.
    value : label or float
        The value.
    rows : int
        How many rows have it.
    prevalence : float or None
        The positive class's share of them, for a report that has one.
    models : mapping of str to ModelResult
        Each model on these rows, at its threshold for all the rows.

    Examples
    --------
    >>> import rocsolid as rs
    >>> report = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], by={"site": list("aabb")})
    >>> {part.value: part.models["model"].metrics["recall"].value for part in report.slices}
    {'a': 0.0, 'b': 1.0}
    """

    by: str
    value: Label | float
    rows: int
    prevalence: float | None
    models: Mapping[str, ModelResult]


@dataclass(frozen=True, slots=True)
class SliceSummary:
    """How one model's metric varies over the slices of a column.

    Attributes
    ----------
    by, model, metric : str
        The column, the model and the metric.
    mean, sd : float
        The mean and the sample standard deviation, each slice counting once.
    slices : int
        The number of slices where the metric is finite. The others are left out.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.9, 0.4], by=list("aabb")).slice_summaries[0]
    SliceSummary(by='slice', model='model', metric='roc_auc', mean=0.5, sd=0.707..., slices=2)
    """

    by: str
    model: str
    metric: str
    mean: float
    sd: float
    slices: int


@dataclass(frozen=True, slots=True)
class Gate:
    """A condition applied to one number.

    Attributes
    ----------
    require : str
        The condition, as it was written.
    model : str
        The model.
    value : float
        The number that was tested.
    passed : bool
        Whether the condition holds. An undefined value fails.
    margin : float
        The room to spare; below 0, the shortfall.
    by, slice, label
        The slicing column, its value and the class that the number is for, or None.
    reason : str or None
        Why the value is undefined, if it is.
    p_value : float or None
        For a gate on a difference, that of its test: two-sided, against no difference, and not
        adjusted.

    Examples
    --------
    >>> import rocsolid as rs
    >>> (gate,) = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], require="recall>=0.75").gates
    >>> gate.passed, gate.margin
    (False, -0.25)
    """

    require: str
    model: str
    value: float
    passed: bool
    margin: float
    by: str | None = None
    slice: Label | float | None = None
    label: Label | None = None
    reason: str | None = None
    p_value: float | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """Where the rows of a table came from.

    Attributes
    ----------
    files : tuple of str
        The files that were read; empty for a data frame.
    columns : mapping of str to tuple of str
        The columns used, by role, such as "truth" or "score".
    skipped : tuple of str
        The columns that were not used.
    notes : tuple of str
        What was inferred or done in reading.
    dropped : int
        The number of rows left out for lacking a value.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rs.evaluate_table({"label": [0, 1], "score": [0.2, 0.7]}).source.columns["truth"]
    ('label',)
    """

    files: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=Frozen)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    dropped: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class ReportData:
    """Everything that a report says. Its fields, in order, are the keys of the JSON.

    Attributes
    ----------
    task : {"binary", "multiclass", "multilabel"}
        The kind of problem.
    rows : int
        The rows that count; a row with a frequency weight counts that many times.
    level : float
        The confidence level of every interval and test.
    labels : tuple of label
        The classes, in the order of the confusion matrices.
    positive : label or None
        The positive class, for a report that has one.
    prevalence, restated_prevalence : float or None
        That class's share, and the share that the metrics are adjusted for, if one was given.
    weights : {"sampling", "frequency"} or None
        The kind of weights, if the rows had any.
    clusters : int or None
        The number of clusters, if the rows came in any.
    verdict, headline : str
        The report in a sentence, and the metric that it rests on.
    models : mapping of str to ModelResult
        Each model on all the rows.
    comparisons, crossings, slices, slice_summaries, gaps, trends, findings, gates : tuple
        Of Comparison, Crossing, SliceResult, SliceSummary, Gap, Trend, Finding and Gate.
    source : Source or None
        How the table was read, for a report made from one.
    weak_slices : tuple of WeakSlice
        What a search found, the most added errors first.
    slice_search : SliceSearch or None
        How it was made, if there was one.
    baseline : Baseline or None
        The changes since a stored report, if one was given.
    chosen : tuple of str
        The metrics that its text and its other forms are limited to, if any were named.
    lang : {"en", "zh"}
        The language of its verdict, findings, text, page and figures.
    """

    task: Task
    rows: int
    level: float
    labels: tuple[Label, ...]
    positive: Label | None
    prevalence: float | None
    restated_prevalence: float | None
    weights: WeightKind | None
    clusters: int | None
    verdict: str
    headline: str = field(metadata={"json": ("headline", "passed")})
    models: Mapping[str, ModelResult]
    comparisons: tuple[Comparison, ...]
    crossings: tuple[Crossing, ...]
    slices: tuple[SliceResult, ...]
    slice_summaries: tuple[SliceSummary, ...]
    gaps: tuple[Gap, ...] = field(default=(), kw_only=True)
    trends: tuple[Trend, ...] = field(default=(), kw_only=True)
    findings: tuple[Finding, ...]
    gates: tuple[Gate, ...]
    source: Source | None
    baseline: Baseline | None = field(default=None, kw_only=True)
    weak_slices: tuple[WeakSlice, ...] = field(default=(), kw_only=True)
    slice_search: SliceSearch | None = field(default=None, kw_only=True)
    chosen: tuple[str, ...] = field(default=(), kw_only=True, metadata={"json": ()})
    lang: Language = field(default="en", kw_only=True, metadata={"json": ()})

    @property
    def passed(self) -> bool:
        """Whether every gate is met. With no gates, True."""
        return all(gate.passed for gate in self.gates)


def as_chosen(report: ReportData) -> ReportData:
    """The report with only its `chosen` metrics, if it has any. Its findings needed the others."""
    if not (chosen := report.chosen):
        return report

    def only(metrics: Mapping[str, Estimate]) -> Frozen[Estimate]:
        return Frozen((name, metrics[name]) for name in chosen if name in metrics)

    def narrowed(model: ModelResult) -> ModelResult:
        classes = tuple(replace(row, metrics=only(row.metrics)) for row in model.classes)
        return replace(model, metrics=only(model.metrics), classes=classes)

    def each(models: Mapping[str, ModelResult]) -> Frozen[ModelResult]:
        return Frozen((name, narrowed(model)) for name, model in models.items())

    return replace(
        report,
        models=each(report.models),
        slices=tuple(replace(part, models=each(part.models)) for part in report.slices),
        slice_summaries=tuple(one for one in report.slice_summaries if one.metric in chosen),
    )


def shown_gaps(report: ReportData) -> list[Gap]:
    """Periods have their trends shown instead, unless a finding is about a gap between them."""
    in_time = {trend.by for trend in report.trends}
    in_time -= {one.numbers["by"] for one in report.findings if one.code == "unequal-errors"}
    return [gap for gap in report.gaps if gap.by not in in_time]
