"""From whatever a figure is given to the curves that it draws."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Protocol, runtime_checkable

from rocsolid.analysis.bands import band
from rocsolid.analysis.curves import thinned
from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.evaluation.answers import Answers, answers_of
from rocsolid.evaluation.curve_needs import Drawing
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.intervals import evaluation_of_rows, interval
from rocsolid.inputs.classes import Rest
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import EACH
from rocsolid.measures.registry import measure, named
from rocsolid.plot import style
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ModelResult
from rocsolid.results.table import Table
from rocsolid.results.types import Label
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.summary import state_of, wrap
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState
from rocsolid.summaries.thresholds import Thresholds

_DRAWING = Drawing("one-vs-rest")
_BAND_RESAMPLES = 400
# Beyond this, resampling single rows is slow and the band thinner than a line.
_BAND_ROWS = 200_000


@runtime_checkable
class Evaluated(Protocol):
    """What figures need of a Report."""

    @property
    def models(self) -> Mapping[str, ModelResult]: ...
    @property
    def level(self) -> float: ...
    def get(self, metric: str, *, model: str | None = None, label: Any = None) -> Any: ...
    @property
    def _state(self) -> Answers: ...


def evaluation_of(report: Evaluated) -> Evaluation:
    """What a report's curves and matrices come from."""
    if not isinstance(state := answers_of(report), Evaluation):
        raise InputError(
            "This figure needs one set of rows, and the comparison holds means over runs, folds or "
            "data sets. Draw plot.differences or plot.intervals, or evaluate one run by itself."
        )
    return state


def schema_of(report: Evaluated) -> Schema:
    """A report's classes, models and slices."""
    return answers_of(report).schema


@dataclass
class Series:
    """One score's curves.

    Attributes:
        curve: The thresholds that are enough for every figure.
        labels: The negative class, then the positive.
        estimate: Gives an area with its interval, by name.
        rows: Gives what a band is resampled from, if there is such.
        threshold, matrix: The chosen threshold and its confusion matrix, where there are such.
        number, is_class: Its place among the models, or the classes, which gives it its colour.
    """

    name: str
    curve: Thresholds
    labels: tuple[Label, Label]
    estimate: Callable[[str], Estimate]
    rows: Callable[[], SweepState | None]
    level: float = 0.95
    threshold: float | None = None
    matrix: Confusion | MultilabelConfusion | None = None
    number: int = 0
    is_class: bool = False

    def stroke(self, place: int) -> dict[str, Any]:
        """Its look, at some place in a legend."""
        return (
            style.class_stroke(self.number, place) if self.is_class else style.stroke(self.number)
        )

    @cached_property
    def thin(self) -> Thresholds:
        """The thresholds that are enough to draw a line."""
        return thinned(self.curve)

    def band_rows(self) -> Sweep | None:
        """What a band is made from, unless there is none to be had."""
        rows = self.rows() if all(self.curve.total) else None
        if rows is None or rows.no_interval or (rows.needs_rows and rows.sorted.size > _BAND_ROWS):
            return None
        return wrap(Sweep, rows)

    def band(self, curve: Any) -> Table | None:
        """The interval band round the ROC or PR curve, if it has one."""
        if (rows := self.band_rows()) is None:
            return None
        count = max(_BAND_RESAMPLES, round(10 / (1 - self.level)))
        return band(rows, curve, level=self.level, n_resamples=count)

    def marked(self, threshold: Any) -> "Series":
        """The same at a threshold: a number, a ThresholdChoice, or None to leave it as it is."""
        if threshold is None:
            return self
        chosen = isinstance(threshold, ThresholdChoice)
        at, strict = (threshold.threshold, threshold.strict) if chosen else (threshold, False)
        rows = self.rows() or SweepState.of_thresholds(self.curve, self.labels, None)
        return replace(self, threshold=at, matrix=wrap(Confusion, rows.at(at, strict)))


@dataclass
class Classes:
    """One model's class scores: a Series for each class that has rows, weakest first."""

    name: str
    evaluation: Evaluation
    model: str
    number: int = 0

    @property
    def labels(self) -> tuple[Label, ...]:
        """All the classes."""
        return self.evaluation.schema.labels

    @property
    def level(self) -> float:
        """That of the intervals."""
        return self.evaluation.options.level

    def estimate(self, metric: str) -> Estimate:
        """An average with its interval."""
        return _estimate(self.evaluation, self.model, None, metric)

    @cached_property
    def members(self) -> list[Series]:
        """The classes."""
        (areas,) = self.evaluation.estimates(self.model, [measure("roc_auc", label=EACH)])
        ranked = sorted((auc.value, at) for at, auc in enumerate(areas) if auc.value == auc.value)
        return [_series(str(self.labels[at]), self.evaluation, self.model, at) for _, at in ranked]

    @cached_property
    def micro(self) -> Series:
        """All the scores pooled."""
        (curve,) = self.evaluation.get(Drawing("micro"), self.model)
        return Series(
            "micro", curve, (False, True), lambda name: self.estimate(f"{name}_micro"), lambda: None
        )


def _estimate(evaluation: Evaluation, model: str, label: Label | None, metric: str) -> Estimate:
    return evaluation.estimates(model, [measure(metric, label=label)])[0][0]


def _series(name: str, evaluation: Evaluation, model: str, place: int | None) -> Series:
    """A model's one score, or one class's."""
    schema, curve = evaluation.schema, evaluation.get(_DRAWING, model)[place or 0]
    label = None if place is None else schema.labels[place]
    labels = schema.pair if label is None else (Rest(f"not {label}"), label)

    def rows() -> SweepState | None:
        own = evaluation.source.sweep(model, place)
        if own is None and not (schema.sampling or schema.clustered):
            return SweepState.of_thresholds(curve, labels, None)  # Its cells are counts of rows.
        return own

    estimate = partial(_estimate, evaluation, model, label)
    level, is_class = evaluation.options.level, place is not None
    return Series(name, curve, labels, estimate, rows, level, number=place or 0, is_class=is_class)


def colour_number(report: Evaluated, model: str, shown: Sequence[str]) -> int:
    """A model's place in its report; where the colours would not go round, among those shown."""
    return [*(report.models if len(report.models) <= len(style.COLOURS) else shown)].index(model)


def model_names(report: Evaluated, model: str | None) -> list[str]:
    """The model asked for, or all."""
    return [*report.models] if model is None else [named(model, [*report.models], "model")]


def one_model(report: Evaluated, model: str | None) -> str:
    """The model asked for, or the only one."""
    _refuse_several(names := model_names(report, model))
    return names[0]


def _refuse_several(names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(
            f"This figure shows one model, and there are {listed(names)}. Name one with model=."
        )


def gather(source: Any, model: str | None = None, threshold: Any = None) -> list[Series | Classes]:
    """The scored models in a source."""
    if (
        isinstance(source, list)
        and source
        and all(isinstance(one, Series | Classes) for one in source)
    ):
        return source
    if isinstance(source, Evaluated):
        names = model_names(source, model)
        found = [
            replace(one, number=colour_number(source, name, names))
            for name in names
            if (one := _of_report(source, name, threshold))
        ]
        if not found:
            raise InputError("This figure needs scores, and the report has only predicted labels.")
        return found
    by_name = source if isinstance(source, Mapping) else {"": source}
    if not (places := places_of(by_name, model)):
        raise InputError("There is nothing to draw. Give at least one Sweep.")
    return [
        replace(_of_summary(str(name), by_name[name], _own(threshold, name)), number=number)
        for name, number in places.items()
    ]


def places_of(by_name: Mapping[Any, Any], model: str | None) -> dict[Any, int]:
    """The model asked for, or all, each with the place in the dict that gives it its colour."""
    chosen = by_name if model is None else [named(model, [*by_name], "model")]
    return {name: place for place, name in enumerate(by_name) if name in chosen}


def _own(threshold: Any, name: str) -> Any:
    return threshold.get(name) if isinstance(threshold, Mapping) else threshold


def _of_summary(name: str, summary: Any, threshold: Any) -> Series | Classes:
    if isinstance(summary, ClassSweeps):
        return Classes(name, evaluation_of_rows(state_of(summary).predictions), MODEL)
    if not isinstance(summary, Sweep):
        raise InputError(
            f"Cannot draw a {type(summary).__name__}. Give a Sweep, a dict of Sweeps, "
            "ClassSweeps or a Report."
        )
    state = state_of(summary)

    def estimate(metric: str) -> Estimate:
        return Estimate(summary.metric(metric)) if state.no_interval else interval(summary, metric)

    curve = _DRAWING.finished(state.ranked().each(partial(_DRAWING.of, groups=1)), 1)
    return Series(name, curve, state.labels, estimate, lambda: state).marked(threshold)


def _of_report(report: Evaluated, name: str, threshold: Any) -> Series | Classes | None:
    evaluation, title = evaluation_of(report), name if len(report.models) > 1 else ""
    if not evaluation.schema.models[name].scored:
        return None
    if evaluation.schema.positive is None:
        return Classes(title, evaluation, name)
    series = _series(title, evaluation, name, None)
    series.threshold, series.matrix = report.models[name].threshold, evaluation.confusion(name)
    return series.marked(_own(threshold, name))


def flattened(found: list[Series | Classes], most: int = 6) -> list[Series]:
    """For a figure with no averages: the models, or one model's weakest classes."""
    if len(found) == 1 and isinstance(found[0], Classes):
        return found[0].members[:most]
    if any(isinstance(one, Classes) for one in found):
        raise InputError("This figure shows one model's classes. Name the model with model=.")
    return [one for one in found if isinstance(one, Series)]


def single(source: Any, model: str | None, threshold: Any) -> Series:
    """The one score in a source."""
    found = gather(source, model, threshold)
    _refuse_several([one.name for one in found])
    first = found[0]
    if isinstance(first, Classes):
        raise InputError(
            "This figure shows one score. Give one class's Sweep, such as "
            f"cs[{quoted(first.labels[0])}]."
        )
    return first
