"""Rows that can be read in two ways, of which only all the rows together tell the right one.

Two columns of scores are probabilities, or logits to subtract. A matrix of truth is one class a
row, or multilabel. Both sums are kept until some row rules one out, so no batch decides alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.accumulate.batch import BatchSchema, CheckedBatch
from rocsolid.accumulate.sums import BatchSums, added, sums_of
from rocsolid.evaluation.options import Options
from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.one_hot import codes_of, is_one_class_a_row
from rocsolid.inputs.two_columns import Scale, joined_scale, scale_of
from rocsolid.results.errors import InputError

# So many rows that all add up to 1 are no logits, and their differences are no longer summed.
SURE_ROWS = 100_000


class Readings(NamedTuple):
    """The sums of the same rows, each unless it has been ruled out.

    Attributes:
        given: With the columns as they are: the positive class's alone, or multilabel.
        other: With two scores as their difference, or with one-hot truth as one class a row.
        scale: That of two columns of scores.
    """

    given: BatchSums | None
    other: BatchSums | None = None
    scale: Scale | None = None

    @property
    def sums(self) -> BatchSums:
        """Those that the rows call for, if they were kept."""
        as_given = self.scale not in (None, "difference")
        found = self.given if as_given else self.other or self.given
        assert found is not None
        return found

    def recoded(self, places: np.ndarray) -> "Readings":
        """The same, with the classes numbered anew."""
        given, other = (sums and sums.recoded(places) for sums in self[:2])
        return Readings(given, other, self.scale)


def other_form(form: BatchSchema) -> BatchSchema:
    """The form of the `other` sums."""
    if not form.multilabel:
        return replace(form, score_type="float64")
    pair = plain_pair(form.columns)
    keeps = "counts" if form.keeps == "label counts" else form.keeps
    return replace(form, multilabel=False, positive=pair and pair[1], keeps=keeps)


def readings_of(
    rows: CheckedBatch, form: BatchSchema, options: Options, before: Readings | None
) -> Readings:
    """The sums of some rows, in each way that is still open after those `before` them."""
    still_open = before is None or before.other is not None
    if not form.two_columns:
        classes = _one_class_a_row(rows, form, options) if form.multilabel and still_open else None
        other = classes and sums_of(classes, other_form(form), options, "probability")
        return Readings(sums_of(rows, form, options), other)
    assert rows.scores is not None
    if options.logits:  # Each column is its class's log odds, which ranks the rows by itself.
        return Readings(sums_of(rows, form, options, "probability"), None, "probability")
    own = scale_of(Scores.of(rows.scores))
    scale = joined_scale([own, (before and before.scale) or own])
    seen = len(rows.truth) + (before.sums.rows if before else 0)
    subtracted = still_open and (scale == "difference" or seen < SURE_ROWS)
    kept = not subtracted or scale != "difference"
    return Readings(
        sums_of(rows, form, options, "probability" if own == "difference" else own)
        if kept
        else None,
        sums_of(rows, form, options, "difference") if subtracted else None,
        own,
    )


def _one_class_a_row(
    rows: CheckedBatch, form: BatchSchema, options: Options
) -> CheckedBatch | None:
    cut_by_label = options.threshold is not None and other_form(form).positive is None
    if rows.scores is None or cut_by_label or options.logits:
        return None
    if rows.labelled is not None and not rows.labelled.all():
        return None
    matrices = [own for own in (rows.truth, rows.predicted) if own is not None]
    if not is_one_class_a_row(matrices, [Scores.of(rows.scores)]):
        return None
    truth, *predicted = (codes_of(own).astype(np.int32) for own in matrices)
    return rows._replace(truth=truth, predicted=predicted[0] if predicted else None, labelled=None)


def joined_readings(
    parts: Sequence[Readings], form: BatchSchema, options: Options, max_bins: int | None
) -> Readings:
    """The sum of parts whose classes are numbered alike, in each way that all of them have."""

    def total(each: list[BatchSums | None], own: BatchSchema) -> BatchSums | None:
        found = [sums for sums in each if sums is not None]
        return added(found, own, options, max_bins) if len(found) == len(each) else None

    scales = [part.scale for part in parts if part.scale]
    scale = joined_scale(scales) if scales else None
    other = total([part.other for part in parts], other_form(form))
    given = None if other and scale == "difference" else total([p.given for p in parts], form)
    if given is None and other is None:
        raise InputError(
            "One Accumulator ranks two columns of scores by their difference, and the other by "
            "one column, since it holds probabilities or was saved by an earlier release. Give "
            "both the same kind of scores."
        )
    return Readings(given, other, scale)
