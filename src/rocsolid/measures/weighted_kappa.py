"""Cohen's weighted kappa (1968), for classes that are grades on a scale."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient, sums_by
from rocsolid._core.counting import Cells
from rocsolid.inference import bounds, paired, small_samples
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.design import Design
from rocsolid.inference.paired import Differences
from rocsolid.inputs.order import ranks
from rocsolid.inputs.schema import Schema
from rocsolid.measures.count_formulas import ONE_SAME_CLASS
from rocsolid.measures.metric import Measure, Metric, Needs, Option, Reads
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.measures.registry import find_metric, register
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, Statistics, Variance
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.types import Array

POWERS = {"linear": 1, "quadratic": 2}
UNSEEN_ROWS = 1.0  # Rows that are given any grade at random, added to each variance.


class Disagreement(NamedTuple):
    """The mean distance between the true and the predicted grade, in each group.

    Attributes:
        place, power: Each class's place on the scale. A distance is a gap in places to this power.
        true, predicted: The share of each class, with shape (groups, classes).
        from_true, from_predicted: Each class's mean distance from the true and predicted grades.
        observed, by_chance: The mean distance as it is, and if the two grades were independent.
    """

    place: Array
    power: int
    weight: Array
    true: Array
    predicted: Array
    from_true: Array
    from_predicted: Array
    observed: Array
    by_chance: Array

    @classmethod
    def of(cls, cells: Cells, place: Array, weights: str, groups: int = 1) -> "Disagreement":
        """Of cells whose true class is numbered on from group to group."""
        power, (group, true) = POWERS[weights], np.divmod(cells.first, len(place))
        weight = sums_by(group, cells.weight, groups)
        share = quotient(cells.weight, weight[group])
        truly, predicted = (
            sums_by(group * len(place) + own, share, groups * len(place)).reshape(groups, -1)
            for own in (true, cells.second)
        )
        observed = sums_by(
            group, share * np.abs(place[true] - place[cells.second]) ** power, groups
        )
        to_true, to_predicted = (_mean_distances(own, place, power) for own in (truly, predicted))
        by_chance = (truly * to_predicted).sum(axis=1)
        return cls(
            place, power, weight, truly, predicted, to_true, to_predicted, observed, by_chance
        )

    @property
    def kappa(self) -> Array:
        """NaN where chance alone would give no disagreement."""
        return np.asarray(1 - quotient(self.observed, self.by_chance))

    def influence(self, group: Any, true: Array, predicted: Array) -> Array:
        """The derivative by the weight of each of some rows.

        The sum of its squares is the variance of Fleiss, Cohen and Everitt (1969).
        """
        own = np.abs(self.place[true] - self.place[predicted]) ** self.power
        margins = self.from_predicted[group, true] + self.from_true[group, predicted]
        change = (1 - self.kappa)[group] * margins - self.observed[group] - own
        return defined(quotient(change, (self.by_chance * self.weight)[group]))

    def units(self, design: Design) -> Array:
        """Each group's effective rows, or its clusters where hardly any row disagrees."""
        rows = design.effective_rows
        errors = rows * (1 - self.kappa)
        return np.asarray(rows / small_samples.design_effect(1, rows / design.units, errors))

    def unseen_variance(self, rows: Array) -> Array:
        """What the UNSEEN_ROWS add to the variance of so many rows.

        A sample often lacks the rare large disagreements, and a perfect one shows no variance.
        """
        any_grade = np.full((1, len(self.place)), 1 / len(self.place))
        mean, square = (
            self.true @ _mean_distances(any_grade, self.place, power)[0]
            for power in (self.power, 2 * self.power)
        )
        spread = square - 2 * self.observed * mean + self.observed**2
        return np.asarray(UNSEEN_ROWS * quotient(spread, (self.by_chance * rows) ** 2))


def _mean_distances(shares: Array, place: Array, power: int) -> Array:
    """Each class's mean distance from the classes of each row of `shares`, with no square table."""
    size = int(place.max()) + 1
    spread = np.zeros((len(shares), size))
    spread[:, place] = shares
    kernel = np.abs(np.arange(1.0 - size, size)) ** power
    return np.array([np.convolve(kernel, row, "valid")[place] for row in spread])


def grades_of(schema: Schema) -> Array:
    """Each class's place on the scale: in the order that was given, or else in that of numbers."""
    labels, order = schema.labels, schema.orders.get(None)
    rank = ranks(labels, order)
    if not order and not any(isinstance(label, str) for label in labels):
        rank = list(map(float, labels))
    if lacking := [label for label, own in zip(labels, rank, strict=True) if own is None]:
        raise InputError(
            "Weighted kappa needs the order of the grades, and none is known for "
            f"{listed(lacking)}. List them all from lowest to highest with {option('labels')}."
        )
    return np.array(rank, np.intp) if order else np.argsort(np.argsort(np.array(rank)))


@dataclass(frozen=True, eq=False)
class WeightedKappa(Metric):
    """One less the mean distance between the grades over the distance that chance would give."""

    _: KW_ONLY
    reads: Reads = "grades"

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        """Two classes have just one distance, so the result is then plain kappa."""
        if schema.multilabel:
            raise InputError(f"{measure.name} needs one grade per row, but these are multilabel.")
        if len(schema.labels) <= 2:
            plain = find_metric(self.name)
            return plain.applied(Measure(plain), schema, model)
        if schema.invalid:
            raise InputError(
                f"{measure.name} needs a grade in every answer, and an invalid one has none. Use "
                "plain kappa."
            )
        grades_of(schema)
        return measure

    def of_cells(
        self, measure: Measure, cells: Cells, schema: Schema, groups: int = 1
    ) -> Disagreement:
        """The Disagreement in the cells of some confusion matrices."""
        return Disagreement.of(cells, grades_of(schema), measure.options["weights"], groups)

    def _of_model(self, measure: Measure, statistics: Statistics, model: str) -> Disagreement:
        cells, groups = _cells(statistics, model), len(statistics.design.rows)
        return self.of_cells(measure, cells, statistics.schema, groups)

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [OUTCOMES]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        return self._of_model(measure, statistics, model).kappa

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("delta",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)] if schema.clustered else []

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        found, design = self._of_model(measure, statistics, model), statistics.design
        if statistics.schema.clustered:
            variance = statistics[Variance(measure), model].actual
        else:
            cells = _cells(statistics, model)
            group, true = np.divmod(cells.first, len(found.place))
            squares = cells.square * found.influence(group, true, cells.second) ** 2
            variance = sums_by(group, squares, len(design.rows))
        rows, z = found.units(design), bounds.critical(level, design.student.degrees)

        def around(own: Disagreement, seen: Any) -> Estimates:
            centre, whole = (
                own.kappa * rows / (rows + UNSEEN_ROWS),
                seen + own.unseen_variance(rows),
            )
            return bounds.by_delta(self.limits, own.kappa, centre, whole, rows, level, z)

        # Near misses are no evidence against far ones, so they never raise the lower end.
        ours, perfect = around(found, variance), around(found._replace(observed=0 * rows), 0)
        return ours._replace(low=np.minimum(ours.low, perfect.low))

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        design, models = statistics.design, {model for pair in pairs for model in pair}
        own = {model: self._of_model(measure, statistics, model) for model in models}
        unseen = {model: one.unseen_variance(one.units(design)) for model, one in own.items()}
        gap = np.array([own[a].kappa - own[b].kappa for a, b in pairs])
        added = np.array([(unseen[a] + unseen[b]) / 2 for a, b in pairs])
        variance = np.array(statistics.variances(measure, pairs)) + added
        return paired.normal_test(gap, variance, design.student.degrees, level, "paired-delta")

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        group = 0 if rows.group is None else rows.group
        found = self._of_model(measure, statistics, rows.name)
        return found.influence(group, rows.truth, rows.predicted)

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        place, weights = grades_of(rows.schema), measure.options["weights"]
        codes = rows.truth.astype(np.int64) * len(place) + rows.predicted
        codes, cell = np.unique(codes, return_inverse=True)
        true, predicted = np.divmod(codes, len(place))

        def kappa(weight: Array) -> Any:
            sums = sums_by(cell, weight, len(codes))
            return Disagreement.of(Cells(true, predicted, sums, sums), place, weights).kappa[0]

        return kappa


def _cells(statistics: Statistics, model: str) -> Cells:
    cells = statistics[OUTCOMES, model].cells
    assert cells is not None
    return cells


register(
    WeightedKappa(
        "kappa",
        "Cohen's kappa, {weights} weights",
        ONE_SAME_CLASS,
        low=-1.0,
        by_class=False,
        averaged=False,
        options={"weights": Option(POWERS.__contains__, "linear or quadratic", str)},
    )
)
