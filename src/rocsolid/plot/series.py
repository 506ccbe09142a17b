"""From whatever a figure is given to the curves that it draws."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from rocsolid.analysis import curves
from rocsolid.analysis.bands import band
from rocsolid.analysis.intervals import interval
from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ModelResult
from rocsolid.results.table import Table
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.registry import named
from rocsolid.summaries.sweep import Sweep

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
    def _ranking(self, model: str) -> Sweep | ClassSweeps | None: ...
    def _confusion(self, model: str) -> Confusion | MultilabelConfusion: ...
    def _reliability(self, model: str) -> Table | None: ...


class Series:
    """One score's curves.

    Attributes:
        estimate: Gives an area with its interval, by name.
        threshold, matrix: The chosen threshold and its confusion matrix, where there are such.
    """

    def __init__(
        self,
        name: str,
        sweep: Sweep,
        estimate: Callable[[str], Estimate] | None = None,
        threshold: float | None = None,
        matrix: Any = None,
        level: float = 0.95,
    ) -> None:
        self.name, self.sweep, self.threshold, self.matrix = name, sweep, threshold, matrix
        self.level = level
        self.estimate = estimate or self._own_estimate

    def _own_estimate(self, metric: str) -> Estimate:
        return (
            Estimate(self.sweep.metric(metric))
            if self.sweep._no_interval
            else interval(self.sweep, metric)
        )

    @cached_property
    def thin(self) -> Sweep:
        """The thresholds that are enough to draw it."""
        return curves.thinned(self.sweep)

    def band(self, curve: Any) -> Table | None:
        """The interval band, unless there is none to be had."""
        sweep = self.sweep
        by_rows = sweep._sampling or sweep._cluster is not None
        if (
            sweep._no_interval
            or not all(sweep._ranges.total)
            or (by_rows and len(sweep._ranges) > _BAND_ROWS)
        ):
            return None
        count = max(_BAND_RESAMPLES, round(10 / (1 - self.level)))
        return band(sweep, curve, level=self.level, n_resamples=count)


class Classes:
    """One model's class scores: a Series for each class that has rows, weakest first."""

    def __init__(
        self, name: str, sweeps: ClassSweeps, estimate: Callable[..., Estimate], level: float = 0.95
    ) -> None:
        self.name, self.sweeps, self.estimate, self.level = name, sweeps, estimate, level

    @cached_property
    def members(self) -> list[Series]:
        """The classes."""
        table = self.sweeps.per_class()
        detail = 600 if len(self.sweeps) <= 6 else 100
        ranked = sorted(
            (auc, place) for place, auc in enumerate(table.roc_auc.tolist()) if auc == auc
        )
        return [self._member(table.label[place], detail) for _, place in ranked]

    def _member(self, label: Any, detail: int) -> Series:
        thin = curves.thinned(self.sweeps[label], detail)
        series = Series(
            str(label), thin, lambda metric: self.estimate(metric, label=label), level=self.level
        )
        series.thin = thin
        return series

    @cached_property
    def micro(self) -> Series:
        """All the scores pooled."""
        return Series(
            "micro",
            curves.thinned(self.sweeps.micro()),
            lambda metric: self.estimate(f"{metric}_micro"),
        )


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
        found = [
            one
            for name in model_names(source, model)
            if (one := _of_report(source, name, threshold))
        ]
        if not found:
            raise InputError("This figure needs scores, and the report has only predicted labels.")
        return found
    named_sources = source if isinstance(source, Mapping) else {"": source}
    chosen = [*named_sources] if model is None else [named(model, [*named_sources], "model")]
    if not chosen:
        raise InputError("There is nothing to draw. Give at least one Sweep.")
    return [_of_summary(str(name), named_sources[name], _own(threshold, name)) for name in chosen]


def _own(threshold: Any, name: str) -> Any:
    return threshold.get(name) if isinstance(threshold, Mapping) else threshold


def _of_summary(name: str, summary: Any, threshold: Any) -> Series | Classes:
    if isinstance(summary, ClassSweeps):
        return Classes(
            name, summary, lambda metric, label=None: interval(summary, metric, label=label)
        )
    if not isinstance(summary, Sweep):
        raise InputError(
            f"Cannot draw a {type(summary).__name__}. Give a Sweep, a dict of Sweeps, "
            "ClassSweeps or a Report."
        )
    if isinstance(threshold, ThresholdChoice):
        return Series(
            name,
            summary,
            None,
            threshold.threshold,
            summary.at(threshold.threshold, strict=threshold.strict),
        )
    return Series(
        name, summary, None, threshold, None if threshold is None else summary.at(threshold)
    )


def _of_report(report: Evaluated, name: str, threshold: Any) -> Series | Classes | None:
    def estimate(metric: str, label: Any = None) -> Estimate:
        found: Estimate = report.get(metric, model=name, label=label)
        return found

    ranking = report._ranking(name)
    title = name if len(report.models) > 1 else ""
    if not isinstance(ranking, Sweep):
        return None if ranking is None else Classes(title, ranking, estimate, report.level)
    if (own := _own(threshold, name)) is not None:
        chosen: Any = _of_summary(title, ranking, own)
        return Series(title, ranking, estimate, chosen.threshold, chosen.matrix, report.level)
    return Series(
        title,
        ranking,
        estimate,
        report.models[name].threshold,
        report._confusion(name),
        report.level,
    )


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
            f"cs[{quoted(first.sweeps.labels[0])}]."
        )
    return first
