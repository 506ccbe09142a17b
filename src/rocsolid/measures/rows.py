"""One model's rows, as a metric reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rocsolid._core.counting import pair_codes, true_class_ranks
from rocsolid._core.keys import Scores
from rocsolid._core.placed_scores import PlacedScores
from rocsolid._core.threads import cached
from rocsolid._core.weights import Weights
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.predictions import Output, Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.probabilities import Probabilities
from rocsolid.measures.statistics import Scheme
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array

FEW_POSITIVES = 8  # They are few from one score in this many.


class AreaInfluences(NamedTuple):
    """Each row's influence on both areas, which are on the last axis.

    Attributes:
        of_class: Gives it for one column of scores.
        summed: For class scores, shape (rows, 2, 2): its sum over the classes, plain and then with
            each class's times that class's support.
    """

    of_class: Callable[[int], Array]
    summed: Array | None = None


@dataclass
class ModelRows:
    """A model's output on some rows of a partition.

    Attributes:
        at: Which rows of the partition these are.
        rule: How scores become predicted classes, if it is settled.
        group, groups: Each row's slice, or None if all are in one; and the number of slices.
        influences: Those of the whole partition, by scheme, where they were asked for.
    """

    partition: Predictions
    name: str
    rule: Rule | None = None
    by: str | None = None
    at: slice = field(default_factory=lambda: slice(None))
    influences: Mapping[Scheme, AreaInfluences] = field(default_factory=dict)

    def __post_init__(self) -> None:
        partition, group = self.partition, self.partition.group(self.by)
        self.schema: Schema = partition.schema
        self.truth: Array = partition.truth[self.at]
        self.output: Output = partition.outputs[self.name].take(self.at)
        self.weights: Weights = partition.weights.take(self.at)
        self.group: Array | None = None if group is None else group[self.at]
        self.groups: int = self.schema.groups(self.by)

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for a class."""
        return self.schema.models[self.name].lower_is_positive

    @property
    def scores(self) -> Scores:
        """The scores, with limits that they lie within."""
        whole = self.partition.scores(self.name)
        return whole._replace(values=whole.values[self.at])

    @cached
    def positive(self) -> Array:
        """Whether each score is of its row's true class, in the shape of the scores."""
        if self.schema.multilabel:
            return self.truth
        if self.schema.positive is None:
            return np.asarray(self.truth[:, None] == np.arange(len(self.schema.labels)))
        return self.truth.view(bool) if self.schema.positive else ~self.truth.view(bool)

    def is_class(self, place: int) -> Array:
        """Whether each row is truly of one class."""
        return np.asarray(self.truth[:, place] if self.schema.multilabel else self.truth == place)

    @cached
    def predicted(self) -> Array:
        """The predicted classes, in the form of the truth."""
        scores, rule = self.output.scores, self.rule
        if scores is None or rule is None or rule.threshold is None:
            assert self.output.predicted is not None
            return self.output.predicted
        flags = flagged(scores, rule.threshold, rule.strict, rule.lower_is_positive)
        if self.schema.multilabel:
            return flags
        return (flags if self.schema.positive else ~flags).view(np.uint8)

    @cached
    def group_and_truth(self) -> Array:
        """Each row's true class, numbered on from slice to slice."""
        if self.group is None:
            return self.truth
        return pair_codes(self.group, self.truth, (self.groups, len(self.schema.labels)))

    @cached
    def cell(self) -> Array:
        """Each row's cell of the confusion matrix, numbered on from slice to slice."""
        classes = len(self.schema.labels)
        return pair_codes(self.group_and_truth, self.predicted, (self.groups * classes, classes))

    def outcome(self, place: int) -> Array:
        """Whether each row is a class's tp, fp, fn or tn, as 0 to 3."""
        true, predicted = (
            column == place if column.ndim == 1 else column[:, place]
            for column in (self.truth, self.predicted)
        )
        return np.asarray(2 * (~predicted).view(np.uint8) + ~true)

    def rightness(self) -> Array:
        """The `outcome` of being right: 0 where all of a row's prediction is, and otherwise 2."""
        wrong = self.wrong_labels > 0 if self.schema.multilabel else self.truth != self.predicted
        return np.asarray(2 * wrong.view(np.uint8))

    @cached
    def wrong_labels(self) -> Array:
        """How many labels of each row are predicted wrongly. A wrong class is two of them."""
        if not self.schema.multilabel:
            return np.asarray(2 * (self.truth != self.predicted))
        return np.asarray(np.count_nonzero(self.truth != self.predicted, axis=1))

    @cached
    def ranks(self) -> tuple[Array, Array]:
        """How many classes are ranked before each row's true one, and how many share its score."""
        ranks = true_class_ranks(self.scores.values, self.truth)
        return ranked_before(ranks, len(self.schema.labels), self.lower_is_positive)

    @cached
    def probabilities(self) -> Probabilities:
        """The scores as probabilities."""
        scores, predicted, top, confidence = self.output
        if confidence is not None:
            return Probabilities(self.truth == predicted, confidence)
        assert scores is not None
        return Probabilities(self.truth if scores.ndim == 2 else self.positive, scores, top)

    def at_rows(self, by_group: Array) -> Array:
        """A number for each slice, as one for each row."""
        return by_group[:1] if self.group is None else by_group.take(self.group)

    @property
    def has_few_positives(self) -> bool:
        """Whether placing class scores among the positives is quicker than sorting them all."""
        positives = np.count_nonzero(self.truth) if self.schema.multilabel else len(self.truth)
        return bool(FEW_POSITIVES * positives <= self.scores.values.size and positives < 1 << 27)

    def placed(self, place: int | None = None, pooled: bool = False) -> PlacedScores:
        """The scores placed among the positives: all of them, or one class's."""
        scores, truth = self.scores, self.truth
        if scores.values.ndim == 1:
            positives, values = self.positive[:, None].nonzero(), scores.values[:, None]
        elif place is not None:
            positives = self.is_class(place)[:, None].nonzero()
            values = scores.values[:, place, None]
        else:
            single = not self.schema.multilabel
            positives = (
                (np.arange(len(truth)), truth.astype(np.intp)) if single else truth.nonzero()
            )
            values = scores.values
        return PlacedScores(
            positives,
            scores._replace(values=values),
            self.lower_is_positive,
            self.weights,
            self.group,
            self.groups,
            pooled,
        )


def ranked_before(ranks: Array, classes: int, lower_is_positive: bool) -> tuple[Array, Array]:
    """`true_class_ranks`, counted from the end that stands for a class."""
    above, sharing = ranks
    return classes - above - sharing if lower_is_positive else above, sharing
