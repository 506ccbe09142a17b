"""What is known of some predictions apart from their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from rocsolid.inputs.features import Features
from rocsolid.inputs.order import shown_order
from rocsolid.results.language import tr
from rocsolid.results.types import Label, Task

INVALID = tr("(invalid)")  # What an answer that is no class is shown as.


class Model(NamedTuple):
    """What one model gives.

    Attributes:
        score_range: Its least and greatest score, if it has scores.
        predicts: Whether it has predicted classes.
        top_class: Whether those are only each row's highest-scoring class.
        probabilities: Whether the scores can be read as probabilities.
        confidence: Whether it has the predicted class's probability, and no other score.
        difference: Whether its one score is the positive class's less the other class's.
        logits: Whether its scores are held as the log odds of its probabilities.
        like_probabilities: Whether what was given as logits could all be probabilities.
        invalid: Whether it may give answers that are no class. Their code follows the classes'.
        abstains: Whether it may decline to answer.
        unlabelled: Whether some cells of its multilabel rows may have no truth.
    """

    score_range: tuple[Any, Any] | None = None
    predicts: bool = False
    top_class: bool = False
    probabilities: bool = False
    confidence: bool = False
    lower_is_positive: bool = False
    difference: bool = False
    logits: bool = False
    like_probabilities: bool = False
    invalid: bool = False
    abstains: bool = False
    unlabelled: bool = False

    @property
    def scored(self) -> bool:
        """Whether it has scores."""
        return self.score_range is not None

    @property
    def in_unit_range(self) -> bool:
        """Whether it has scores, and all lie from 0 to 1 as the user is shown them."""
        if self.score_range is None:
            return False
        return self.logits or bool(0 <= self.score_range[0] <= self.score_range[1] <= 1)


@dataclass(frozen=True)
class Schema:
    """The task, the classes, the models and the slices.

    Attributes:
        positive: The place of the positive class among `labels`, if there is one.
        merged: The classes that were made one, to set the positive class against the rest.
        slices: For each slicing, the value that each code stands for.
        weight_kind: "sampling" or "frequency", if the rows are weighted.
        prevalence: The share of positives that metrics are restated for, if any.
        features: The columns to search for weak slices, if that is wanted.
        one_hot: Whether the truth came as a matrix, and so also has the metrics of label sets.
        orders: The order to show a slicing's values in, and for None the classes, where their
            type has one of its own.
        ignored: The classes that may be predicted, but whose true rows were left out.
        slice_keys: For bins and crossed slices, what each sorts by. They stand in that order.
        slicings_as_asked: The name of each slicing by the text that asked for it, as "month" is
            that of "date:month".
    """

    task: Task
    labels: tuple[Label, ...]
    positive: int | None
    models: Mapping[str, Model] = field(default_factory=dict)
    merged: tuple[Label, ...] = ()
    slices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    weight_kind: str | None = None
    clustered: bool = False
    prevalence: float | None = None
    one_hot: bool = False
    orders: Mapping[str | None, Sequence[Any]] = field(default_factory=dict)
    slice_keys: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    features: Features | None = None
    ignored: tuple[Label, ...] = ()
    slicings_as_asked: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, labels: tuple[Label, ...], positive: int | None = None, multilabel: bool = False
    ) -> "Schema":
        """The schema of some classes, with no models yet."""
        task: Task = "binary" if len(labels) <= 2 else "multiclass"
        return cls("multilabel" if multilabel else task, labels, positive)

    def ignoring(self, marks: Sequence[Any]) -> "Schema":
        """The same, where rows with these truths were left out."""
        if self.multilabel or not marks:
            return self
        texts = {*map(str, marks)}
        return replace(self, ignored=tuple(one for one in self.labels if str(one) in texts))

    def from_one_hot(self) -> "Schema":
        """The same for one-hot truth, of which even two classes need no positive one."""
        return replace(
            self, task="multiclass" if self.positive is None else self.task, one_hot=True
        )

    @property
    def pair(self) -> tuple[Label, Label]:
        """The negative class, then the positive."""
        assert self.positive is not None
        return self.labels[1 - self.positive], self.labels[self.positive]

    @property
    def multilabel(self) -> bool:
        """Whether a row can have several labels."""
        return self.task == "multilabel"

    @property
    def sampling(self) -> bool:
        """Whether the rows have sampling weights."""
        return self.weight_kind == "sampling"

    @cached_property
    def invalid(self) -> bool:
        """Whether an answer may be no class."""
        return any(model.invalid for model in self.models.values())

    @cached_property
    def abstains(self) -> bool:
        """Whether the models may differ in the rows that they answer."""
        return any(model.abstains for model in self.models.values())

    @property
    def answers(self) -> tuple[Label, ...]:
        """What each code of a prediction stands for."""
        return (*self.labels, INVALID) if self.invalid else self.labels

    @property
    def score_columns(self) -> int:
        """How many scores a model with scores has for each row."""
        return len(self.labels) if self.positive is None else 1

    def groups(self, by: str | None) -> int:
        """The number of slices in a slicing. None stands for all the rows as one."""
        return 1 if by is None else len(self.slices[by])

    def shown(self, by: str | None = None) -> list[int]:
        """The places of the classes, or of a slicing's values, in the order to show them in."""
        if by in self.slice_keys:
            return list(range(self.groups(by)))
        return shown_order(self.labels if by is None else self.slices[by], self.orders.get(by))

    @staticmethod
    def joined(parts: Sequence["Schema"]) -> "Schema":
        """The schema of partitions that number their classes and slices alike."""

        def joined_model(models: list[Model]) -> Model:
            ranges = [model.score_range for model in models if model.score_range]
            if not ranges:
                return models[0]
            return models[0]._replace(
                score_range=(min(low for low, _ in ranges), max(high for _, high in ranges)),
                probabilities=all(model.probabilities for model in models),
                like_probabilities=all(model.like_probabilities for model in models),
            )

        first = parts[0]
        models = {name: joined_model([p.models[name] for p in parts]) for name in first.models}
        return replace(first, models=models)


def union_of(parts: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
    """All the classes or slices of some parts: as the first that has them all does, or sorted."""
    values = {value for part in parts for value in part}
    whole = next((part for part in parts if len(part) == len(values)), None)
    return tuple(whole or sorted(values, key=lambda value: (isinstance(value, str), value)))
