"""All that a report needs of some rows, as sums that add up."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import sums_by, transposed
from rocsolid._core.counting import count_pairs, true_class_ranks
from rocsolid._core.histogram import EXACT, Histogram, merged
from rocsolid._core.keys import Scores
from rocsolid._core.logits import Logits, expit, logit, within_reach
from rocsolid._core.moments import moment_sums
from rocsolid._core.weights import Weights
from rocsolid.accumulate.batch import BatchSchema, CheckedBatch
from rocsolid.evaluation.given_thresholds import thresholds_for
from rocsolid.evaluation.options import Options
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.tasks import top_classes
from rocsolid.inputs.two_columns import Scale, one_score
from rocsolid.measures.outcomes import label_counts
from rocsolid.measures.probabilities import Probabilities
from rocsolid.results.types import Array

LOSSES = ("brier", "log_loss")


class Tally(NamedTuple):
    """The distinct rows of a table of small integers, each with its weight and squared weight."""

    keys: Array
    weight: Array
    square: Array

    @classmethod
    def of(cls, keys: Array, weights: Weights) -> "Tally":
        """Add up equal rows."""
        weight, square = weights.values, weights.squares
        if keys.dtype == np.uint8:
            rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
            _, first, codes = np.unique(rows, return_index=True, return_inverse=True)
            total = sums_by(codes, weight, len(first))
            return cls(
                keys[first], total, total if square is None else sums_by(codes, square, len(first))
            )
        first_size, second_size = (int(column.max()) + 1 for column in keys.T)
        cells = count_pairs(keys[:, 0], keys[:, 1], (first_size, second_size), weights)
        return cls(np.stack(cells[:2], axis=1).astype(np.int64), cells.weight, cells.square)

    @classmethod
    def merged(cls, parts: Sequence["Tally"]) -> "Tally":
        """The sum of some tallies."""
        keys, weight, square = map(np.concatenate, zip(*parts, strict=True))
        return cls.of(keys, Weights(weight, True, square))

    def weights(self, sampling: bool) -> Weights:
        """The weights of its distinct rows."""
        return Weights(self.weight, sampling, self.square)


class BatchSums(NamedTuple):
    """The sums.

    Attributes:
        outcomes: By true class, and by twice the predicted or top class plus 1 if the score passes
            the threshold. For multilabel rows, by the packed bits of the truth, the prediction and
            any that say what is labelled; or, of label counts alone, by label and tp, fp, fn or tn.
        ranks: By how many classes outscore the true one, and how many share its score.
        histograms: One for each class; one in all where there is a positive class.
        losses: The Moments of each loss and the calibration Bins, if every score is a probability.
        logits: Those of a single probability, once its histogram is binned and no longer has them.
    """

    rows: int
    outcomes: Tally
    ranks: Tally | None
    histograms: Sequence[Histogram]
    ends: Array  # The least and the greatest score, if there are any.
    losses: Mapping[str, Array]
    logits: Logits | None = None

    def logits_of(self, place: int, given: bool) -> Logits | None:
        """Those of one histogram, whose scores they are if `given`, if they are still to be had."""
        if (bins := self.histograms[place]).grid != EXACT:
            return self.logits
        positive, scores, weights = bins.as_rows(False)
        return Logits.of(positive, (within_reach if given else logit)(scores.values), weights)

    def recoded(self, places: Array) -> "BatchSums":
        """The same, with the classes numbered anew. Those of columns keep their places."""
        keys = self.outcomes.keys
        if (places == np.arange(len(places))).all():
            return self
        moved = np.stack(
            [places[keys[:, 0]], 2 * places[keys[:, 1] >> 1] + (keys[:, 1] & 1)], axis=1
        )
        return self._replace(outcomes=self.outcomes._replace(keys=moved))


def shown(scores: Array, options: Options) -> Array:
    """The scores that thresholds are set on."""
    return expit(scores) if options.logits else scores


def passes(scores: Array, form: BatchSchema, options: Options) -> Array:
    """Whether each score passes the declared threshold, or else 0.5."""
    cut = thresholds_for(options.threshold, form.columns, options.logits)
    return flagged(
        shown(scores, options), 0.5 if cut is None else cut, options.strict, options.lower("")
    )


def sums_of(
    rows: CheckedBatch, form: BatchSchema, options: Options, scale: Scale | None = None
) -> BatchSums:
    """The sums of some rows. Its histograms are not in order until it is `added`.

    Two columns of scores are made one on this `scale`.
    """
    (truth, scores, predicted, weight, labelled), lower = rows, options.lower("")
    weights, flags = Weights(weight, form.sampling), np.zeros(len(truth), bool)
    ranks, histograms, ends, losses = None, [], np.empty(0), {}
    if scores is not None:
        checked = Scores.of(scores)
        are_probabilities, happened = checked.are_probabilities, truth
        if form.columns and not form.multilabel:
            top, add_up = top_classes(checked, lower)
            are_probabilities &= add_up and scale != "difference"
            predicted = top.astype(np.int64) if predicted is None else predicted
        if form.positive is not None:
            if scale and form.two_columns:
                checked = one_score(scores, form.columns.index(form.positive), scale)
            elif form.columns:
                checked = Scores.of(scores[:, form.columns.index(form.positive)].copy())
            seen = form.positive in form.classes
            happened = truth == form.classes.index(form.positive) if seen else flags
            flags = passes(checked.values, form, options)
        elif form.multilabel and (predicted is None or options.threshold is not None):
            predicted = passes(scores, form, options)
        if form.keeps == "all":
            histograms = _histograms(happened, checked.values, weights, labelled)
            if happened.ndim < checked.values.ndim:
                ranks = Tally.of(true_class_ranks(scores, truth).T, weights)
        ends = np.array(checked[1:])
        # With a positive class, the rule that predicts it depends on whether there are losses.
        needed = form.keeps == "all" or form.positive is not None
        if needed and (are_probabilities or options.logits) and not lower:
            log_odds = checked.values if options.logits else None
            values = shown(checked.values, options)
            losses = _losses(Probabilities(happened, values, None, log_odds, labelled), weights)
    if form.multilabel:
        assert predicted is not None
        outcomes = _label_outcomes(rows._replace(predicted=predicted), weights, form)
    else:
        keys = np.array([truth, flags if predicted is None else 2 * predicted + flags]).T
        outcomes = Tally.of(keys, weights)
    size = len(truth) if weight is None or form.sampling else int(weight.sum())
    return BatchSums(size, outcomes, ranks, histograms, ends, losses)


def _histograms(
    truth: Array, scores: Array, weights: Weights, labelled: Array | None
) -> list[Histogram]:
    """One for each column of scores."""
    if scores.ndim == 1:
        return [Histogram.of_rows(truth, scores, weights)]
    sides = truth.T if truth.ndim == 2 else truth == np.arange(scores.shape[1])[:, None]
    used: Any = [np.s_[:]] * len(sides) if labelled is None else labelled.T
    each = zip(sides, transposed(scores), used, strict=True)
    return [Histogram.of_rows(side[at], own[at], weights.take(at)) for side, own, at in each]


def _label_outcomes(rows: CheckedBatch, weights: Weights, form: BatchSchema) -> Tally:
    truth, _, predicted, _, labelled = rows
    assert predicted is not None
    predicted = predicted if labelled is None else predicted & labelled
    if form.keeps != "label counts":
        bits = [truth, predicted] if labelled is None else [truth, predicted, labelled]
        return Tally.of(np.packbits(np.hstack(bits), axis=1), weights)
    weight, square = (
        np.array(label_counts(truth, predicted, own, labelled)).T
        for own in (weights.values, weights.squares if weights.sampling else weights.values)
    )
    used = weight.nonzero()
    return Tally(np.transpose(used), weight[used], square[used])


def _losses(rows: Probabilities, weights: Weights) -> dict[str, Array]:
    """With one score, negatives and positives are kept apart, for any prevalence later."""
    strata = (rows.truth.astype(np.uint32), 2) if rows.values.ndim == 1 else (None, 1)
    values = zip(LOSSES, (rows.brier(), rows.log_loss()), strict=True)
    by_cell = weights.times(None if rows.labelled is None else rows.labelled.mean(axis=1))
    moments = {name: moment_sums(own, by_cell, *strata)[:, None] for name, own in values}
    return moments | {"bins": rows.bin_sums(weights, None, 1)}


def added(
    parts: Sequence[BatchSums], form: BatchSchema, options: Options, max_bins: int | None
) -> BatchSums:
    """The sum of parts whose classes are numbered alike."""

    cut = form.positive is not None and max_bins is not None
    merge = partial(
        merged, most=max_bins, side=partial(passes, form=form, options=options) if cut else None
    )
    by_class = list(zip(*(part.histograms for part in parts), strict=True))
    work = sum(len(bins.low) for part in parts for bins in part.histograms) * (len(by_class) > 1)
    ranks = [part.ranks for part in parts if part.ranks is not None]
    ends = np.concatenate([part.ends for part in parts])
    names = parts[0].losses if all(part.losses for part in parts) else ()
    histograms, logits = threads.run(merge, by_class, work), None
    if names and histograms and form.positive is not None and histograms[0].grid != EXACT:
        each = [own for part in parts if (own := part.logits_of(0, options.logits))]
        logits = Logits.merged(each) if len(each) == len(parts) else None
    return BatchSums(
        sum(part.rows for part in parts),
        Tally.merged([part.outcomes for part in parts]),
        Tally.merged(ranks) if ranks else None,
        histograms,
        np.sort(ends)[[0, -1]] if len(ends) else ends,
        {name: np.add.reduce([part.losses[name] for part in parts]) for name in names},
        logits,
    )
