"""The Accumulator."""

import io
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.accumulate import storage
from rocsolid.accumulate.batch import CheckedBatch, Keeps, Remarks
from rocsolid.accumulate.checking import check_batch, counts_for_nothing, unsqueezed
from rocsolid.accumulate.evaluation import evaluation_of
from rocsolid.accumulate.readings import Readings, joined_readings, readings_of
from rocsolid.evaluation.baseline import read_baseline
from rocsolid.evaluation.given_thresholds import plain_thresholds
from rocsolid.evaluation.options import Options
from rocsolid.inputs.axes import check_axis
from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.conventions import marks_of
from rocsolid.inputs.labels import plain_label
from rocsolid.inputs.marked import AllIgnoredError
from rocsolid.inputs.order import own_order
from rocsolid.measures.count_metric import CountMetric
from rocsolid.measures.registry import split_name
from rocsolid.report.assemble import assemble
from rocsolid.report.report import Report
from rocsolid.report.scores import Wanted, only_counts, scores_with_doubts, wanted_of
from rocsolid.results.arguments import Marks, Metrics, PathLike, Seed, Thresholds
from rocsolid.results.errors import InputError, check_choice, check_count, counted, joined
from rocsolid.results.expressions import Expression
from rocsolid.results.files import replacing
from rocsolid.results.language import Language
from rocsolid.results.types import ArrayLike, LabelLike, LabelsLike, WeightKind

_WAITING_VALUES = 1 << 18
_BATCH_OVERHEAD = 64  # A waiting batch's own objects take about as much room as this many values.


class Accumulator:
    """Evaluate one model a batch at a time.

    Any batching and any order of merging give the result of `evaluate` on all the rows, but for
    the few numbers that need the rows themselves. Any number of threads may use it at once.

    Parameters
    ----------
    max_bins : int, optional
        Hold each class's scores in at most this many bins. If that merges any, the AUC and
        average precision come with guaranteed `bounds` on their exact values.
    labels, pos_label
        As for `evaluate`. Give them if the first batch alone cannot settle them.
    weight_kind, threshold, strict, lower_is_positive, softmax, logits, ignore
        As for `evaluate`, for one model.
    class_axis : int, optional
        As for `evaluate`. The images are not kept apart, so there are then no intervals.
    metrics : str, list of str, or dict, optional
        What `score` gives by default. If they all come from the confusion matrix, no scores are
        kept, and the memory does not grow with the batches.

    Examples
    --------
    >>> acc = Accumulator()
    >>> acc.update([0, 0], [0.1, 0.4])
    >>> acc.update([1, 1], [0.35, 0.8])
    >>> acc.report()["roc_auc"].value
    0.75
    """

    def __init__(
        self,
        max_bins: int | None = None,
        *,
        labels: LabelsLike | None = None,
        pos_label: LabelLike | None = None,
        weight_kind: WeightKind = "sampling",
        threshold: Thresholds | None = None,
        strict: bool = False,
        lower_is_positive: bool = False,
        softmax: bool = False,
        logits: bool = False,
        class_axis: int | None = None,
        ignore: Marks | None = None,
        metrics: Metrics | None = None,
    ) -> None:
        check_choice("weight_kind", weight_kind, ("sampling", "frequency"))
        settings: dict[str, Any] = {
            "labels": None if labels is None else list(check_labels(labels)),
            "pos_label": None if pos_label is None else plain_label(pos_label),
            "weight_kind": weight_kind,
            "threshold": plain_thresholds(threshold, bool(logits)),
            "strict": bool(strict),
            "lower_is_positive": bool(lower_is_positive),
            "softmax": bool(softmax),
            "logits": bool(logits),
            "class_axis": None if class_axis is None else check_axis(class_axis),
            "ignore": [*marks_of("ignore", ignore)],
        }
        self._wanted = wanted_of(metrics)
        self._keeps = _keeps(self._wanted)
        self._max_bins = None if max_bins is None else check_count("max_bins", max_bins, 4)
        self._options = Options(**settings)
        # The lock guards the state and the waiting batches. A state is replaced and never changed,
        # so one that has been handed out needs no lock, and no two locks are ever held together.
        self._lock = threading.RLock()
        named = self._wanted and {one.key: one.text for one in self._wanted}
        self._held = storage.State(settings | {"max_bins": self._max_bins, "metrics": named})
        # Batches wait until they are as large as the sums, so that all the merging costs no more
        # than a few passes over the rows however small the batches are.
        self._waiting: list[CheckedBatch] = []
        self._room = _WAITING_VALUES

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike | None = None,
        y_pred: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        """Add a copy of some rows. A rejected batch changes nothing.

        Parameters
        ----------
        y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
            The truth, as for `evaluate`. A batch of one row may lack its first axis.
        y_score : array-like of shape (n_rows,) or (n_rows, n_classes), optional
            A score per row, or a column per class.
        y_pred : array-like of the shape of `y_true`, optional
            Predicted labels. Give this, `y_score` or both, and the same in every batch.
        sample_weight : array-like of shape (n_rows,), optional
            A weight of zero or more per row.

        Examples
        --------
        >>> acc = Accumulator()
        >>> acc.update([0, 1, 1], y_pred=[0, 1, 0])
        >>> acc
        Accumulator of 3 rows
        """
        with self._lock:
            held = self._held
            columns = unsqueezed((y_true, y_score, y_pred, sample_weight), held.form)
            y_true, _, y_pred, sample_weight = columns
            if counts_for_nothing(y_true, sample_weight):
                return
            try:
                form, rows, remarks = check_batch(columns, self._options, held.form, self._keeps)
            except AllIgnoredError as ignored:
                remarks = Remarks(ignored.rows, ignored.cells)
                self._held = held._replace(remarks=held.remarks.joined(remarks))
                return
            self._held = held._replace(
                form=form,
                weighted=held.weighted or sample_weight is not None,
                order=held.order if held.form else own_order(y_true, y_pred),
                remarks=held.remarks.joined(remarks),
            )
            self._waiting.append(rows)
            values = rows.truth if rows.scores is None else rows.scores
            self._room -= values.size + _BATCH_OVERHEAD
            if self._room <= 0:
                self._state()

    def _state(self) -> storage.State:
        """The state, once the waiting batches have been added to its sums."""
        with self._lock:
            if self._waiting:
                held = self._held
                assert held.form is not None
                rows = CheckedBatch.joined(self._waiting)
                self._add(held, readings_of(rows, held.form, self._options, held.readings))
            return self._held

    def _add(self, held: storage.State, more: Readings) -> None:
        """Hold this state with more sums, which leave no batch waiting."""
        assert held.form is not None
        parts = [held.readings, more] if held.readings else [more]
        readings = joined_readings(parts, held.form, self._options, self._max_bins)
        sums = readings.sums
        size = sum(len(bins.low) for bins in sums.histograms) + sums.outcomes.keys.size
        self._held, self._waiting = held._replace(readings=readings), []
        self._room = max(_WAITING_VALUES, size)

    def merge(self, other: "Accumulator") -> None:
        """Add the rows of another Accumulator that has the same options. It keeps its own."""
        if not isinstance(other, Accumulator):
            raise InputError(f"Cannot merge a {type(other).__name__}. Give another Accumulator.")
        settings, weighted, form, readings, order, remarks = other._state()  # noqa: SLF001
        if differing := [key for key, own in self._held.settings.items() if settings[key] != own]:
            raise InputError(
                f"The two Accumulators differ in {joined(differing)}. Make both with the same "
                "options."
            )
        with self._lock:
            held = self._state()
            held = held._replace(remarks=held.remarks.joined(remarks))
            if form is None or readings is None:
                self._held = held
                return
            both = form if held.form is None else held.form.joined(form, self._options)
            place = {label: at for at, label in enumerate(both.classes)}
            self._add(
                held._replace(
                    form=both, weighted=held.weighted or weighted, order=held.order or order
                ),
                readings.recoded(np.array([place[label] for label in form.classes])),
            )

    def reset(self) -> None:
        """Forget every row, as between epochs. The options stay."""
        with self._lock:
            self._held, self._waiting = storage.State(self._held.settings), []
            self._room = _WAITING_VALUES

    def score(self, metrics: Metrics | None = None, *, prefix: str = "") -> dict[str, float]:
        """Some metrics of the rows so far as plain floats, just as `rocsolid.score` gives them.

        Examples
        --------
        >>> acc = Accumulator(metrics=["accuracy", "f1"])
        >>> acc.update([0, 1, 1, 1], [0.2, 0.4, 0.7, 0.9])
        >>> acc.score(prefix="val/")
        {'val/accuracy': 0.75, 'val/f1': 0.8}
        """
        wanted = wanted_of(metrics) or self._wanted
        if self._keeps != "all" and not only_counts(wanted):
            text = next(one.text for one in wanted or () if not only_counts([one]))
            raise InputError(
                f"{text} needs scores, and this Accumulator keeps only the counts that its metrics "
                "need. Name it in metrics= when you make the Accumulator."
            )
        return scores_with_doubts(evaluation_of(self._state(), self._options), wanted, prefix)

    def report(
        self,
        *,
        prevalence: float | None = None,
        require: str | Iterable[str] | None = None,
        baseline: PathLike | Mapping[str, object] | Report | None = None,
        level: float = 0.95,
        rng: Seed = 0,
        metrics: str | Iterable[str] | None = None,
        lang: Language = "en",
    ) -> Report:
        """The report on the rows so far. The options are those of `evaluate`."""
        options = replace(
            self._options,
            prevalence=prevalence,
            require=require,
            baseline=read_baseline(baseline),
            level=level,
            rng=rng,
            metrics=metrics,
            lang=lang,
        )
        return assemble(evaluation_of(self._state(), options))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state to a file, whole or not at all. Every later release can load it."""
        with replacing(path) as file:
            storage.write(file, self._state())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Accumulator":
        """Read what `save` wrote. No code in the file is run."""
        try:
            with open(path, "rb") as file:
                return cls._restored(storage.read(file, os.fspath(path)))
        except OSError as error:
            raise InputError(
                f"Cannot read {os.fspath(path)}: {error.strerror}. Check the path."
            ) from None

    @classmethod
    def _restored(cls, state: storage.State) -> "Accumulator":
        made = cls(**state.settings)
        made._held = state
        return made

    def __getstate__(self) -> bytes:
        # A pickle holds the saved form, so that it too outlives changes to this class.
        storage.write(file := io.BytesIO(), self._state())
        return file.getvalue()

    def __setstate__(self, saved: bytes) -> None:
        self.__dict__ = self._restored(storage.read(io.BytesIO(saved), "The pickle")).__dict__

    def __repr__(self) -> str:
        sums = self._state().sums
        bins = "" if self._max_bins is None else f", in at most {self._max_bins:,} bins a class"
        return f"Accumulator of {counted(sums.rows if sums else 0, 'row')}{bins}"


def _keeps(wanted: Sequence[Wanted] | None) -> Keeps:
    """The least that gives these metrics, should the rows be multilabel."""

    def is_by_label(expression: Expression) -> bool:
        metric, average = split_name(expression.metric)
        if not isinstance(metric, CountMetric) or expression.end:
            return False
        return bool(average or expression.qualifiers or not metric.of_label_sets)

    if not (wanted and only_counts(wanted)):
        return "all"
    return "label counts" if all(is_by_label(one.expression) for one in wanted) else "counts"
