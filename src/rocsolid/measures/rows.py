"""One model's rows, as a metric reads them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rocsolid._core.counting import pair_codes, true_class_ranks
from rocsolid._core.keys import Scores
from rocsolid._core.logits import expit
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

_FAR = 1e300  # Log odds beyond any that are finite.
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
        weights, sampled: The rows' weights with 0 where the model abstains, and as they came.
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
        self.sampled: Weights = partition.weights.take(self.at)
        self.weights: Weights = self.sampled.only(self.counted_for(None))
        self.group: Array | None = None if group is None else group[self.at]
        self.groups: int = self.schema.groups(self.by)

    def counted_for(self, place: int | None) -> Array | None:
        """Whether each row counts, for one label or for any; None if all do."""
        if (counted := self.output.counted) is None or counted.ndim == 1:
            return counted
        return None if place is None else counted[:, place]

    def weights_for(self, place: int | None) -> Weights:
        """The `weights`, with 0 where one label has no truth."""
        return self.sampled.only(self.counted_for(place))

    def only(self, values: Array, place: int | None) -> Array:
        """A value for each row, with 0 for those that are not `counted_for` a label."""
        return (
            values if (counted := self.counted_for(place)) is None else np.where(counted, values, 0)
        )

    @property
    def labelled(self) -> Array | None:
        """Whether each cell of multilabel rows has a truth; None if all have."""
        return self.output.counted if self.schema.multilabel else None

    @cached
    def labelled_share(self) -> Array | None:
        """The share of each row's labels that have a truth; None if all have."""
        return None if self.labelled is None else np.asarray(self.labelled.mean(axis=1))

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
    def shown_scores(self) -> Array | None:
        """The scores that thresholds are set on, which for log odds are their probabilities."""
        scores = self.output.scores
        return (
            scores if scores is None or not self.schema.models[self.name].logits else expit(scores)
        )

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
        """The predicted classes, in the form of the truth. What does not count is never wrong."""
        rule, predicted = self.rule, self.output.predicted
        if rule is not None and rule.cut is not None and self.shown_scores is not None:
            predicted = flagged(self.shown_scores, rule.cut, rule.strict, rule.lower_is_positive)
            if not self.schema.multilabel:
                predicted = (predicted if self.schema.positive else ~predicted).view(np.uint8)
        assert predicted is not None
        counted = self.output.counted
        return predicted if counted is None else np.where(counted, predicted, self.truth)

    @cached
    def group_and_truth(self) -> Array:
        """Each row's true class, numbered on from slice to slice."""
        if self.group is None:
            return self.truth
        return pair_codes(self.group, self.truth, (self.groups, len(self.schema.labels)))

    @cached
    def cell(self) -> Array:
        """Each row's cell of the confusion matrix, numbered on from slice to slice."""
        shape = self.groups * len(self.schema.labels), len(self.schema.answers)
        return pair_codes(self.group_and_truth, self.predicted, shape)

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
        scores, predicted, top, confidence, _ = self.output
        if confidence is not None:
            return Probabilities(self.truth == predicted, confidence)
        assert scores is not None and self.shown_scores is not None
        truth = self.truth if scores.ndim == 2 else self.positive
        log_odds = scores if self.schema.models[self.name].logits else None
        return Probabilities(truth, self.shown_scores, top, log_odds, self.labelled)

    @cached
    def confidence(self) -> Array:
        """What ranks the rows as the probability of their predicted class does."""
        scores, logits = self.output.scores, self.schema.models[self.name].logits
        if scores is None:
            assert self.output.confidence is not None
            return self.output.confidence.astype(np.float64)
        if scores.ndim == 2:
            place = self.predicted.clip(max=scores.shape[1] - 1)
            own = scores[np.arange(len(scores)), place].astype(np.float64)
        else:
            own = scores.astype(np.float64)
            other = -own if logits else (1 - own).round(15)  # So that 0.3 ties with 0.7.
            own = np.where(self.predicted == self.schema.positive, own, other)
        return np.where(self.predicted < len(self.schema.labels), own, -_FAR if logits else 0).clip(
            -_FAR, _FAR
        )

    def at_rows(self, by_group: Array) -> Array:
        """A number for each slice, as one for each row."""
        return by_group[:1] if self.group is None else by_group.take(self.group)

    @property
    def has_few_positives(self) -> bool:
        """Whether placing class scores among the positives is quicker than sorting them all."""
        if self.output.counted is not None:
            return False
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
