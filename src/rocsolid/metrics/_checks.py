"""Input as scikit-learn accepts it, and the warnings and errors that it gives."""

import functools
import numbers
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid._core.arrays import total
from rocsolid._core.keys import Scores
from rocsolid.inputs.arrays import check_length, outside_the_package, refuse
from rocsolid.inputs.classes import indicators
from rocsolid.inputs.labels import Labels, encode, plain_label
from rocsolid.inputs.numbers import check_scores
from rocsolid.results.errors import InputError, joined, listed
from rocsolid.results.types import Array


class UndefinedMetricWarning(UserWarning):
    """A metric has no value on this input, and a stand-in was returned."""


class OptionError(InputError, TypeError):
    """An option's value is not allowed. It is caught as either error, as scikit-learn's is."""


@functools.cache
def _also(theirs: type[Warning]) -> type[Warning]:
    return type(
        "UndefinedMetricWarning",
        (UndefinedMetricWarning, theirs),
        {"__module__": "rocsolid.metrics"},
    )


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's line."""
    warnings.warn(message, category, stacklevel=outside_the_package())


def undefined(message: str) -> None:
    """Warn that a metric is undefined, so that a filter on scikit-learn's class applies too."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    warn(message, UndefinedMetricWarning if theirs is None else _also(theirs))


def one_of(name: str, value: Any, *choices: Any) -> None:
    """Refuse an option's value that is not one of some."""
    if (
        not (value is None or isinstance(value, str | numbers.Number | np.bool_))
        or value not in choices
    ):
        raise OptionError(
            f"{name}={value!r} is not allowed. Use {joined([*map(repr, choices)], 'or')}."
        )


def flags(**given: Any) -> None:
    """Refuse options that should be True or False."""
    for name, value in given.items():
        if not isinstance(value, bool | np.bool_):
            raise OptionError(f"{name}={value!r} is not allowed. Use True or False.")


def within(
    name: str, value: Any, low: float, high: float = np.inf, kind: Any = numbers.Real
) -> None:
    """Refuse a number of another kind or outside a closed range."""
    if not (isinstance(value, kind) and low <= value <= high):
        what = "a whole number" if kind is numbers.Integral else "a number"
        raise OptionError(f"{name}={value!r} is not allowed. Use {what} from {low:g} to {high:g}.")


def target(values: Any, name: str) -> Labels | Array:
    """A column of classes, or a multilabel matrix of booleans."""
    listed_bytes = isinstance(values, list | tuple) and len(values) and isinstance(values[0], bytes)
    if listed_bytes or (isinstance(values, np.ndarray) and values.dtype.kind == "S"):
        raise OptionError(f"{name} holds bytes. Decode them to text.")
    encoded = encode(values, name)
    if isinstance(encoded, Labels):
        return encoded
    if encoded.ndim == 1:
        raise InputError(
            f"{name} holds a set for each row. Give a matrix of 0 and 1, a column per label."
        )
    return indicators(encoded, name, None, None)[0]


def column(values: Any, name: str) -> Labels:
    """A column of classes, where multilabel rows will not do."""
    encoded = target(values, name)
    if not isinstance(encoded, Labels):
        raise InputError(
            f"{name} is multilabel, which this function does not take. Give one label per row."
        )
    return encoded


def finite(
    values: Any, name: str, rows: int | None = None, dimensions: int | None = None
) -> Scores:
    """Finite numbers. Where a matrix is wanted, one of a single column stays a matrix."""
    scores = check_scores(values, name)
    if scores.values.dtype.kind == "f" and (scores.low == -np.inf or scores.high == np.inf):
        refuse(
            name,
            np.isinf(scores.values),
            "infinite value",
            "Give finite numbers, or use rocsolid.sweep.",
        )
    if dimensions == 2 and scores.values.ndim == 1 and np.ndim(values) == 2:
        scores = scores._replace(values=scores.values[:, None])
    if dimensions is not None and scores.values.ndim != dimensions:
        wanted = "one number per row" if dimensions == 1 else "a matrix with a column per label"
        raise InputError(f"{name} has shape {scores.values.shape}. Give {wanted}.")
    if rows is not None:
        check_length(name, len(scores.values), rows)
    return scores


def weights(sample_weight: Any, rows: int) -> Array | None:
    """The weights, as int64 if they are whole by type. scikit-learn allows negative ones."""
    if sample_weight is None:
        return None
    values, low, high = finite(sample_weight, "sample_weight", rows, 1)
    if low == high == 0:
        raise InputError("Every weight in sample_weight is zero. Give some row a weight.")
    return values.astype(np.float64 if values.dtype.kind == "f" else np.int64, copy=False)


def mean(values: Array, weight: Array | None, normalize: bool = True) -> float:
    """The weighted mean of a value for each row, or their weighted sum."""
    summed = (
        np.count_nonzero(values)
        if weight is None and values.dtype == bool
        else total(weight, values)
    )
    return float(
        summed / (len(values) if weight is None else total(None, weight)) if normalize else summed
    )


def label_list(labels: Any) -> list[Any]:
    """The user's labels as plain values."""
    if isinstance(labels, str) or not hasattr(labels, "__len__") or not len(labels):
        raise OptionError(f"labels={labels!r} names no class. Give a list of at least one.")
    return [plain_label(label) for label in labels]


def positive_class(classes: Sequence[Any], pos_label: Any) -> Any:
    """`pos_label`, or 1 where the classes are 0 and 1 or -1 and 1."""
    if pos_label is not None:
        return plain_label(pos_label)
    if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
        return 1
    raise InputError(
        f"y_true holds {listed(classes)}, and none is plainly positive. Name it with pos_label=."
    )


def positive_among(pos_label: Any, classes: Sequence[Any]) -> None:
    """Refuse a positive label that is neither of two classes."""
    if len(classes) == 2 and plain_label(pos_label) not in classes:
        raise InputError(
            f"pos_label={pos_label!r} is not among the classes, {listed(classes)}. "
            "Name one of them."
        )
