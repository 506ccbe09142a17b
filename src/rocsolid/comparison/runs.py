"""Runs of each model on the same test rows. Both the runs and the rows could have been others.

The runs are read one at a time. Each adds its rows' influences to its model's sum, and the
variance over rows of a mean, or of a difference of means, comes from those sums.
"""

import itertools
import math
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid.comparison.questions import Question, Questions
from rocsolid.comparison.repeats import (
    NOT_ASKED,
    Place,
    Repeat,
    Repeats,
    mean_arms,
    on_few_rows,
    plain_mean,
    sizes_of,
    slices_of,
    with_arms,
)
from rocsolid.comparison.samples import Sample
from rocsolid.evaluation.answers import Test, unpaired_test, untested
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.evaluation.units import Terms, Units, add_up
from rocsolid.inference.bounds import critical
from rocsolid.inference.repeats import Spread, moderated, with_runs
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.statistics import KeptInfluence, Pair
from rocsolid.report.checks import finding
from rocsolid.results.errors import joined, listed
from rocsolid.results.estimate import Estimate, as_mean
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.report import Finding, warning
from rocsolid.results.types import Array

_CHECKED_ROWS = 1 << 16
_AT_A_TIME = 8  # Pairs are worked out between two sets of this many models.


class _Influence(NamedTuple):
    question: Question
    model: str
    values: Partitions[Array]
    variance: Array


class _InfluenceSums:
    """Each model's influences on each row, summed over its runs so far."""

    def __init__(self, sample: Sample) -> None:
        self._rows, self._first = sample.rows, sample.first.evaluation
        self._sums: dict[Question, dict[str, Partitions[Array]]] = {}
        self._own: dict[tuple[Question, str], list[Array]] = {}

    def of_run(self, question: Question, model: str, influence: Partitions[Array]) -> _Influence:
        """A run's influences beside the first's rows, with their variance."""
        influence = influence.on(self._rows.executor)
        variance = self._variances(question, [influence], [1], [(0, 1)])[0]
        return _Influence(question, model, influence, variance)

    def add(self, run: _Influence) -> None:
        """Add a run."""
        sums, model = self._sums.setdefault(run.question, {}), run.model
        self._own.setdefault((run.question, model), []).append(run.variance)
        total = sums[model].map(np.add, run.values) if model in sums else run.values.map(np.asarray)
        sums[model] = total.persist()
        sums[model].collect(len)  # Only once it is worked out can the run's rows go.

    def _variances(
        self,
        question: Question,
        sums: Sequence[Partitions[Array]],
        runs: Sequence[int],
        pairs: Sequence[tuple[int, int]],
    ) -> Array:
        """The variance of some differences of means. The place after the last stands for 0."""
        (measure, by), first = question, self._first
        work = partial(_paired, runs, np.array(pairs))
        found = add_up(self._rows, by, first.schema.clustered, work, *sums)["pairs"]
        scale = measure.metric.influence_scale**2 * first.design(by).few_clusters_factor
        return np.asarray(found * scale)

    def variances(self, runs: Counter[str]) -> dict[tuple[Question, str, str | None], Array]:
        """By slice: for two models, the variance of the difference of their means; for a model
        and None, that of its mean; for a model and itself, the mean of its runs' variances."""
        found: dict[tuple[Question, str, str | None], Array] = {}
        for question, sums in self._sums.items():
            models = [model for model in sums if len(self._own[question, model]) == runs[model]]
            found |= {(question, m, m): np.mean(self._own[question, m], axis=0) for m in models}
            sets = [models[at : at + _AT_A_TIME] for at in range(0, len(models), _AT_A_TIME)]
            for first, second in itertools.combinations_with_replacement(sets, 2):
                some = list(dict.fromkeys(first + second))
                pairs = list(itertools.combinations(range(len(some) + 1), 2))
                own = [sums[model] for model in some], [runs[model] for model in some]
                for (a, b), variance in zip(
                    pairs, self._variances(question, *own, pairs), strict=True
                ):
                    found[question, some[a], [*some, None][b]] = variance
        return found


def _paired(runs: Sequence[int], pairs: Array, units: Units, *sums: Array) -> Terms:
    means = [own if count == 1 else own / count for own, count in zip(sums, runs, strict=True)]
    yield "pairs", units.paired(means, pairs)


def _of_run(
    questions: Questions, sums: _InfluenceSums, evaluation: Evaluation
) -> tuple[Repeat, list[_Influence], dict[str, int]]:
    schema, plan, kept = evaluation.schema, evaluation.plan, {}
    for model in schema.models:
        for measure, by in questions.paired(schema, model):
            asked = plan.estimate(model, measure, by)
            need = KeptInfluence(asked.measure)
            has = asked.closed and asked.measure.metric.has_influence
            if has and not (asked.no_value or asked.no_interval or plan.add(need, [model], by)):
                kept[model, measure, by] = need
    record = Repeat.of(evaluation, questions)
    influences = [
        sums.of_run((measure, by), model, evaluation.statistics(by)[need, model])
        for (model, measure, by), need in kept.items()
    ]
    assert isinstance(evaluation.source, PartitionedRows)
    rows = evaluation.source.partitions()
    return record, influences, {m: sum(rows.collect(partial(_checksum, m))) for m in schema.models}


def _checksum(model: str, rows: Predictions) -> int:
    scores, predicted, *_ = rows.outputs[model]
    own = predicted if scores is None else scores[:_CHECKED_ROWS]
    return zlib.crc32(np.ascontiguousarray(own).data)


def _on_copies(names: Sequence[str], marks: Sequence[Mapping[str, int]]) -> Iterator[Finding]:
    """A warning if some of a model's runs are the same. If all are, it has no randomness."""
    runs: dict[str, dict[int, list[str]]] = {}
    for name, own in zip(names, marks, strict=True):
        for model, mark in own.items():
            runs.setdefault(model, {}).setdefault(mark, []).append(name)
    for same in (same for own in runs.values() if len(own) > 1 for same in own.values()):
        if len(same) > 1:
            yield warning(
                "identical-runs",
                tr(
                    "{tables} hold the same predictions, and count as separate runs. If one is a "
                    "copy, remove it.",
                    tables=joined(same[:2]),
                ),
                tables=same,
            )
            return


class Runs(Repeats):
    """Each model's mean over its runs."""

    over = "runs"

    def __init__(self, sample: Sample, questions: Questions) -> None:
        sums, records, marks = _InfluenceSums(sample), [], list[Mapping[str, int]]()
        for record, influences, checksums in sample.each(partial(_of_run, questions, sums)):
            records.append(record)
            marks.append(checksums)
            threads.run(sums.add, influences, sample.size if sample.in_memory else 0)
            influences.clear()
        super().__init__(records, questions.options)
        self.warnings += _on_copies([piece.name for piece in sample.pieces], marks)
        first = sample.first.evaluation
        self.sizes, self.clusters = sizes_of(first), first.design().cluster_count
        self._degrees = {
            by: first.design(by).degrees_of_freedom for by in (None, *first.schema.slices)
        }
        self._runs = Counter(model for record in records for model in record.estimates)
        self._variances = sums.variances(self._runs)
        self._spreads: dict[tuple[str, Place], Spread] = {}
        self._moderated: dict[Place, dict[str, Spread]] = {}
        self._paired = {
            question
            for r in records
            for m in r.estimates
            for question in questions.paired(r.schema, m)
        }
        self.assumptions += [*on_few_rows(first, self.sizes), *self._on_few_runs()]

    def _on_few_runs(self) -> Iterator[Finding]:
        one, two = ([model for model, runs in self._runs.items() if runs == n] for n in (1, 2))
        if one:
            yield finding(
                "single-run",
                sentences(
                    trn(
                        "With one run, {models} is taken to vary as much as a rival with several.",
                        "With one run, {models} are each taken to vary as much as a rival with "
                        "several.",
                        len(one),
                        models=listed(one),
                    ),
                    tr("If it has no randomness, that is cautious."),
                ),
                models=one,
            )
        if two:
            yield finding(
                "two-runs",
                tr(
                    "Two runs of {models} say little of how much runs vary, and a test can then be "
                    "wrong more often than its level says. Give three or more.",
                    models=listed(two),
                ),
                models=two,
            )

    def _of_rows(self, place: Place, model: str, other: str | None) -> float:
        """One of the `variances`; NaN where the metric has no influences."""
        measure, by, value = place
        keys = ((measure, by), model, other), ((measure, by), other, model)
        found = next((self._variances[key] for key in keys if key in self._variances), None)
        return math.nan if found is None else float(found[slices_of(self.schema, by).index(value)])

    def _row_degrees(self, place: Place) -> float:
        if (degrees := self._degrees[place[1]]) is None:
            return math.inf
        return float(degrees[slices_of(self.schema, place[1]).index(place[2])]) or math.nan

    def _spread(self, model: str, place: Place) -> Spread:
        if (model, place) not in self._spreads:
            values = [one.value for one in self._each(model, place)]
            of_rows = np.nan_to_num([self._of_rows(place, model, one) for one in (model, None)])
            self._spreads[model, place] = Spread.of(values, *of_rows.tolist())
        return self._spreads[model, place]

    def _mean(self, model: str, place: Place) -> Estimate:
        each, level = self._each(model, place), self.options.level
        mean = plain_mean(each, self.over)
        if len(each) == 1:
            return as_mean(each[0])
        if not math.isfinite(mean.value):
            return mean
        # The runs' own intervals allow for thin data. The mean of the runs is steadier than one.
        of_each, of_mean = (self._of_rows(place, model, one) for one in (model, None))
        steadier = min(of_mean / of_each, 1) if of_each > 0 else 1
        # The arms add as Banerjee's do. Satterthwaite's degrees cover too little with 3 runs.
        spread = self._spread(model, place)
        of_runs = float(critical(level, np.array(spread.degrees))) * math.sqrt(spread.added)
        arms = [math.hypot(arm * math.sqrt(steadier), of_runs) for arm in mean_arms(each)]
        method = "runs-and-rows" + ("-conservative" if math.isnan(of_each) else "")
        return with_arms(mean, place[0], arms, level, method)

    def _test(self, pair: Pair, place: Place) -> Test:
        a, b = (self.mean(model, place) for model in pair)
        if place[:2] not in self._paired:
            return untested(a, b, NOT_ASKED)
        if math.isnan(of_rows := self._of_rows(place, *pair)):
            return unpaired_test(a, b, self.options.level)
        if place not in self._moderated:
            several = (model for model, runs in self._runs.items() if runs > 1)
            defined = (m for m in several if self.has(m, place[0]) and self.mean(m, place).method)
            self._moderated[place] = moderated({m: self._spread(m, place) for m in defined})
        spreads = [
            self._moderated[place].get(model) or self._spread(model, place)
            for model in pair
            if self._runs[model] > 1
        ]
        if len(spreads) == 1:
            spreads = [spreads[0]._replace(share=spreads[0].share + 1)]
        variance, degrees = with_runs(of_rows, self._row_degrees(place), spreads)
        return self._student(pair, place, variance, degrees, "runs-and-rows")
