"""Scores for each pixel or token, as a row for each."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import code_type
from rocsolid.inputs.arrays import to_numpy
from rocsolid.inputs.classes import check_labels
from rocsolid.results.errors import InputError, option
from rocsolid.results.types import Array


def check_axis(axis: Any) -> int:
    """The value of `class_axis`."""
    if isinstance(axis, bool) or not isinstance(axis, int | np.integer) or axis == 0:
        raise InputError(
            f"{option('class_axis', axis)} names no axis of classes. The first axis is of images "
            "or sequences, so give 1 for (N, C, H, W), or -1 for (B, T, C)."
        )
    return int(axis)


class PositionGrid(NamedTuple):
    """The positions that each become a row. Its first axis is of images or sequences."""

    shape: tuple[int, ...]
    axis: int

    @classmethod
    def of(
        cls, truth: Array, scores: Sequence[Array], axis: int, labels: Any, marks: Sequence[Any]
    ) -> "PositionGrid":
        """That of the truth, which has an axis of classes itself only if it is multilabel."""
        shape, count = truth.shape, None if labels is None else len(check_labels(labels))
        if not (-len(shape) < axis < len(shape)) or any(own.ndim > len(shape) for own in scores):
            return cls(shape, axis)
        size, rest = shape[axis], tuple(np.delete(shape, axis).tolist())
        if size == 1 or (
            scores and (count == size or len(shape) > 3 or (len(shape) == 3 and axis in (-1, 2)))
        ):
            return cls(rest, axis)
        if scores:
            raise InputError(
                f"y_true and y_score both have shape {shape}, so axis {axis} could hold labels or "
                f"positions. For labels, name them with {option('labels')}. For one score a pixel "
                f"or token, add an axis of one class: y_score[{'...' if axis < 0 else ':'}, None]."
            )
        could_be_labels = count == size or (count is None and len(shape) > 3)
        if not (could_be_labels and _only_bits(truth, marks)):
            return cls(shape, axis)
        if count is None:
            raise InputError(
                f"y_true holds only 0 and 1 in shape {shape}, so axis {axis} could hold labels or "
                f"the depth of a volume. Name the labels with {option('labels')}, or give "
                f"{option('labels', [0, 1])} for two classes."
            )
        return cls(rest, axis)

    @property
    def each(self) -> int:
        """How many rows an image has."""
        return math.prod(self.shape[1:])

    def has_classes(self, values: Array) -> bool:
        """Whether an array has the grid's shape, with an axis of classes put in."""
        fits = values.ndim == len(self.shape) + 1 and -values.ndim < self.axis < values.ndim
        return fits and tuple(np.delete(values.shape, self.axis)) == self.shape

    def rows(self, values: Array, name: str, classes: bool = False) -> Array:
        """An array with a row for each position. With `classes` it must have their axis."""
        if values.shape == self.shape and not classes:
            return values.reshape(-1)
        if not self.has_classes(values):
            raise InputError(
                f"{name} has shape {values.shape}, which does not fit a truth for each position "
                f"of {self.shape} with classes on axis {self.axis}. Check {option('class_axis')}: "
                "it is 1 for (N, C, H, W), and -1 for (B, T, C)."
            )
        return np.moveaxis(values, self.axis, -1).reshape(-1, values.shape[self.axis])

    def is_by_image(self, values: Any) -> bool:
        """Whether a column beside the rows has an entry for each image, and not each position."""
        return bool(np.shape(values) == self.shape[:1])

    def beside(self, values: Any, name: str) -> Array:
        """Weights or ids, given by image or by position, with an entry for each row."""
        array = to_numpy(values, name)
        if self.is_by_image(array):
            return array.repeat(self.each)
        if array.shape != self.shape:
            raise InputError(
                f"{name} has shape {array.shape}. Give an entry for each of the "
                f"{self.shape[0]:,} images or sequences, or one for each position of {self.shape}."
            )
        return array.reshape(-1)


def _only_bits(truth: Array, marks: Sequence[Any]) -> bool:
    allowed = [0, 1, *(mark for mark in marks if isinstance(mark, int | float))]
    return truth.dtype.kind in "biuf" and bool((np.isin(truth, allowed) | (truth != truth)).all())


def top_along(scores: Array, axis: int) -> Array | None:
    """The first highest class at each position, in row order; None unless each has a finite top.

    Where the classes are not the last axis, whole planes are compared, which needs no copy.
    """
    classes = scores.shape[axis]
    planes = scores.reshape(math.prod(scores.shape[:axis]), classes, -1)
    top = np.zeros((len(planes), planes.shape[2]), code_type(classes))

    def scan(at: slice) -> bool:
        if planes.shape[2] == 1:
            top[at] = found = planes[at].argmax(axis=1)
            return bool(np.isfinite(np.take_along_axis(planes[at, :, 0], found, 1)).all())
        best = planes[at, 0].copy()
        for place in range(1, classes):
            plane = planes[at, place]
            np.maximum(top[at], (plane > best) * top.dtype.type(place), out=top[at])
            np.maximum(best, plane, out=best)
        return bool(np.isfinite(best).all())

    width = planes.shape[2] * (classes if planes.shape[2] == 1 else 2)
    return top.reshape(-1) if all(threads.in_blocks(scan, len(planes), width)) else None
