"""How each kind of summary is resampled.

Class sizes are held fixed only for a metric that does not depend on prevalence, or where the
prevalence is stated. Otherwise their chance variation is part of the metric's own.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid.analysis import bootstrap
from rocsolid.analysis.bootstrap import Resampling
from rocsolid.analysis.design import Design
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import sums_by, total
from rocsolid.kernels.placement import Placement
from rocsolid.kernels.ranges import ByCell, Steps
from rocsolid.results.types import Array
from rocsolid.summaries.aligned import weighed_rows
from rocsolid.summaries.class_sweeps import ClassSweeps, class_shares, weighted_mean
from rocsolid.summaries.confusion import Confusion, class_counts
from rocsolid.summaries.multilabel import MultilabelConfusion, label_counts
from rocsolid.summaries.one_vs_one import one_vs_one
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sweep import Sweep, of_steps


def _holds_sizes(measure: Measure, prevalence: float | None = None) -> bool:
    free = measure.metric.prevalence_free and measure.average in (None, "macro")
    return free or prevalence is not None


def _units(sample: Sample, *members: Array) -> tuple[float, ...]:
    design = Design.of(sample, len(members[0]))
    return tuple(float(design.effective_units(member)[0]) for member in members)


def of_steps_in(
    sweep: Sweep, statistic: Callable[[Steps], Any], stratified: bool, most_steps: int | None = None
) -> Resampling:
    """Resample a Sweep's cells. With `most_steps`, neighbouring steps are first made one."""
    weight, rows = sweep._steps.cells().joined(), None
    if sweep._sampling or sweep._cluster is not None:
        rows = sweep._aligned()
    merge = _merging(len(weight) // 3, most_steps)
    size = len(weight) if merge is None else int(merge[-1]) + 1

    def of_cells(cells: Array) -> Any:
        return statistic(ByCell.split(cells).steps())

    if rows is None:
        weight = weight if merge is None else sums_by(merge, weight, size)
        draw = bootstrap.of_counts(weight, np.arange(size) % 3 == 2 if stratified else None)
        return Resampling(draw, of_cells, size, tuple(sweep._ranges.total))
    weighed, positive, sample = rows
    cells = weighed.placement.cells if merge is None else merge.take(weighed.placement.cells)
    draw = bootstrap.of_rows(sample, len(cells), positive if stratified else None)
    units = _units(sample, positive, ~positive)
    return Resampling(
        bootstrap.into_cells(draw, cells, size), of_cells, len(cells), units, sample.clusters
    )


def _merging(steps: int, most: int | None) -> Array | None:
    """The new number of each cell when runs of steps become ties; the ends stay fine."""
    if most is None or steps <= most:
        return None
    position = np.arccos(1 - 2 * np.arange(steps) / steps) / np.pi
    step = np.unique((position * most).astype(np.intp), return_inverse=True)[1]
    inside = np.diff(step, prepend=-1) == 0
    return ByCell(
        np.append(3 * step + inside, 3 * step[-1] + 3), 3 * step + 1, 3 * step + 2
    ).joined()


def of_sweep(sweep: Sweep, measure: Measure) -> Resampling:
    """Resampling for a metric of one score."""
    prevalence = sweep._prevalence
    return of_steps_in(
        sweep, lambda steps: of_steps(measure, steps, prevalence), _holds_sizes(measure, prevalence)
    )


def of_confusion(summary: Confusion | MultilabelConfusion, measure: Measure) -> Resampling:
    """Resampling for a metric of predicted classes."""
    if isinstance(summary, MultilabelConfusion):
        if (mean := summary._row_mean(measure)) is not None:
            return of_mean(mean)
        truth, predicted, sample = summary._rows
        statistic = summary._statistic(measure)
        return _of_all_rows(
            lambda weight: statistic.of(label_counts(truth, predicted, weight).floats()),
            sample,
            truth.shape,
        )
    cells = summary._cells
    classes = len(summary.labels)
    statistic = summary._statistic(measure)
    stratified = _holds_sizes(measure, summary._prevalence) and (
        classes == 2 or measure.label is None
    )
    if summary._rows is None:
        draw = bootstrap.of_counts(cells.weight, cells.first if stratified else None)
        size, clusters = len(cells.first), 0
        units: tuple[float, ...] = (float(cells.weight.sum()),)
    else:
        truth, predicted, sample = summary._rows()
        pairs = truth.astype(np.intp) * classes + predicted
        cell = (cells.first * classes + cells.second).searchsorted(pairs)
        draw = bootstrap.of_rows(sample, len(truth), truth if stratified else None)
        draw = bootstrap.into_cells(draw, cell, len(cells.first))
        size = len(truth)
        units = _units(sample, np.ones(size, bool))
        clusters = sample.clusters
    return Resampling(
        draw,
        lambda weight: statistic.of(class_counts(cells, weight, classes).floats())[0],
        size,
        units,
        clusters,
    )


def _of_all_rows(
    statistic: Callable[[Array], Any],
    sample: Sample,
    shape: tuple[int, ...],
    strata: Array | None = None,
) -> Resampling:
    units = _units(sample, np.ones(shape[0], bool))
    return Resampling(
        bootstrap.of_rows(sample, shape[0], strata),
        statistic,
        int(np.prod(shape)),
        units,
        sample.clusters,
    )


def of_mean(mean: RowMean) -> Resampling:
    """Resampling for a mean over rows."""
    values = mean.all_values()
    return _of_all_rows(
        lambda weight: total(weight, values) / weight.sum(), mean.sample, values.shape
    )


def replicate(
    placement: Placement, measure: Measure, weight: Array, prevalence: float | None = None
) -> float:
    """A metric of one score, for new weights of its rows."""
    return of_steps(measure, placement.cell_weights(weight).steps(), prevalence)


def of_class_sweeps(sweeps: ClassSweeps, measure: Measure) -> Resampling:
    """Resampling for a metric of class scores."""
    sample = sweeps._sample
    truth = sweeps._truth
    classes = len(sweeps)
    if measure.metric.name == "top_k_accuracy":
        return of_mean(sweeps._top_k(int(measure.options["k"]), sample))
    if measure.label is not None:
        return of_sweep(sweeps._sweep(place_of(measure.label, sweeps.labels)), measure)
    statistic: Callable[[Array], Any]
    if measure.average == "micro":
        pooled = weighed_rows(*sweeps._pooled_rows(sample), sweeps._lower).placement
        statistic = lambda weight: replicate(pooled, measure, np.tile(weight, classes))  # noqa: E731
    else:
        placements = sweeps._placements()

        def statistic(weight: Array) -> Any:
            if measure.metric.name == "roc_auc_ovo":
                return one_vs_one(
                    truth, placements.__getitem__, classes, Sample(weight), measure.average
                )
            values = np.array([replicate(placement, measure, weight) for placement in placements])
            support = np.array([total(weight, sweeps._positive(place)) for place in range(classes)])
            return weighted_mean(values, class_shares(values, support, measure.average))

    held = truth.ndim == 1 and measure.metric.name == "roc_auc_ovo" and _holds_sizes(measure)
    return _of_all_rows(statistic, sample, (truth.shape[-1], classes), truth if held else None)


def of_difference(
    first: Sweep | ClassSweeps, second: Sweep | ClassSweeps, measure: Measure
) -> Resampling:
    """Resampling for one model's metric less another's. Both see the same draw of the rows."""

    def by_row(summary: Sweep | ClassSweeps) -> Resampling:
        if isinstance(summary, ClassSweeps):
            if measure.label is None:
                return of_class_sweeps(summary, measure)
            summary = summary._sweep(place_of(measure.label, summary.labels), aligned=True)
        weighed, positive, sample = summary._aligned()
        prevalence = summary._prevalence
        statistic = functools.partial(replicate, weighed.placement, measure, prevalence=prevalence)
        return _of_all_rows(
            statistic,
            sample,
            positive.shape,
            positive if _holds_sizes(measure, prevalence) else None,
        )

    a, b = by_row(first), by_row(second)
    return a._replace(statistic=lambda weight: a.statistic(weight) - b.statistic(weight))
