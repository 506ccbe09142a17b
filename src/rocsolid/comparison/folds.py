"""Folds of cross-validation, repeated or not, with Nadeau and Bengio's correction."""

import math
import zlib
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid.comparison.layout import Key
from rocsolid.comparison.plans import Piece, grouped
from rocsolid.comparison.questions import Questions
from rocsolid.comparison.reading import PieceReader
from rocsolid.comparison.repeats import (
    Place,
    Repeat,
    Repeats,
    added,
    mean_arms,
    plain_mean,
    sizes_of,
    with_arms,
)
from rocsolid.comparison.samples import Sample
from rocsolid.engines.matching import id_hashes, ids_of
from rocsolid.evaluation.answers import Test
from rocsolid.inference.bounds import critical
from rocsolid.inference.repeats import corrected_variance
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.statistics import Pair
from rocsolid.report.checks import finding
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import sentences, tr
from rocsolid.results.text import percent
from rocsolid.results.types import Array, Label
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.pooling import same_truth

METHOD = "nadeau-bengio"
_SKETCH = 2000


class TestSet(NamedTuple):
    """Enough of some rows to tell whether others are the same, or overlap them.

    Attributes:
        leading: A number for the truth of each of the first rows.
        sketch: For the ids whose hashes are least, each hash and that number; None with no ids.
    """

    fold: Label | None
    rows: int
    leading: Array
    sketch: Array | None

    @classmethod
    def of(cls, sample: Sample, fold: Label | None) -> "TestSet":
        """That of a sample."""
        plan, rows = sample.first.plan, sample.first.rows.partitions(named=True)
        size = sum(rows.collect(len))
        leading = _marks(next(rows.in_turn()))[:_SKETCH].copy()
        if plan.id is None or Columns(plan.tables[0])[plan.id.column].counts_rows:
            return cls(fold, size, leading, None)
        sketch = rows.reduce(
            lambda own: _least([np.stack([id_hashes(ids_of(own)), _marks(own)], axis=1)]), _least
        )
        return cls(fold, size, leading, sketch)

    @property
    def identity(self) -> Hashable:
        """What only the same rows share. With no ids, sorted labels say nothing across folds."""
        if self.sketch is not None:
            return self.rows, self.sketch.tobytes()
        telling = same_truth([self.leading, self.leading])
        return self.rows, self.leading.tobytes(), None if telling else self.fold


def _marks(rows: Predictions) -> Array:
    spelt = (ascii(label).encode() for label in rows.schema.labels)
    marks = np.array([*map(zlib.crc32, spelt)], np.uint64)
    return np.asarray(rows.truth @ marks if rows.schema.multilabel else marks[rows.truth])


def _least(sketches: list[Array]) -> Array:
    both = np.concatenate(sketches)
    if len(both) > _SKETCH:
        both = both[both[:, 0] <= np.partition(both[:, 0], _SKETCH)[_SKETCH]]
    return np.unique(both, axis=0)[:_SKETCH]


def _test_share(sets: Sequence[TestSet]) -> float:
    """The share of all the rows that each of one repetition's sets holds.

    Sets that share ids are random splits, or several repetitions. Ids that start again in each
    fold show themselves by naming rows of different classes, and say nothing.
    """
    sketches = [one.sketch for one in sets if one.sketch is not None]
    if len(sketches) < len(sets):
        return 1 / len(sets)
    cut = min((own[-1, 0] for own in sketches if len(own) == _SKETCH), default=np.iinfo("u8").max)
    seen = np.concatenate([own[own[:, 0] <= cut] for own in sketches])
    ids = len(np.unique(seen[:, 0]))
    return (len(seen) / ids if ids == len(np.unique(seen, axis=0)) else 1) / len(sets)


def cells_of(pieces: Sequence[Piece]) -> dict[Key, list[Piece]]:
    """The pieces that must share their rows. Where the models have different runs, those cannot
    be repetitions of the splitting, and a fold is the same in all."""
    models = grouped(pieces, lambda key: key.model)
    runs = {model: dict.fromkeys(piece.key.run for piece in own) for model, own in models.items()}
    alike = len({*map(frozenset, runs.values())}) == 1
    cells = grouped(pieces, lambda key: key._replace(model=None, run=key.run if alike else None))
    for key, own in cells.items():
        had = {(piece.key.model, piece.key.run) for piece in own}
        wanted = ((m, run) for m in runs for run in ([key.run] if alike else runs[m]))
        if lacking := next((one for one in wanted if one not in had), None):
            absent = key._replace(model=lacking[0], run=lacking[1])
            raise InputError(
                f"There are no predictions for {absent.text}, as there are in {own[0].name}. "
                "Every model must be tested on every fold."
            )
    return cells


class Folds(Repeats):
    """Each model's mean over test sets. Runs on the same test set are first averaged."""

    over = "folds"

    def __init__(self, reader: PieceReader, pieces: Sequence[Piece], questions: Questions) -> None:
        records, sizes = [], []
        self._sets: dict[Hashable, tuple[int, Label | None]] = {}  # Each one's place and fold.
        self._set_of: dict[str, list[int]] = {}  # For each of a model's records.
        cells, first = cells_of(pieces), []
        for key, own in cells.items():
            sample = Sample(reader, own, 1)
            place = self._place(tested := TestSet.of(sample, key.fold))
            for record in sample.each(partial(Repeat.of, questions=questions)):
                records.append(record)
                for model in record.estimates:
                    self._set_of.setdefault(model, []).append(place)
            if key.run == next(iter(cells)).run:
                first.append(tested)
                sizes.append(sizes_of(sample.first.evaluation))
        super().__init__(records, questions.options)
        self._check_models()
        self.sizes, self._share = added(sizes, self.schema), _test_share(first)
        if self._share >= 1:
            raise InputError(
                f"{next(iter(cells)).text} has no other fold beside it. Give every run its folds."
            )
        message = tr(
            "Each of the {n:,} test sets is taken to hold {share} of the rows, and the models to "
            "be trained on the rest.",
            n=len(self._sets),
            share=percent(self._share),
        )
        if any(one.sketch is None for one in first):
            advice = tr(
                "If they are random splits or repeated folds, the test is too bold: add an id "
                "column, which shows how they overlap."
            )
            message = sentences(message, advice)
        self.assumptions.append(finding("test-share", message, share=self._share))

    def _place(self, found: TestSet) -> int:
        """Its place among the distinct test sets."""
        place, fold = self._sets.setdefault(found.identity, (len(self._sets), found.fold))
        if fold != found.fold and len(self._sets) == 1:
            raise InputError(
                f"Folds {quoted(fold)} and {quoted(found.fold)} hold the same test rows, so they "
                f"are runs. Write {{run}} for {{fold}}, or {option('run')} for {option('fold')}."
            )
        return place

    def _check_models(self) -> None:
        for model, places in self._set_of.items():
            had = set(places)
            if lacking := [fold for place, fold in self._sets.values() if place not in had]:
                raise InputError(
                    f"Fold {quoted(lacking[0])} has no column for {quoted(model)}. Every model "
                    "must be tested on every fold."
                )

    def _by_set(self, model: str, place: Place) -> Array:
        sets, values = self._set_of[model], [one.value for one in self._each(model, place)]
        return np.asarray(np.bincount(sets, values) / np.bincount(sets))

    def _mean(self, model: str, place: Place) -> Estimate:
        each, level = self._each(model, place), self.options.level
        if not math.isfinite((mean := plain_mean(each, self.over)).value):
            return mean
        values = self._by_set(model, place).tolist()
        mean = plain_mean([*map(Estimate, values)], self.over)
        error = math.sqrt(corrected_variance(values, self._share))
        half = float(critical(level, np.array(len(values) - 1))) * error
        # Folds may agree by luck, or be perfect. The mean is no surer than all the rows make it.
        floors = np.nan_to_num(mean_arms(each), posinf=0) * math.sqrt(self._share)
        return with_arms(mean, place[0], np.maximum(half, floors).tolist(), level, METHOD)

    def _test(self, pair: Pair, place: Place) -> Test:
        gaps = (self._by_set(pair[0], place) - self._by_set(pair[1], place)).tolist()
        variance = corrected_variance(gaps, self._share)
        return self._student(pair, place, variance, len(gaps) - 1, METHOD)
