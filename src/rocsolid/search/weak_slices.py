"""Find weak slices on one part of the rows, and confirm them on the other."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid.evaluation.answers import unpaired_test
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import refusal
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.inference.paired import holm
from rocsolid.inputs.features import UNREADABLE
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure, measure_of
from rocsolid.measures.rows import ModelRows
from rocsolid.results.errors import InputError, option
from rocsolid.results.language import tr
from rocsolid.results.report import Frozen
from rocsolid.results.types import Array
from rocsolid.results.weak_slices import SliceSearch, WeakSlice
from rocsolid.search import leaks
from rocsolid.search.beam import Conditions, passing
from rocsolid.search.candidates import MOST_SLICES, Candidate, Job, binned, candidates, is_near_copy
from rocsolid.search.split import Split, like, some

_LEAK_ROWS = 20_000
_BY = "slice"
_ODD = tr("text among numbers or dates, in rows that a test of != can leave out")


class Tried(NamedTuple):
    """A candidate's test on one measure."""

    candidate: Candidate
    measure: Measure
    p_value: float


def jobs_of(evaluation: Evaluation) -> list[Job]:
    """What to search for. A metric that cannot be searched by is refused."""
    schema, asked = evaluation.schema, evaluation.options.slice_metric
    names = ("fnr", "fpr") if schema.positive is not None else ("error_rate",)
    measures = (measure_of(asked),) if asked is not None else tuple(map(measure, names))
    refusals = {model: refusal(schema, model, measures[0]) for model in schema.models}
    models, metric = [model for model, why in refusals.items() if not why], measures[0].metric
    why = None if models else next(iter(refusals.values()))
    if not (why or metric.direction):
        why = "neither a higher nor a lower value is worse. Name another."
    if not why and not (
        metric.has_influence and evaluation.plan.estimate(models[0], measures[0]).closed
    ):
        why = "its interval needs the bootstrap, so rows cannot be ranked by it. Name another."
    if why:
        raise InputError(f"In {option('slice_metric', asked)}: {why}")
    pair = [Job(models[1], measures, models[0])] if len(models) == len(schema.models) == 2 else []
    return [*(Job(model, measures) for model in models), *pair]


def find(evaluation: Evaluation) -> tuple[tuple[WeakSlice, ...], SliceSearch]:
    """The confirmed slices, those that add the most errors first; and how they were sought."""
    assert isinstance(evaluation.source, PartitionedRows) and evaluation.schema.features
    jobs, given, rows = (
        jobs_of(evaluation),
        evaluation.schema.features,
        evaluation.source.partitions(),
    )
    total = int(evaluation.statistics().design.rows[0])  # That settles any tuned thresholds.
    split = Split.of(evaluation, rows)
    sample = split.searched(rows)
    why = _unfit(evaluation, rows, sample)
    usable = [at for at in range(len(given.each)) if at not in why]
    unseen = rows.map(partial(split.part, searched=False)).persist()
    tried: list[Tried] = []
    found: list[WeakSlice] = []
    if sample is not None and usable and unseen.collect(len):
        for job in jobs:
            tried += _each_tested(evaluation, unseen, candidates(evaluation, sample, usable, job))
        found = _confirmed(evaluation, rows, sample, tried)
    searched = 0 if sample is None else _count(sample)
    columns = dict.fromkeys(given.each[at].column for at in usable)
    left_out = {given.each[at].column: own for at, own in why.items()}
    left_out = {name: own for name, own in left_out.items() if name not in columns}
    return (
        tuple(found),
        SliceSearch(
            tuple(columns),
            Frozen({**given.left_out, **left_out}),
            searched,
            total - searched,
            len(tried),
        ),
    )


def _each_tested(
    evaluation: Evaluation, unseen: Partitions[Predictions], proposed: Iterable[Candidate]
) -> Iterator[Tried]:
    """Each must stand alone: the rows of earlier ones that seem real are set aside."""
    earlier: list[Conditions] = []
    for one in proposed:
        yield from (tests := _tested(evaluation, unseen, one, earlier))
        if any(test.p_value < 1 - evaluation.options.level for test in tests):
            earlier = [*earlier, one.conditions]


def _confirmed(
    evaluation: Evaluation,
    rows: Partitions[Predictions],
    sample: Predictions,
    tried: Sequence[Tried],
) -> list[WeakSlice]:
    """Those that pass, in order of their harm, less any that is a near copy of another."""
    passed: dict[Candidate, list[Tried]] = {}
    for test, p_value in zip(tried, holm([one.p_value for one in tried]), strict=True):
        if p_value < 1 - evaluation.options.level:
            passed.setdefault(test.candidate, []).append(test._replace(p_value=p_value))
    described = {
        one: own for one, tests in passed.items() if (own := _described(evaluation, rows, tests))
    }
    kept: dict[Candidate, Array] = {}
    # Where a model falls behind another, that says too that it is weak there.
    for one in sorted(described, key=lambda own: (own.job.against is None, -described[own][0])):
        inside = passing(*binned(sample), one.conditions)
        rivals = (own for other, own in kept.items() if other.job.model == one.job.model)
        room = sum(other.job == one.job for other in kept) < MOST_SLICES
        if room and not any(is_near_copy(inside, other) for other in rivals):
            kept[one] = inside
    return [described[one][1] for one in sorted(kept, key=lambda own: -described[own][0])]


def _count(rows: Predictions) -> int:
    counts = None if rows.weights.sampling else rows.weights.values
    return len(rows) if counts is None else int(counts.sum())


def _unfit(
    evaluation: Evaluation, rows: Partitions[Predictions], sample: Predictions | None
) -> dict[int, str]:
    """The features that the rows show should not be searched, by place, with the reasons."""
    odd = rows.reduce(
        lambda own: np.array([(codes == UNREADABLE).any() for codes in binned(own)[1]], bool),
        np.logical_or.reduce,
    )
    found: dict[int, str] = dict.fromkeys(odd.nonzero()[0].tolist(), _ODD)
    if sample is None:
        return found
    few = some(sample, np.arange(0, len(sample), -(-len(sample) // _LEAK_ROWS)))
    for name in evaluation.schema.models:
        model = ModelRows(few, name, evaluation.rules[name])
        order = leaks.by_score(model)
        for at, (feature, codes) in enumerate(zip(*binned(few), strict=True)):
            if at not in found and not feature.chosen:
                what = leaks.restates(codes, model, order if feature.ordered else None)
                found |= {at: what} if what else {}
    # A column may be there twice: as numbers, and as codes.
    reasons = {binned(few)[0][at].column: why for at, why in found.items()}
    return {at: reasons[f.column] for at, f in enumerate(binned(few)[0]) if f.column in reasons}


def _parted(
    conditions: Conditions, without: Sequence[Conditions], rows: Predictions
) -> Predictions | None:
    """The rows outside some slices, sliced by whether they pass some conditions."""
    inside = passing(*binned(rows), conditions)
    own = Predictions(rows.schema, rows.truth, rows.outputs, rows.weights, rows.cluster)
    if without:
        kept = np.flatnonzero(~np.any([passing(*binned(rows), one) for one in without], axis=0))
        own, inside = some(own, kept), inside[kept]
    return replace(own, slices={_BY: inside.astype(np.uint32)}) if len(own) else None


def _in_and_out(
    evaluation: Evaluation,
    rows: Partitions[Predictions],
    conditions: Conditions,
    without: Sequence[Conditions] = (),
) -> Evaluation | None:
    """An Evaluation whose slice 1 passes some conditions; None if either slice has no rows."""
    parted = rows.map(partial(_parted, conditions, without)).persist()
    sizes = parted.collect(lambda own: np.bincount(own.slices[_BY], minlength=2))
    if not sizes or not np.sum(sizes, axis=0).all():
        return None
    return like(evaluation, parted, replace(evaluation.schema, slices={_BY: (0, 1)}, orders={}))


def _tested(
    evaluation: Evaluation,
    unseen: Partitions[Predictions],
    candidate: Candidate,
    earlier: Sequence[Conditions],
) -> list[Tried]:
    """Its tests on the unseen rows outside some earlier slices."""
    job, conditions, _ = candidate
    if (own := _in_and_out(evaluation, unseen, conditions, earlier)) is None:
        return []
    for one in job.measures:
        own.expect(job.model, one, _BY, job.against)

    def p_value(one: Measure) -> float:
        if job.against is None:
            rest, inside = own.estimates(job.model, [one], _BY)[0]
            tests = [unpaired_test(inside, rest, own.options.level)]
        else:  # It must be behind there, and further behind than elsewhere.
            (rest, _), behind = own.differences([(job.model, job.against)], one, _BY)[0]
            tests = [behind, unpaired_test(behind[0], rest, own.options.level)]
        if any(math.isnan(p) for _, p in tests):
            return math.nan
        return max(p if gap.value * one.metric.direction < 0 else 1.0 for gap, p in tests)

    found = (Tried(candidate, one, p_value(one)) for one in job.measures)
    return [one for one in found if not math.isnan(one.p_value)]


def _described(
    evaluation: Evaluation, rows: Partitions[Predictions], tests: Sequence[Tried]
) -> tuple[float, WeakSlice] | None:
    """A confirmed slice on all the rows, after the harm that it does; None if it does none."""
    (model, measures, against), conditions, surprise = tests[0].candidate
    own, given = _in_and_out(evaluation, rows, conditions), evaluation.schema.features
    assert own is not None and given is not None
    design, positive = own.design(_BY), evaluation.schema.positive or 0
    weights = design.support[1, [positive, 1 - positive]] if measures[1:] else design.weight[1:]
    values = dict(zip(measures, own.estimates(model, measures, _BY), strict=True))
    others = {one: rest.value for one, (rest, _) in values.items()}
    if against is not None:
        others = {one: own.estimates(against, [one], _BY)[0][1].value for one in measures}
    harms = {
        one: float(
            np.nan_to_num(one.metric.direction * (others[one] - values[one][1].value) * weight)
        )
        for one, weight in zip(measures, weights, strict=True)
    }
    worse = sorted(
        (one for one in tests if harms[one.measure] > 0), key=lambda t: -harms[t.measure]
    )
    saved = -sum(harm for harm in harms.values() if harm < 0)
    added = sum(harms[one.measure] for one in worse) - saved
    # More misses for fewer false alarms is what any threshold gives where the scores are low.
    if not worse or (added <= 0 and not surprise):
        return None
    (rest, inside), counted = values[worse[0].measure], evaluation.options.slice_metric is None
    texts = (one.texts(given.each[one.feature]) for one in _in_reading_order(conditions))
    return added, WeakSlice(
        model=model,
        where=tuple(dict.fromkeys(itertools.chain(given.where, *texts))),
        rows=int(design.rows[1]),
        metric=worse[0].measure.name,
        value=inside.value,
        low=inside.low,
        high=inside.high,
        rest=rest.value,
        p_adjusted=worse[0].p_value,
        added_errors=added if counted else None,
        saved_errors=saved + 0.0 if counted else None,
        also=worse[1].measure.name if worse[1:] else None,
        against=against,
        against_value=None if against is None else others[worse[0].measure],
    )


def _in_reading_order(conditions: Conditions) -> Conditions:
    return tuple(sorted(conditions, key=lambda one: (one.feature, not one.turned)))
