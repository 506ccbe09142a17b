"""All that a report needs of some rows, as sums that add up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rocsolid.accumulate.batch import Form, Rows
from rocsolid.inputs.numbers import Scores, flagged, rows_off_one
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.arrays import sums_by, transposed
from rocsolid.kernels.counting import count_pairs, true_class_ranks
from rocsolid.kernels.histogram import Histogram, merged
from rocsolid.report.options import Options
from rocsolid.results.types import Array
from rocsolid.summaries.probabilities import Probabilities

LOSSES = ("brier", "log_loss")


class Tally(NamedTuple):
    """The distinct rows of a table of small integers, each with its weight and squared weight."""

    keys: Array
    weight: Array
    square: Array

    @classmethod
    def of(cls, keys: Array, weight: Array | None, square: Array | None) -> "Tally":
        """Add up equal rows."""
        if keys.dtype == np.uint8:
            rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
            _, first, codes = np.unique(rows, return_index=True, return_inverse=True)
            total = sums_by(codes, weight, len(first))
            return cls(
                keys[first], total, total if square is None else sums_by(codes, square, len(first))
            )
        first_size, second_size = (int(column.max()) + 1 for column in keys.T)
        cells = count_pairs(keys[:, 0], keys[:, 1], (first_size, second_size), weight, square)
        return cls(np.stack(cells[:2], axis=1).astype(np.int64), cells.weight, cells.square)

    @classmethod
    def merged(cls, parts: Sequence["Tally"]) -> "Tally":
        """The sum of some tallies."""
        return cls.of(*map(np.concatenate, zip(*parts, strict=True)))


class Digest(NamedTuple):
    """The sums.

    Attributes:
        outcomes: By true class, and by twice the predicted or top class plus 1 if the score passes
            the threshold. For multilabel rows, by the packed bits of the truth and prediction.
        ranks: By how many classes outscore the true one, and how many share its score.
        histograms: One for each class; one in all where there is a positive class.
        losses: The Moments of each loss and the calibration Bins, if every score is a probability.
    """

    rows: int
    outcomes: Tally
    ranks: Tally | None
    histograms: Sequence[Histogram]
    ends: Array  # The least and the greatest score, if there are any.
    losses: Mapping[str, Array]

    def recoded(self, places: Array) -> "Digest":
        """The same, with the classes numbered anew."""
        keys = self.outcomes.keys
        if keys.dtype == np.uint8:
            return self
        moved = np.stack(
            [places[keys[:, 0]], 2 * places[keys[:, 1] >> 1] + (keys[:, 1] & 1)], axis=1
        )
        return self._replace(outcomes=self.outcomes._replace(keys=moved))


def passes(scores: Array, options: Options) -> Array:
    """Whether each score passes the declared threshold, or else 0.5."""
    threshold = options.threshold_of("")
    return flagged(
        scores, 0.5 if threshold is None else threshold, options.strict, options.lower("")
    )


def digest(rows: Rows, form: Form, options: Options) -> Digest:
    """The sums of some rows. Its histograms are not in order until it is `added`."""
    sample = Sample(rows.weight)
    lower = options.lower("")
    truth, scores, said, _ = rows
    weights = sample.weight, sample.square
    flags = np.zeros(len(truth), bool)
    ranks = None
    histograms = []
    ends = np.empty(0)
    losses = {}
    if scores is not None:
        checked = Scores.of(scores)
        are_probabilities = checked.are_probabilities and not lower
        if form.columns and not form.multilabel:
            are_probabilities = are_probabilities and not rows_off_one(scores).any()
            said = (np.argmin if lower else np.argmax)(scores, axis=1) if said is None else said
        if form.positive is not None:
            values = scores[:, form.columns.index(form.positive)].copy() if form.columns else scores
            sides = (
                truth == form.classes.index(form.positive)
                if form.positive in form.classes
                else flags
            )[None]
            flags = passes(values, options)
            columns = values[None]
            checked = Scores.of(values)
            probabilities = Probabilities("binary", sides[0], values, sample)
        elif form.multilabel:
            said = (
                passes(scores, options) if said is None or options.threshold is not None else said
            )
            columns, sides = transposed(scores), truth.T
            probabilities = Probabilities("multilabel", sides, columns, sample)
        else:
            columns = transposed(scores)
            sides = truth == np.arange(len(form.columns))[:, None]
            probabilities = Probabilities("multiclass", truth, columns, sample)
            ranks = Tally.of(
                np.stack(true_class_ranks(columns, truth), axis=1).astype(np.int64), *weights
            )
        histograms = [
            Histogram.of_rows(side, column, *weights)
            for side, column in zip(sides, columns, strict=True)
        ]
        ends = np.array([checked.low, checked.high])
        losses = _losses(probabilities) if are_probabilities else {}
    if form.multilabel:
        assert said is not None
        keys = np.packbits(np.hstack([truth, said]), axis=1)
    else:
        keys = np.stack([truth, 2 * (0 if said is None else said) + flags], axis=1).astype(np.int64)
    size = len(truth) if rows.weight is None or sample.sampling else int(rows.weight.sum())
    return Digest(size, Tally.of(keys, *weights), ranks, histograms, ends, losses)


def _losses(rows: Probabilities) -> dict[str, Array]:
    by_class = 0.5 if rows.kind == "binary" else None  # Kept apart, for any prevalence later.
    moments = {name: np.array(rows.row_mean(name, by_class).moments()) for name in LOSSES}
    return moments | {"bins": np.array(rows.bins)}


def added(parts: Sequence[Digest], form: Form, options: Options, max_bins: int | None) -> Digest:
    """The sum of digests whose classes are numbered alike."""

    def merge(histograms: tuple[Histogram, ...]) -> Histogram:
        cut = form.positive is not None and max_bins is not None
        return merged(
            histograms,
            max_bins,
            passes(np.concatenate([h.low for h in histograms]), options) if cut else None,
        )

    by_class = list(zip(*(part.histograms for part in parts), strict=True))
    work = sum(len(bins.low) for part in parts for bins in part.histograms) * (len(by_class) > 1)
    ranks = [part.ranks for part in parts if part.ranks is not None]
    ends = np.concatenate([part.ends for part in parts])
    names = parts[0].losses if all(part.losses for part in parts) else ()
    return Digest(
        sum(part.rows for part in parts),
        Tally.merged([part.outcomes for part in parts]),
        Tally.merged(ranks) if ranks else None,
        threads.run(merge, by_class, work),
        np.sort(ends)[[0, -1]] if len(ends) else ends,
        {name: np.add.reduce([part.losses[name] for part in parts]) for name in names},
    )
