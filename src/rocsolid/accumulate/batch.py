"""One batch of rows, and what all the batches have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from rocsolid.evaluation.options import Options
from rocsolid.inputs.classes import MAX_CLASSES, binary_pair, check_same_type
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.types import Array, Label

Keeps: TypeAlias = Literal["all", "counts", "label counts"]


@dataclass(frozen=True)
class BatchSchema:
    """What every batch must have in common, and the classes seen so far.

    Attributes:
        columns: The class of each score or multilabel column; empty if there are no such columns.
        score_type: The type of the scores, or "" for none.
        positive: The positive class of a score, which must be known from the first batch on.
        keeps: "counts" if the order of the scores is let go, and "label counts" if which labels
            share a row is too.
    """

    multilabel: bool
    columns: tuple[Label, ...]
    score_type: str
    predicts: bool
    sampling: bool
    positive: Label | None
    classes: tuple[Label, ...]
    keeps: Keeps = "all"

    @property
    def two_columns(self) -> bool:
        """Whether each row has one of two classes, and a score for each."""
        return len(self.columns) == 2 and not self.multilabel

    def described(self) -> str:
        columns = f" for {listed(self.columns)}" if self.columns else ""
        parts = {
            "multilabel truth": self.multilabel,
            f"{self.score_type} scores{columns}": self.score_type,
            "predicted labels": self.predicts,
            "sampling weights" if self.sampling else "no sampling weights": True,
            f"the positive class {quoted(self.positive)}": self.positive is not None,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    def joined(self, other: "BatchSchema", options: Options) -> "BatchSchema":
        """The form of both. The classes already seen keep their places."""
        if self == other:
            return self
        if replace(self, classes=()) != replace(other, classes=()):
            raise InputError(
                f"The earlier rows have {self.described()}; the new ones have "
                f"{other.described()}. Give every batch in the same form, and name the classes "
                "with labels= or pos_label=."
            )
        check_same_type("an earlier batch", self.classes[0], "the new one", other.classes[0])
        classes = tuple(dict.fromkeys(self.classes + other.classes))
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"There are over {MAX_CLASSES:,} classes, so the labels look like ids. Give "
                "the classes."
            )
        if self.positive is not None and len(classes) > len(self.classes):
            binary_pair(sorted(classes), options.pos_label)
        return replace(self, classes=classes)


class Remarks(NamedTuple):
    """What the sums do not show of the rows so far.

    Attributes:
        ignored_rows, ignored_cells: How many were left out for their truth.
        surely_logits: Whether any that were given as logits could not be probabilities.
        dependent: Whether any were the pixels of an image or the tokens of a sequence.
    """

    ignored_rows: int = 0
    ignored_cells: int = 0
    surely_logits: bool = False
    dependent: bool = False

    def joined(self, other: "Remarks") -> "Remarks":
        """Those on the rows of both."""
        rows, cells, logits, dependent = map(sum, zip(self, other, strict=True))
        return Remarks(rows, cells, bool(logits), bool(dependent))


class CheckedBatch(NamedTuple):
    """Checked rows that share no memory with the caller. Labels are codes, as in a BatchSchema.

    Attributes:
        labelled: Whether each cell of multilabel rows has a truth, if any may be ignored.
    """

    truth: Array
    scores: Array | None
    predicted: Array | None
    weight: Array | None
    labelled: Array | None = None

    @classmethod
    def joined(cls, batches: Sequence["CheckedBatch"]) -> "CheckedBatch":
        """Batches as one."""
        if any(rows.weight is not None for rows in batches):
            batches = [
                r if r.weight is not None else r._replace(weight=np.ones(len(r.truth), np.int64))
                for r in batches
            ]
        columns: Any = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*batches, strict=True)
        )
        return cls(*columns)
