"""Every statistic that the questions so far need, so that each stage can run once for them all."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.evaluation.sources import RowSource
from rocsolid.measures.metric import Measure, Needs
from rocsolid.measures.net_benefit import at_own_risk
from rocsolid.measures.statistics import Need, Pair, Statistics, Subject
from rocsolid.results.rule import Rule


class Question(NamedTuple):
    """A measure as it is applied to a model.

    Attributes:
        closed: Whether its interval has a closed form.
        no_value, no_interval: Why the source cannot give these, if it cannot.
    """

    measure: Measure
    closed: bool
    no_value: str | None
    no_interval: str | None


class Plan:
    """What has been asked for and is not `known` yet. None stands for all the rows as one slice."""

    def __init__(
        self, source: RowSource, known: Mapping[str | None, Statistics], rules: Mapping[str, Rule]
    ) -> None:
        self._rules = rules
        self._source, self._known, self._schema = source, known, source.schema
        self.pending: dict[str | None, dict[Need[Any], dict[Subject, None]]] = {}
        self._questions: dict[tuple[str, Measure, str | None], Question] = {}

    def add(
        self, need: Need[Any], subjects: Sequence[Subject], by: str | None = None
    ) -> str | None:
        """Ask for a statistic and all that it requires. If it cannot be had, say why."""
        known = self._known[by].sums.get(need, ()) if by in self._known else ()
        asked = self.pending.get(by, {}).get(need, ())
        if not (missing := [one for one in subjects if one not in known and one not in asked]):
            return None
        if reason := self._source.lacks(need):
            return reason
        if required := list(need.requires(self._schema)):
            models = [*dict.fromkeys(m for one in missing for m in _models_of(one))]
            if reason := self._add_all(required, models, by):
                return reason
        self.pending.setdefault(by, {}).setdefault(need, {}).update(dict.fromkeys(missing))
        return None

    def _add_all(self, needs: Needs, subjects: Sequence[Subject], by: str | None) -> str | None:
        for need in needs:
            if reason := self.add(need, subjects, by):
                return reason
        return None

    def estimate(self, model: str, measure: Measure, by: str | None = None) -> Question:
        """Ask for a metric with its interval. An InputError says why the model cannot give it."""
        if (found := self._questions.get(key := (model, measure, by))) is None:
            schema, subjects = self._schema, [model]
            applied = measure.metric.applied(measure, schema, model)
            applied = at_own_risk(applied, schema, self._rules)
            metric = applied.metric
            no_interval = self._source.no_interval or metric.no_interval
            metric.slices_with_values(schema, by)
            no_value = self._add_all(metric.value_needs(applied, schema), subjects, by)
            if (closed := bool(metric.methods(applied, schema))) and not (
                no_value or self._source.no_interval
            ):
                no_interval = self._add_all(metric.interval_needs(applied, schema), subjects, by)
            found = self._questions[key] = Question(applied, closed, no_value, no_interval)
        return found

    def compare(self, pairs: Sequence[Pair], measure: Measure, by: str | None = None) -> Question:
        """Ask for the difference in a metric within some pairs."""
        models = dict.fromkeys(model for pair in pairs for model in pair)
        own = [self.estimate(model, measure, by) for model in models]
        found = next((one for one in own if one.no_value or one.no_interval), own[0])
        if found.no_value or found.no_interval or not found.closed:
            return found
        needs = found.measure.metric.test_needs(found.measure, self._schema)
        return found._replace(no_interval=self._add_all(needs, self.in_order(pairs), by))

    def in_order(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Each pair in the order of the schema's models, which is how its statistics are kept."""
        place = {model: at for at, model in enumerate(self._schema.models)}
        return [(a, b) if place[a] <= place[b] else (b, a) for a, b in pairs]


def _models_of(subject: Subject) -> Sequence[str]:
    return [subject] if isinstance(subject, str) else subject
