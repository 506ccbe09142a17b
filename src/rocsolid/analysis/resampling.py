"""How rows are resampled. A replicate is a new weight for each, so nothing is sorted again.

Class sizes are held fixed only for a metric that does not depend on prevalence, or where the
prevalence is stated. Otherwise their chance variation is part of the metric's own.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rocsolid._core.arrays import sums_by
from rocsolid._core.cells import POS
from rocsolid.inference import bootstrap
from rocsolid.inference.bootstrap import Resampling
from rocsolid.inference.design import effective_size
from rocsolid.inputs.front_door import MODEL
from rocsolid.measures.curve_metric import ScoreMetric
from rocsolid.measures.metric import Measure
from rocsolid.measures.rows import ModelRows
from rocsolid.results.types import Array
from rocsolid.summaries.sweep_state import SweepState


def _holds_sizes(measure: Measure, prevalence: float | None) -> bool:
    """Whether every replicate has as many rows of each class."""
    free = measure.metric.prevalence_free and measure.average in (None, "macro")
    return free or prevalence is not None


def of_rows(rows: ModelRows, measure: Measure) -> Resampling:
    """Resampling for an applied measure of rows that are all in one slice."""
    schema, positive = rows.schema, None
    if measure.label is not None:
        positive = rows.is_class(schema.labels.index(measure.label))
    elif schema.positive is not None and measure.metric.reads == "scores":
        positive = rows.positive
    strata = None
    if _holds_sizes(measure, schema.prevalence):
        strata = positive if positive is not None or schema.multilabel else rows.truth
    needed = positive if measure.metric.reads == "scores" else None
    counted = measure.metric.counted(measure, rows)
    return _of_weights(rows, _replicator(measure, rows), strata, needed, counted)


def _replicator(measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
    statistic, counted = (
        measure.metric.replicator(measure, rows),
        measure.metric.counted(measure, rows),
    )
    return statistic if counted is None else lambda weight: statistic(weight * counted)


def of_difference(first: ModelRows, second: ModelRows, measure: Measure) -> Resampling:
    """Resampling for one model's metric less another's. Both see the same draw of the rows."""
    way, theirs = of_rows(first, measure), _replicator(measure, second)
    return way._replace(statistic=lambda weight: way.statistic(weight) - theirs(weight))


def _of_weights(
    rows: ModelRows,
    statistic: Callable[[Array], Any],
    strata: Array | None,
    positive: Array | None,
    counted: Array | None = None,
) -> Resampling:
    """A statistic that needs both classes is given which rows are `positive`."""
    count, cluster, weights = len(rows.truth), rows.partition.cluster, rows.sampled
    weight, clusters = weights.filled(count), 0 if cluster is None else int(cluster.max()) + 1

    def units(member: Any) -> float:
        member = member if counted is None else member & counted
        own = weight * member
        if cluster is not None:
            square = sums_by(cluster, own * 1.0, clusters) ** 2
        else:
            square = own if weights.squares is None else weights.squares * member
        return float(effective_size(own.sum(), square.sum()))

    members = [True] if positive is None else [positive, ~positive]
    size = rows.truth.size if rows.output.scores is None else rows.output.scores.size
    draw = bootstrap.of_rows(weights, cluster, count, strata)
    return Resampling(draw, statistic, size, tuple(map(units, members)), clusters)


def of_sweep(
    state: SweepState,
    statistic: Callable[[Array], Any],
    stratified: bool,
    most_lines: int | None = None,
) -> Resampling:
    """Resampling for a statistic of a table of cells.

    With `most_lines`, neighbouring lines of a longer table are first made one.
    """
    merge = _merging(len(state.cells) - 1, most_lines)

    def merged(cells: Array) -> Array:
        flat = cells.ravel()
        return flat if merge is None else sums_by(merge, flat, int(merge[-1]) + 1)

    def of_flat(cells: Array) -> Any:
        return statistic(cells.reshape(-1, 3))

    if not state.needs_rows:
        weight = merged(state.cells)
        draw = bootstrap.of_counts(
            weight, np.arange(len(weight)) % 3 == POS if stratified else None
        )
        return Resampling(draw, of_flat, len(weight), tuple(state.total))
    rows = ModelRows(state.rows(), MODEL)
    placed, strata = rows.placed(), rows.positive if stratified else None
    return _of_weights(
        rows, lambda w: of_flat(merged(placed.count(w).weight)), strata, rows.positive
    )


def of_sweep_metric(state: SweepState, measure: Measure) -> tuple[float, Resampling]:
    """An applied measure of one score: its value, and its resampling."""
    metric, prevalence = measure.metric, state.prevalence
    assert isinstance(metric, ScoreMetric)
    statistic = partial(metric.of_cells, measure, prevalence=prevalence)
    return statistic(state.cells), of_sweep(state, statistic, _holds_sizes(measure, prevalence))


def _merging(lines: int, most: int | None) -> Array | None:
    """The new number of each cell when runs of lines become ties; the ends stay fine."""
    if most is None or lines <= most:
        return None
    position = np.arccos(1 - 2 * np.arange(lines) / lines) / np.pi
    line = np.unique((position * most).astype(np.intp), return_inverse=True)[1]
    line = np.append(line, line[-1] + 1)
    inside = np.diff(line, prepend=-1) == 0
    return np.stack([3 * line + inside, 3 * line + 1, 3 * line + 2], axis=1).ravel()
