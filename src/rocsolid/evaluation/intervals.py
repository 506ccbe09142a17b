"""An interval for any metric of any summary."""

from typing import Any, cast

import numpy as np

from rocsolid.analysis import resampling
from rocsolid.evaluation import scan
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.executor import InMemory
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.ordering import Binarization, SortedPart
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inference import bounds
from rocsolid.inference.bootstrap import RESAMPLES, Resampling
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.design import Design
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure, named
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Statistics
from rocsolid.results.arguments import Seed
from rocsolid.results.errors import InputError, check_share, joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.rule import Rule
from rocsolid.results.types import Average, LabelLike
from rocsolid.summaries.class_sweeps import ClassState, ClassSweeps
from rocsolid.summaries.confusion import Confusion, MatrixState
from rocsolid.summaries.counted import for_matrix
from rocsolid.summaries.multilabel import LabelSetState, MultilabelConfusion
from rocsolid.summaries.summary import Summary, state_of
from rocsolid.summaries.sweep import Sweep, for_sweep
from rocsolid.summaries.sweep_state import SweepState

AnySummary = Sweep | ClassSweeps | Confusion | MultilabelConfusion
AnyState = SweepState | ClassState | MatrixState | LabelSetState


def interval(
    summary: AnySummary,
    metric: str,
    *,
    method: str | None = None,
    level: float = 0.95,
    n_resamples: int = RESAMPLES,
    rng: Seed = 0,
    label: LabelLike | None = None,
    average: Average | None = None,
    **options: float | str,
) -> Estimate:
    """A metric with its confidence interval, honouring the summary's weights and clusters.

    Parameters
    ----------
    summary : Sweep, ClassSweeps, Confusion or MultilabelConfusion
        The rows to judge.
    metric : str
        A metric's name, with any qualifiers: "f1_macro", "fbeta(beta=2)".
    method : str, optional
        "delong-adjusted", "delong-logit" or "delong" for the AUC, "influence-adjusted" or
        "influence-logit" for average precision, "wilson"
        or "clopper-pearson" for a rate, "delta" for any count metric, "wilson-roc" for another
        metric of the ROC curve, or "bootstrap" for anything. The default is the first that applies.
    level : float, default 0.95
        The confidence level.
    n_resamples : int, default 2000
        The size of the bootstrap.
    rng : int, numpy.random.Generator or None, default 0
        The bootstrap's seed or generator. None gives other resamples on each call.
    label : label, optional
        The class to set against the rest.
    average : {"macro", "micro", "weighted"}, optional
        How to average over the classes.
    **options : float or str
        The metric's own, such as `beta=2`. Like `label` and `average`, they may be written as
        qualifiers in `metric` instead.

    Returns
    -------
    Estimate
        The value, the ends of the interval, and the method that gave them.

    Examples
    --------
    >>> from rocsolid import Confusion
    >>> interval(Confusion([[60, 12], [15, 26]]), "recall")
    0.634 (95% CI 0.481 to 0.764, wilson)
    """
    if not isinstance(summary, AnySummary):
        raise InputError(
            "interval takes a summary. Make one with sweep, class_sweeps or confusion."
        )
    state = state_of(cast("Summary[Any]", summary))
    if (refusal := getattr(state, "no_interval", None)) is not None:
        raise InputError(f"There is no interval for this summary: {refusal}.")
    level = check_share("level", level)
    expression = parse_expression(metric)
    if expression.end:
        raise InputError(
            f"interval gives both ends. Leave .{expression.end} out, and read it off the result."
        )
    given: dict[str, Any] = {"label": label, "average": average, **expression.qualifiers, **options}
    if given["label"] is not None:
        given["label"] = named(given["label"], summary.labels, "class")
    wanted = measure(expression.metric, **given)
    applied = _applied(state, wanted)
    if isinstance(summary, ClassSweeps) and applied.label is not None:
        state, applied = state_of(summary[applied.label]), applied._replace(label=None)
    own = applied.metric
    methods = [*own.methods(applied, state.schema), "bootstrap"]
    if (method := method or methods[0]) not in methods:
        choices = joined([repr(name) for name in methods], "or")
        raise InputError(f"method={method!r} does not apply to {wanted.name}. Use {choices}.")
    if method == "bootstrap":
        found = own.resampled(applied, *_resampling(state, applied), level, n_resamples, rng)
        if found.method != bounds.UNSEEN or len(methods) == 1:
            return found
        method = methods[0]  # The resamples showed no variance.
    return _closed_form(state, applied, level, method).each(own.limits, own.undefined)[0]


def _applied(state: AnyState, wanted: Measure) -> Measure:
    if isinstance(state, SweepState):
        return for_sweep(wanted, state)
    return (
        state.applied(wanted) if isinstance(state, ClassState) else for_matrix(wanted, state.schema)
    )


def _rows(state: AnyState) -> Predictions:
    return state.predictions if isinstance(state, ClassState) else state.rows()


def _resampling(state: AnyState, applied: Measure) -> tuple[float, Resampling]:
    """The metric's value, and its bootstrap."""
    if isinstance(state, SweepState):
        return resampling.of_sweep_metric(state, applied)
    rows = ModelRows(_rows(state), MODEL)
    way = resampling.of_rows(rows, applied)
    return float(way.statistic(rows.weights.filled(len(rows.truth)))), way


def _closed_form(state: AnyState, applied: Measure, level: float, method: str) -> Estimates:
    if isinstance(state, SweepState) and state.cluster is None:
        return applied.metric.interval(applied, _scanned(state, applied), MODEL, level, method)
    if isinstance(state, MatrixState) and not state.schema.clustered:
        rows = state.cells_as_rows()
    else:
        rows = _rows(state)
    return evaluation_of_rows(rows, level).intervals(MODEL, [applied], method=method)[0]


def evaluation_of_rows(rows: Predictions, level: float = 0.95) -> Evaluation:
    """The Evaluation of a summary's rows, which has no threshold to tune."""
    evaluation = Evaluation(RowsInMemory(rows), Options(level=level))
    evaluation.rules[MODEL] = Rule("predictions")
    return evaluation


def _scanned(state: SweepState, applied: Measure) -> Statistics:
    """The statistics of independent rows that are in order already."""
    support = np.array([state.total[::-1]])
    squares = np.array([state.sorted.total_of(slice(None), True)[::-1]])
    rows = np.array([state.sorted.size])
    design = Design(rows, support.sum(axis=1), squares.sum(axis=1), support, squares)
    statistics, one = Statistics(state.schema, design), Binarization(MODEL, "one-vs-rest")
    parts = Partitions.store(InMemory(), [SortedPart(0, {one: state.sorted})])
    metric, schema = applied.metric, statistics.schema
    needs = metric.value_needs(applied, schema) + metric.interval_needs(applied, schema)
    scan.scan(parts, scan.locate(parts, statistics), {one: needs}, statistics)
    return statistics
