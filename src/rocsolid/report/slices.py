"""The same metrics for each month, segment or fold, and the slices that stand out."""

import math
from collections.abc import Iterator

import numpy as np

from rocsolid.analysis.bounds import Estimates, critical, fewer_trials
from rocsolid.report.contents import compared_measures, model_results
from rocsolid.report.findings import finding
from rocsolid.report.study import Study
from rocsolid.results.errors import counted, joined, quoted
from rocsolid.results.report import Finding, Frozen, SliceResult, SliceSummary
from rocsolid.results.text import decimal
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Measure, measure


def slice_results(study: Study, by: str) -> list[SliceResult]:
    """A result for each value of one column, at the thresholds of all the rows."""
    data = study.data
    columns = {name: model_results(study, name, by) for name in data.models}
    support = study.measured(next(iter(data.models)), by).counts.counts.positives
    shares = (
        [None] * len(support)
        if data.positive is None
        else (support[:, data.positive] / support.sum(axis=1)).tolist()
    )
    rows = zip(
        data.slice_values(by), data.slice_rows(by).tolist(), shares, *columns.values(), strict=True
    )
    return [
        SliceResult(by, value, size, share, Frozen(zip(columns, models, strict=True)))
        for value, size, share, *models in rows
    ]


def summaries(slices: list[SliceResult]) -> Iterator[SliceSummary]:
    """Each metric's mean and standard deviation over the slices where it is defined."""
    for name, model in slices[0].models.items():
        table = np.array([[e.value for e in part.models[name].metrics.values()] for part in slices])
        for metric, column in zip(model.metrics, table.T, strict=True):
            values = column[np.isfinite(column)]
            mean = float(values.mean()) if len(values) else math.nan
            sd = float(values.std(ddof=1)) if len(values) > 1 else math.nan
            yield SliceSummary(slices[0].by, name, metric, mean, sd, len(values))


def weak_slices(study: Study, by: str, name: str) -> Iterator[Finding]:
    """The slices that are worse than chance explains, allowing for how many were looked at."""
    data = study.data
    watched = [compared_measures(data, name)[0], *[measure("recall")] * (data.positive is not None)]
    for one in watched:
        measured = study.measured(name, by)
        estimates = measured.closed_form(one)
        if estimates is None:
            continue
        risk = (1 - study.options.level) / 2 / len(watched)
        typical, weak = _below_the_rest(estimates, measured.design.freedom, risk)
        if len(weak):
            values = [data.slice_values(by)[place] for place in weak.tolist()]
            yield _finding(by, name, one, typical, values, estimates.value.ravel()[weak].tolist())


def _below_the_rest(
    estimates: Estimates, freedom: Array | None, risk: float
) -> tuple[float, Array]:
    """The typical value, and the slices below it by a binomial test with Bonferroni's bound."""
    from scipy.special import betainc

    assert estimates.trials is not None
    value = estimates.value.ravel()
    trials = estimates.trials.ravel()
    level = 1 - 2 * risk / len(value)
    trials = fewer_trials(trials, level, critical(level, freedom))
    usable = np.flatnonzero(
        np.isfinite(value + estimates.low.ravel()) & (trials > 0) & np.isfinite(trials)
    )
    value, trials = value[usable], trials[usable]
    if len(usable) < 2:
        return math.nan, usable[:0]
    typical = float(np.average(value, weights=trials))
    # The rest's own uncertainty counts against the slice's number of trials.
    rest = np.maximum(trials.sum() - trials, 1e-300)
    others = np.clip((typical * trials.sum() - value * trials) / rest, 0, 1)
    size = trials * rest / trials.sum()
    chance = betainc(((1 - value) * size).clip(1e-300), value * size + 1, 1 - others)
    chance = np.maximum(
        chance, betainc((others * size).clip(1e-300), (1 - others) * size + 1, value)
    )
    weak = np.flatnonzero((chance < risk / len(usable)) & (value < others))
    return typical, usable[weak[np.argsort(chance[weak], kind="stable")]]


def _finding(
    by: str, name: str, one: Measure, typical: float, slices: list[object], values: list[float]
) -> Finding:
    shown = [f"{quoted(s)} ({decimal(v)})" for s, v in zip(slices[:5], values, strict=False)]
    shown += [f"{len(slices) - 5:,} more"] * (len(slices) > 5)
    return finding(
        "weak-slice",
        f"In {counted(len(slices), 'slice')} of {by}, the {one.in_prose} is further below the "
        f"typical {decimal(typical)} than chance explains: {joined(shown)}. Look at how those "
        "rows differ.",
        name,
        by=by,
        metric=one.name,
        typical=typical,
        slices=slices,
        values=values,
    )
