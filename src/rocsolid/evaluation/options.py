"""The options of an evaluation, apart from the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rocsolid.evaluation.baseline import StoredReport
from rocsolid.evaluation.mistakes import check_listed
from rocsolid.inference.bootstrap import generator
from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.numbers import check_threshold
from rocsolid.inputs.schema import Schema
from rocsolid.measures.registry import check_limit, find_metric, measure_of
from rocsolid.results.errors import InputError, check_share, listed, option, quoted
from rocsolid.results.expressions import Condition, parse_conditions
from rocsolid.results.rule import Rule


@dataclass(frozen=True)
class Options:
    """The keywords of `evaluate` that are not columns. Its docstring describes them.

    Attributes:
        subtracted: For rows in blocks, the models whose two columns of scores are logits.
        labels_listed: Whether the user gave `labels`. It stays as it is when they are filled in.
        orders: As in a Schema.
        truth_column: For a table, the name of its column of true labels.
        baseline: What `read_baseline` makes of that keyword.
        mistakes: How many to list, if the user said.
    """

    labels: Any = None
    pos_label: Any = None
    weight_kind: str = "sampling"
    threshold: Any = None
    strict: bool = False
    lower_is_positive: Any = False
    softmax: bool = False
    prevalence: float | None = None
    require: Any = None
    level: float = 0.95
    rng: Any = 0
    subtracted: Sequence[str] = ()
    labels_listed: bool | None = None
    orders: Mapping[str | None, Sequence[Any]] = field(default_factory=dict)
    truth_column: str | None = None
    baseline: StoredReport | None = None
    mistakes: int | None = None
    slice_metric: str | None = None

    def __post_init__(self) -> None:
        if self.labels_listed is None:
            object.__setattr__(self, "labels_listed", self.labels is not None)
        # Checked before any row is read, so that a slip costs no time.
        object.__setattr__(self, "level", check_share("level", self.level))
        if self.prevalence is not None:
            object.__setattr__(self, "prevalence", check_share("prevalence", self.prevalence))
        if self.mistakes is not None:
            object.__setattr__(self, "mistakes", check_listed(self.mistakes))
        if not (isinstance(self.rng, int) and self.rng >= 0):
            generator(self.rng)
        if self.slice_metric is not None:
            measure_of(self.slice_metric)
        for condition in self.conditions:
            check_limit(find_metric(condition.expression.metric), condition)
        if self.baseline is not None:
            self.baseline.check_options(self.level, self.prevalence)

    @cached_property
    def conditions(self) -> list[Condition]:
        """The gates."""
        return parse_conditions(self.require)

    @property
    def shown_orders(self) -> Mapping[str | None, Sequence[Any]]:
        """The `orders`, except that classes which the user listed keep that order."""
        return (
            {**self.orders, None: check_labels(self.labels)} if self.labels_listed else self.orders
        )

    def threshold_of(self, model: str) -> int | float | None:
        """The user's threshold for a model, if they gave one."""
        value = _for_model(self.threshold, model)
        return None if value is None else check_threshold(value)

    def lower(self, model: str) -> bool:
        """Whether a model's low scores stand for the positive class."""
        return bool(_for_model(self.lower_is_positive, model))

    def rule(self, schema: Schema, model: str) -> Rule | None:
        """How a model's predicted classes come about; None if a threshold must be tuned for it."""
        own, threshold = schema.models[model], self.threshold_of(model)
        strict, lower = self.strict, own.lower_is_positive
        if threshold is not None:
            if not own.scored or schema.task == "multiclass":
                lacks = "has a score for each class" if own.scored else "has no scores"
                raise InputError(
                    f"{option('threshold', threshold)} needs one score per row to cut, but "
                    f"{quoted(model)} {lacks}. Leave the threshold out"
                    + (f", or name a class with {option('pos_label')}." if own.scored else ".")
                )
            return Rule("given", threshold, strict, lower)
        # The top of two probabilities is a threshold of 0.5.
        two_classes = schema.positive is not None and not schema.merged
        if own.predicts and not (own.top_class and own.probabilities and two_classes):
            return Rule("top class" if own.top_class else "predictions", None, False, lower)
        return Rule("default", 0.5, strict, lower) if own.in_unit_range else None

    def check_models(self, models: Sequence[str]) -> None:
        """Refuse an option given by model that names a model which is not there."""
        for name in ("threshold", "lower_is_positive"):
            value = getattr(self, name)
            for key in value if isinstance(value, Mapping) else ():
                if str(key) not in models:
                    raise InputError(
                        f"{option(name)} names the model {quoted(key)}, but the models are "
                        f"{listed(models)}."
                    )


def _for_model(value: Any, model: str) -> Any:
    return {str(k): v for k, v in value.items()}.get(model) if isinstance(value, Mapping) else value
