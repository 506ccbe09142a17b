"""The user's threshold for one model: a number, or one for each label of multilabel rows."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from rocsolid.inputs.classes import MAX_CLASSES
from rocsolid.inputs.numbers import check_threshold
from rocsolid.measures.registry import named
from rocsolid.results.errors import InputError, counted, listed, option
from rocsolid.results.types import Label


def is_by_label(given: Any) -> bool:
    """Whether a threshold is a list or a mapping of them."""
    if hasattr(given, "item") and not hasattr(given, "items"):  # An array or a tensor.
        return math.prod(given.shape) != 1
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def thresholds_for(
    given: Any, labels: Sequence[Label] | None, logits: bool
) -> float | tuple[float, ...] | None:
    """It checked, and in the order of the `labels` if the rows are multilabel."""
    if given is None:
        return None
    if not is_by_label(given):
        return _checked(given, logits)
    if labels is None:
        raise InputError(
            f"{option('threshold')} has several numbers, which is for the labels of multilabel "
            "rows. Give one number, or a dict of them by model."
        )
    if hasattr(given, "items") and not _is_numbered(given):
        spelt = {str(label): label for label in labels} | {label: label for label in labels}
        by_label = {
            spelt[key] if key in spelt else named(key, labels, "label or model"): own
            for key, own in given.items()
        }
        if len(by_label) < len(given):
            raise InputError(f"{option('threshold')} names a label twice. Give one for each.")
        if lacking := [label for label in labels if label not in by_label]:
            raise InputError(
                f"{option('threshold')} has none for {listed(lacking)}. Give one for each label."
            )
        given = [by_label[label] for label in labels]
    if len(each := given if isinstance(given, Collection) else [*given]) != len(labels):
        raise InputError(
            f"{option('threshold')} has {counted(len(each), 'number')}, but there are "
            f"{counted(len(labels), 'label')}. Give one for each, in the order of the columns."
        )
    return tuple(_checked(own, logits) for own in each)


def plain_thresholds(given: Any, logits: bool) -> float | list[float] | dict[str, float] | None:
    """It as plain data, checked as far as it can be without the labels."""
    if not is_by_label(given):
        return None if given is None else _checked(given, logits)
    if isinstance(given, Collection) and len(given) > MAX_CLASSES:
        raise InputError(
            f"{option('threshold')} has over {MAX_CLASSES:,} numbers. Give one for each label."
        )
    if hasattr(given, "items") and not _is_numbered(given):
        return {str(label): _checked(own, logits) for label, own in given.items()}
    return [_checked(own, logits) for own in given]


def _is_numbered(given: Any) -> bool:
    """Whether it is a pandas Series with no index of its own."""
    return not isinstance(given, Mapping) and [*given.keys()] == [*range(len(given))]


def _checked(given: Any, logits: bool) -> float:
    threshold = check_threshold(given)
    if logits and math.isfinite(threshold) and not 0 < threshold <= 1:
        raise InputError(
            f"With {option('logits', True)} a threshold is a probability, so "
            f"{option('threshold', threshold)} would put every row on one side. For a logit of 0, "
            "give 0.5."
        )
    return threshold
