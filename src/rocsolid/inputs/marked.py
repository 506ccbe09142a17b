"""The truth and the predictions, read under the user's Conventions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs import marks
from rocsolid.inputs.conventions import Conventions
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.normalizing import normalized, on_merging, spellings_of
from rocsolid.inputs.weights import keep
from rocsolid.results.errors import InputError, option
from rocsolid.results.report import Finding
from rocsolid.results.types import Array


class AllIgnoredError(InputError):
    """No row is left. For one batch of many, that is no fault. `rows` and `cells` were ignored."""

    def __init__(self, rows: int, cells: int = 0) -> None:
        super().__init__(
            f"The truth of every row is given to {option('ignore')}, so nothing is left to "
            "evaluate. Give rows that have a class."
        )
        self.rows, self.cells = rows, cells


class Marked(NamedTuple):
    """All the rows that were given. The fields are as in CheckedRows.

    Attributes:
        ignored: Whether each row is to be left out; None if none is.
    """

    truth: Labels | Array
    predicted: Mapping[str, Labels | Array]
    ignored: Array | None = None
    counted: Mapping[str, Array] = {}
    unusable: Mapping[str, Array] = {}
    notes: Sequence[Finding] = ()

    def unused(self, model: str) -> Array | None:
        """The rows or cells whose scores count for nothing, and so may be anything."""
        if (counted := self.counted.get(model)) is None:
            return self.ignored
        return ~counted if counted.ndim == 2 else marks.either(~counted, self.ignored)

    def read(
        self,
        names: Mapping[str, str],
        scored: Sequence[str],
        kept: Array | None,
        conventions: Conventions,
        headers: Sequence[Any],
        whole: bool,
    ) -> "Marked":
        """Checked labels, from those that are `as_written`.

        Args:
            names: The argument that each model's predictions came in.
            scored: The models that have scores, and `headers` the names of their columns.
            kept: The rows that have any weight, unless all have.
        """
        if conventions.of_answers and not names:
            name = "abstain" if conventions.abstain else "invalid"
            raise InputError(
                f"{option(name)} is about predicted labels, and there are only scores. Give them "
                f"with {option('y_pred')}, or leave it out."
            )
        columns: list[Any] = [self.truth, *self.predicted.values()]
        if all(isinstance(column, Labels) for column in columns):
            return _single_label(columns, names, kept, conventions, headers)
        conventions.refuse_for_multilabel()
        return self._multilabel([*scored, *names], kept, conventions, whole)

    def _multilabel(
        self, models: Sequence[str], kept: Array | None, conventions: Conventions, whole: bool
    ) -> "Marked":
        truth = self.truth
        if isinstance(truth, Labels):  # That is refused later, in the usual words.
            return self
        if truth.ndim != 2:
            raise InputError(
                f"{option('ignore')} marks the cells of a multilabel matrix, but y_true has no "
                "column for each label. Give it as a matrix of 0 and 1."
            )
        labelled = marks.labelled_cells(truth, conventions.ignore)
        cells, ignored = (
            int(np.count_nonzero(~keep(labelled, kept))),
            np.asarray(~labelled.any(axis=1)),
        )
        if whole and not cells:
            return self
        rows = _left_out(ignored, kept, cells)
        return Marked(
            np.where(labelled, truth, False),
            {model: marks.blanked(own, labelled) for model, own in self.predicted.items()},
            ignored if rows else None,
            dict.fromkeys(models, labelled),
            notes=marks.on_ignoring(conventions.ignore, rows, cells),
        )


def _left_out(ignored: Array | None, kept: Array | None, cells: int = 0) -> int:
    """How many rows that have any weight are ignored, which must not be all."""
    if ignored is None:
        return 0
    if (own := keep(ignored, kept)).all():
        raise AllIgnoredError(len(own), cells)
    return int(np.count_nonzero(own))


def _single_label(
    columns: Sequence[Labels],
    names: Mapping[str, str],
    kept: Array | None,
    conventions: Conventions,
    headers: Sequence[Any],
) -> Marked:
    notes = []
    ignored = marks.rows_where(
        columns[0], is_ignored := marks.is_among(conventions.ignore, conventions)
    )
    if conventions.of_answers or conventions.normalize:
        columns = [
            columns[0],
            *(marks.typed_as(columns[0], own, conventions) for own in columns[1:]),
        ]
    if conventions.normalize:
        named = [*conventions.named, *(() if conventions.named[1:] else headers)]
        named += {normalized(one): one for one in conventions.abstain if one is not None}.values()
        spelt = spellings_of(named, (own.classes for own in columns))
        columns = [Labels([spelt[one] for one in own.classes], own.codes) for own in columns]
        notes += on_merging(spelt)
    notes += marks.on_ignoring(conventions.ignore, _left_out(ignored, kept))
    truth, *predicted = columns
    first = 0 if ignored is None else keep(ignored, kept).argmin()
    filler = truth.classes[keep(truth.codes, kept)[first]]
    truth = marks.without(truth, is_ignored, filler, "y_true")
    marks.refuse_true_abstention(
        [*filter(marks.is_among(conventions.abstain, conventions), truth.classes)]
    )
    answers = {
        model: marks.answers_in(own, name, filler, ignored, conventions)
        for (model, name), own in zip(names.items(), predicted, strict=True)
    }
    nowhere = np.zeros(len(truth.codes), bool)
    return Marked(
        truth,
        {model: own.labels for model, own in answers.items()},
        ignored,
        {
            model: ~(nowhere if own.abstained is None else own.abstained)
            for model, own in answers.items()
            if conventions.abstain
        },
        {model: own.unusable for model, own in answers.items() if own.unusable is not None},
        notes,
    )
