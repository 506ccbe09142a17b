"""Propose slices, from the rows that are searched."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid._core.arrays import sums_by
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inputs.features import Feature
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.metric import Measure
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import KeptInfluence
from rocsolid.results.types import Array
from rocsolid.search.beam import BeamSearch, Conditions, passing
from rocsolid.search.split import like, some

MOST_SLICES = 5  # For each model.
_MOST_SURPRISES = 2
_FIRST_SCORE, _LATER_SCORE = 6, 14  # The least that is worth a test.
_SCORE_BINS, _ROWS_A_BIN = 40, 50
Harms = tuple[Array, Array, Array]  # Each row's side, its harm, and whether it has any bearing.


class Job(NamedTuple):
    """A model to find fault with: by itself, or `against` another. Two measures are the misses and
    the false alarms."""

    model: str
    measures: tuple[Measure, ...]
    against: str | None = None


class Candidate(NamedTuple):
    """A slice. It is a `surprise` if its errors are more than the model's own scores foretell."""

    job: Job
    conditions: Conditions
    surprise: bool


def binned(rows: Predictions) -> tuple[Sequence[Feature], Sequence[Array]]:
    """The features of some rows, and the rows' bins in each."""
    assert rows.schema.features and rows.binned
    return rows.schema.features.each, rows.binned.codes


def is_near_copy(first: Array, second: Array) -> bool:
    """Whether two sets of rows are much the same, or one is a large part of the other."""
    both, a, b = (np.count_nonzero(one) for one in (first & second, first, second))
    return bool(both > 0.4 * (a + b - both) or (both > 0.8 * min(a, b) and both > 0.2 * max(a, b)))


def candidates(
    evaluation: Evaluation, sample: Predictions, usable: Sequence[int], job: Job
) -> Iterator[Candidate]:
    """Where the errors gather; and then where the scores do not foretell them.

    Errors gather near any threshold, however good the model. A flaw may add fewer than that, and
    may trade one kind of error for the other.
    """
    by_errors = partial(_influences, evaluation, job)
    found = [*_in_turn(sample, usable, by_errors, _FIRST_SCORE, MOST_SLICES)]
    yield from (Candidate(job, conditions, False) for conditions, _ in found)
    if (
        len(job.measures) == 2
        and job.against is None
        and evaluation.schema.models[job.model].scored
    ):
        by_surprise = partial(_surprises, evaluation, job.model)
        for conditions, inside in _in_turn(
            sample, usable, by_surprise, _LATER_SCORE, _MOST_SURPRISES
        ):
            if not any(np.count_nonzero(inside ^ other) < inside.sum() / 2 for _, other in found):
                yield Candidate(job, conditions, True)


def _in_turn(
    sample: Predictions,
    usable: Sequence[int],
    harms_of: Callable[[Predictions], Harms],
    least: float,
    most: int,
) -> Iterator[tuple[Conditions, Array]]:
    """The best slice and its rows, then the best among the rows that are left, and so on."""
    features, codes = binned(sample)
    table, chosen = np.stack([codes[at] for at in usable]), [features[at] for at in usable]
    left, bare = np.arange(len(sample)), replace(sample, binned=None)
    sides, terms = np.zeros(len(sample), np.uint8), np.zeros((len(sample), 4))
    for _ in range(most):
        rows = some(bare, left)
        sides[left], harm, bears = harms_of(rows)
        weight = rows.weights.filled(len(rows))
        counts = 1 if rows.weights.sampling else weight
        terms[left, 0], terms[left, 2] = weight * harm, bears * counts
        terms[left, 1] = np.square(weight * harm) / counts
        found = BeamSearch(chosen, table, left, sides, terms).best()
        if found is None or found.score < least:
            return
        conditions = tuple(one._replace(feature=usable[one.feature]) for one in found.conditions)
        yield conditions, (inside := passing(features, codes, conditions))
        least, left = _LATER_SCORE, left[~inside[left]]
        if not len(left):
            return


def _influences(evaluation: Evaluation, job: Job, rows: Predictions) -> Harms:
    own = like(evaluation, rows, replace(rows.schema, slices={}))
    models = [job.model] if job.against is None else [job.model, job.against]
    needs = [KeptInfluence(own.plan.estimate(job.model, one).measure) for one in job.measures]
    for need in needs:
        own.plan.add(need, models)
    side, harm = np.zeros(len(rows), np.uint8), np.zeros(len(rows))
    bears = np.zeros(len(rows), bool)
    for at, need in enumerate(needs):
        first, *other = (np.nan_to_num(own.get(need, model).at(0)) for model in models)
        mine = np.abs(first) + (np.abs(other[0]) if other else 0) > 1e-12 / len(rows)
        # In rows' worth, so that the harms of two sides add up as their errors do.
        size = rows.weights.filled(len(rows))[mine].sum()
        harm -= need.measure.metric.direction * size * (first - other[0] if other else first)
        side[mine], bears[mine] = at, True
    return side, harm, bears


def _surprises(evaluation: Evaluation, name: str, rows: Predictions) -> Harms:
    """Each row's error less the share of errors among rows of about its score."""
    model = ModelRows(rows, name, evaluation.rules[name])
    wrong, scores = model.rightness() > 0, model.scores.values
    count = min(max(len(rows) // _ROWS_A_BIN, 1), _SCORE_BINS)
    edges = np.sort(scores[:: len(rows) // 20_000 + 1])
    side = model.predicted.clip(max=1).astype(np.uint8)
    bins = 2 * edges[np.arange(1, count) * len(edges) // count].searchsorted(scores) + side
    weight = rows.weights.filled(len(rows)).astype(np.float64)
    errors, sizes = (sums_by(bins, own, 2 * count) for own in (weight * wrong, weight))
    harm = wrong - (errors / np.maximum(sizes, 1e-300)).take(bins)
    return side, harm, np.ones(len(rows), bool)
