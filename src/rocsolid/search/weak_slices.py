"""Find weak slices on one part of the rows, and confirm them on the other."""

import math
from collections.abc import Iterator, Sequence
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
from rocsolid.inputs.features import UNREADABLE, Feature
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure, measure_of
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import KeptInfluence
from rocsolid.results.errors import InputError, option
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Frozen
from rocsolid.results.types import Array
from rocsolid.results.weak_slices import SliceSearch, WeakSlice
from rocsolid.search import leaks
from rocsolid.search.beam import Conditions, Search, passing
from rocsolid.search.split import Split, like, some

MOST_SLICES = 5  # For each model.
_WORTH_A_TEST = 6, 12  # The least score of a model's first slice, and of a later one.
_LEAK_ROWS = 20_000
_BY = "slice"


class Job(NamedTuple):
    """A model to find fault with: by itself, or `against` another. Two measures have no row in
    common."""

    model: str
    measures: tuple[Measure, ...]
    against: str | None = None


class Tried(NamedTuple):
    """A slice that was found, and its test on one measure."""

    job: Job
    conditions: Conditions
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
    tried = []
    for job in jobs if sample is not None and usable and unseen.collect(len) else ():
        assert sample is not None
        found = [*_candidates(evaluation, sample, usable, job)]
        for at, conditions in enumerate(found):
            tried += _tested(evaluation, unseen, job, conditions, found[:at])
    risk, adjusted = 1 - evaluation.options.level, holm([one.p_value for one in tried])
    confirmed: dict[tuple[Job, Conditions], list[Tried]] = {}
    for one, p_value in zip(tried, adjusted, strict=True):
        if p_value < risk:
            confirmed.setdefault(one[:2], []).append(one._replace(p_value=p_value))
    kept = [] if sample is None else _said_once(sample, [*confirmed])
    described = filter(None, (_described(evaluation, rows, confirmed[key]) for key in kept))
    searched = 0 if sample is None else _count(sample)
    columns = dict.fromkeys(given.each[at].column for at in usable)
    left_out = {given.each[at].column: own for at, own in why.items()}
    left_out = {name: own for name, own in left_out.items() if name not in columns}
    return (
        tuple(one for _, one in sorted(described, key=lambda own: -own[0])),
        SliceSearch(
            tuple(columns),
            Frozen({**given.left_out, **left_out}),
            searched,
            total - searched,
            len(tried),
        ),
    )


def _said_once(
    sample: Predictions, found: Sequence[tuple[Job, Conditions]]
) -> list[tuple[Job, Conditions]]:
    """Where a model falls behind another, that says too that it is weak there."""
    inside = {key: passing(*_features(sample), key[1]) for key in found}
    behind = [key for key in found if key[0].against is not None]
    return [
        key
        for key in found
        if key in behind
        or not any(
            o[0].model == key[0].model and _is_near_copy(inside[key], inside[o]) for o in behind
        )
    ]


def _count(rows: Predictions) -> int:
    counts = None if rows.weights.sampling else rows.weights.values
    return len(rows) if counts is None else int(counts.sum())


def _features(rows: Predictions) -> tuple[Sequence[Feature], Sequence[Array]]:
    assert rows.schema.features and rows.binned
    return rows.schema.features.each, rows.binned.codes


def _unfit(
    evaluation: Evaluation, rows: Partitions[Predictions], sample: Predictions | None
) -> dict[int, str]:
    """The features that the rows show should not be searched, by place, with the reasons."""
    odd = rows.reduce(
        lambda own: np.array([(codes == UNREADABLE).any() for codes in _features(own)[1]], bool),
        np.logical_or.reduce,
    )
    found = dict.fromkeys(odd.nonzero()[0].tolist(), "text among numbers or dates")
    if sample is None:
        return found
    few = some(sample, np.arange(0, len(sample), -(-len(sample) // _LEAK_ROWS)))
    for name in evaluation.schema.models:
        model = ModelRows(few, name, evaluation.rules[name])
        order = leaks.by_score(model)
        for at, (feature, codes) in enumerate(zip(*_features(few), strict=True)):
            if at not in found and not feature.chosen:
                what = leaks.restates(codes, model, order if feature.ordered else None)
                found |= {at: what} if what else {}
    # A column may be there twice: as numbers, and as codes.
    reasons = {_features(few)[0][at].column: why for at, why in found.items()}
    return {at: reasons[f.column] for at, f in enumerate(_features(few)[0]) if f.column in reasons}


def _harms(evaluation: Evaluation, rows: Predictions, job: Job) -> tuple[Array, Array]:
    """Each row's side and terms, as a Search takes them."""
    own = like(evaluation, replace(rows, binned=None), replace(rows.schema, slices={}))
    models = [job.model] if job.against is None else [job.model, job.against]
    needs = [KeptInfluence(own.plan.estimate(job.model, one).measure) for one in job.measures]
    for need in needs:
        own.plan.add(need, models)
    side, harm, bears = (
        np.zeros(len(rows), np.uint8),
        np.zeros(len(rows)),
        np.zeros(len(rows), bool),
    )
    for at, need in enumerate(needs):
        first, *other = (np.nan_to_num(own.get(need, model).at(0)) for model in models)
        mine = np.abs(first) + (np.abs(other[0]) if other else 0) > 1e-12 / len(rows)
        # In rows' worth, so that the harms of two sides add up as their errors do.
        size = rows.weights.filled(len(rows))[mine].sum()
        harm -= need.measure.metric.direction * size * (first - other[0] if other else first)
        side[mine], bears[mine] = at, True
    weight, terms = rows.weights.filled(len(rows)), np.zeros((len(rows), 4))
    terms[:, 0] = weight * harm
    terms[:, 1] = terms[:, 0] * (terms[:, 0] if rows.weights.sampling else harm)
    terms[:, 2] = bears if rows.weights.sampling else bears * weight
    return side, terms


def _candidates(
    evaluation: Evaluation, sample: Predictions, usable: Sequence[int], job: Job
) -> Iterator[Conditions]:
    """The best slice, then the best among the rows that are left, and so on."""
    features, codes = _features(sample)
    table, chosen = np.stack([codes[at] for at in usable]), [features[at] for at in usable]
    left, earlier = np.arange(len(sample)), list[Array]()
    bare = replace(sample, binned=None)
    side, terms = np.zeros(len(sample), np.uint8), np.zeros((len(sample), 4))
    for turn in range(MOST_SLICES):
        side[left], terms[left] = _harms(evaluation, some(bare, left), job)
        found = Search(chosen, table, left, side, terms).best()
        if found is None or found.score < _WORTH_A_TEST[turn > 0]:
            return
        conditions = tuple(one._replace(feature=usable[one.feature]) for one in found.conditions)
        inside = passing(features, codes, conditions)
        if not any(_is_near_copy(inside, other) for other in earlier):
            yield conditions
        earlier.append(inside)
        if not len(left := left[~inside[left]]):
            return


def _is_near_copy(first: Array, second: Array) -> bool:
    return bool(np.count_nonzero(first & second) > 0.4 * np.count_nonzero(first | second))


def _parted(
    conditions: Conditions, without: Sequence[Conditions], rows: Predictions
) -> Predictions | None:
    """The rows outside some slices, sliced by whether they pass some conditions."""
    inside = passing(*_features(rows), conditions)
    own = Predictions(rows.schema, rows.truth, rows.outputs, rows.weights, rows.cluster)
    if without:
        kept = np.flatnonzero(~np.any([passing(*_features(rows), one) for one in without], axis=0))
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
    job: Job,
    conditions: Conditions,
    earlier: Sequence[Conditions],
) -> list[Tried]:
    """Its tests on the unseen rows that no earlier slice holds, so that it must stand alone."""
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

    found = (Tried(job, conditions, one, p_value(one)) for one in job.measures)
    return [one for one in found if not math.isnan(one.p_value)]


def _described(
    evaluation: Evaluation, rows: Partitions[Predictions], tests: Sequence[Tried]
) -> tuple[float, WeakSlice] | None:
    """A confirmed slice on all the rows, after the harm that it does."""
    (model, measures, against), conditions = tests[0][:2]
    own, given = _in_and_out(evaluation, rows, conditions), evaluation.schema.features
    assert own is not None and given is not None
    design, positive = own.design(_BY), evaluation.schema.positive
    harms: list[tuple[float, Tried, Estimate, float, float | None]] = []
    for test in tests:
        rest, inside = own.estimates(model, [test.measure], _BY)[0]
        other = None if against is None else own.estimates(against, [test.measure], _BY)[0][1].value
        weight = design.weight[1]
        if len(measures) == 2 and positive is not None:
            weight = design.support[1, positive if test.measure == measures[0] else 1 - positive]
        gap = test.measure.metric.direction * (
            (rest.value if other is None else other) - inside.value
        )
        harms += [(float(gap * weight), test, inside, rest.value, other)] if gap > 0 else []
    if not harms:
        return None
    harms.sort(key=lambda one: -one[0])
    (_, test, inside, rest_value, other), total = harms[0], sum(one[0] for one in harms)
    return total, WeakSlice(
        model,
        (
            *given.where,
            *(one.text(given.each[one.feature]) for one in _in_reading_order(conditions)),
        ),
        int(design.rows[1]),
        test.measure.name,
        inside.value,
        inside.low,
        inside.high,
        rest_value,
        test.p_value,
        total if evaluation.options.slice_metric is None else None,
        harms[1][1].measure.name if len(harms) > 1 else None,
        against,
        other,
    )


def _in_reading_order(conditions: Conditions) -> Conditions:
    return tuple(sorted(conditions, key=lambda one: (one.feature, not one.turned)))
