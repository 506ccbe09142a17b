"""The options of an evaluation, apart from the rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from rocsolid.evaluation.baseline import StoredReport
from rocsolid.evaluation.given_thresholds import thresholds_for
from rocsolid.evaluation.mistakes import check_listed
from rocsolid.inference.bootstrap import generator
from rocsolid.inputs.axes import check_axis
from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.conventions import Conventions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.chosen import chosen_measures
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import check_limit, find_metric, measure_of
from rocsolid.results.errors import InputError, check_choice, check_share, listed, option, quoted
from rocsolid.results.expressions import Condition, parse_conditions
from rocsolid.results.language import Language
from rocsolid.results.rule import Rule


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `evaluate` that are not columns. Its docstring describes them.

    Attributes:
        subtracted: For rows in blocks, the models whose two columns of scores are logits.
        labels_listed: Whether the user gave `labels`. It stays as it is when they are filled in.
        orders: As in a Schema.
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
    baseline: StoredReport | None = None
    mistakes: int | None = None
    slice_metric: str | None = None
    logits: bool = False
    ignore: Any = None
    abstain: Any = None
    invalid: str | None = None
    normalize: bool = False
    class_axis: int | None = None
    metrics: Any = None
    lang: Language = "en"

    def __post_init__(self) -> None:
        if self.labels_listed is None:
            object.__setattr__(self, "labels_listed", self.labels is not None)
        if not isinstance(self.metrics, str | None):
            object.__setattr__(
                self,
                "metrics",
                tuple(self.metrics) if isinstance(self.metrics, Iterable) else (self.metrics,),
            )
        # Checked before any row is read, so that a slip costs no time.
        _ = self.conventions, self.chosen
        check_choice("lang", self.lang, get_args(Language))
        if self.class_axis is not None:
            object.__setattr__(self, "class_axis", check_axis(self.class_axis))
        object.__setattr__(self, "level", check_share("level", self.level))
        if self.prevalence is not None:
            object.__setattr__(self, "prevalence", check_share("prevalence", self.prevalence))
        if self.prevalence is not None and self.conventions.abstain:
            raise InputError(
                f"{option('prevalence')} is a share of all the rows, and under {option('abstain')} "
                "the metrics are of the answered ones. Leave it out, and weigh the classes with "
                f"{option('sample_weight')}."
            )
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

    @cached_property
    def chosen(self) -> tuple[Measure, ...]:
        """The `metrics`."""
        return chosen_measures(self.metrics)

    @cached_property
    def conventions(self) -> Conventions:
        """How the scores and labels are written."""
        return Conventions.of(self)

    @property
    def shown_orders(self) -> Mapping[str | None, Sequence[Any]]:
        """The `orders`, except that classes which the user listed keep that order."""
        return (
            {**self.orders, None: check_labels(self.labels)} if self.labels_listed else self.orders
        )

    def threshold_of(self, schema: Schema, model: str) -> float | tuple[float, ...] | None:
        """The user's threshold for a model, or for each of its labels, if they gave any."""
        given = self.threshold
        given = given if self._is_by_label(schema) else _for_model(given, model)
        return thresholds_for(given, schema.labels if schema.multilabel else None, self.logits)

    def _is_by_label(self, schema: Schema) -> bool:
        """Whether the threshold is a dict by label, and not by model."""
        if not (schema.multilabel and isinstance(self.threshold, Mapping)):
            return False
        keys = {*map(str, self.threshold)}
        return not keys <= {*schema.models} and not keys.isdisjoint(map(str, schema.labels))

    @property
    def takes_top_class(self) -> bool:
        """Whether scores for many classes predict the highest, with nothing else to allow for."""
        cut = self.pos_label is not None or self.threshold is not None or self.lower_is_positive
        return not (cut or self.conventions.of_answers or self.normalize)

    def lower(self, model: str) -> bool:
        """Whether a model's low scores stand for the positive class."""
        return bool(_for_model(self.lower_is_positive, model))

    def rule(self, schema: Schema, model: str) -> Rule | None:
        """How a model's predicted classes come about; None if a threshold must be tuned for it."""
        own, threshold = schema.models[model], self.threshold_of(schema, model)
        strict, lower = self.strict, own.lower_is_positive
        if threshold is not None:
            if not own.scored or schema.task == "multiclass":
                lacks = "has a score for each class" if own.scored else "has no scores"
                raise InputError(
                    f"{option('threshold', threshold)} needs one score per row to cut, but "
                    f"{quoted(model)} {lacks}. Leave the threshold out"
                    + (f", or name a class with {option('pos_label')}." if own.scored else ".")
                )
            if isinstance(threshold, tuple):
                return Rule("given", None, strict, lower, thresholds=threshold)
            return Rule("given", threshold, strict, lower)
        # The top of two probabilities is a threshold of 0.5.
        two_classes = schema.positive is not None and not schema.merged
        if own.predicts and not (own.top_class and own.probabilities and two_classes):
            return Rule("top class" if own.top_class else "predictions", None, False, lower)
        return Rule("default", 0.5, strict, lower) if own.in_unit_range else None

    def check_models(self, models: Sequence[str], schema: Schema | None = None) -> None:
        """Refuse an option given by model that names a model which is not there.

        Only a `schema` tells whether a dict of thresholds is by model.
        """
        _check_models("lower_is_positive", self.lower_is_positive, models)
        if schema is not None and not self._is_by_label(schema):
            _check_models("threshold", self.threshold, models)


def _check_models(name: str, value: Any, models: Sequence[str]) -> None:
    for key in value if isinstance(value, Mapping) else ():
        if str(key) not in models:
            raise InputError(
                f"{option(name)} names the model {quoted(key)}, but the models are "
                f"{listed(models)}."
            )


def _for_model(value: Any, model: str) -> Any:
    return {str(k): v for k, v in value.items()}.get(model) if isinstance(value, Mapping) else value
