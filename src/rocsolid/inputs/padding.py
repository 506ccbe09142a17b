"""Labels that mark a row as padding, such as PyTorch's -100, and are no class."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from rocsolid.inputs.arrays import refuse
from rocsolid.inputs.classes import check_labels, is_class
from rocsolid.inputs.front_door import CheckedRows
from rocsolid.inputs.labels import Labels
from rocsolid.results.errors import option
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import Finding, warning
from rocsolid.results.types import Array

PADDING = -100
_GREATEST = (255, 999, 9999, 65535)


def has_padding(classes: Collection[Any]) -> bool:
    """Whether -100 stands among class numbers, and is not the end of a scale that runs to 100."""
    if PADDING not in classes or not all(type(label) is int for label in classes):
        return False
    rest = [label for label in classes if label != PADDING]
    on_a_scale = -PADDING in rest and all(label % 10 == 0 for label in rest)
    return min(rest, default=0) >= 0 and not on_a_scale


def _way_out(label: int) -> str:
    return tr(
        "Leave those rows out with {ignore}. If {label} is a class, list it in {labels}.",
        ignore=option("ignore", label),
        label=label,
        labels=option("labels"),
    )


def why_refused() -> str:
    """The end of a refusal of -100."""
    return f"That marks padding, which would count as a class. {_way_out(PADDING)}"


def refuse_padding(rows: CheckedRows, labels: Any) -> None:
    """Refuse -100 beside scores, unless the user's `labels` list it."""
    truth = rows.truth.values
    if not (rows.scores and isinstance(truth, Labels) and has_padding(truth.classes)):
        return
    if labels is None or PADDING not in check_labels(labels):
        padded = np.zeros(rows.size, bool)
        padded[slice(None) if rows.kept is None else rows.kept] = is_class(truth, PADDING)
        refuse("y_true", padded, "label", why_refused(), f" of {PADDING}")


def suspect_of(classes: Sequence[Any]) -> int | None:
    """The one label that stands apart from class numbers as padding does, if there is one."""
    if has_padding(classes):
        return PADDING
    if len(classes) < 3 or not all(type(label) is int for label in classes):
        return None
    least, second, *_ = ordered = sorted(classes)
    if least < 0 and second in (0, 1) and (least == -1 or least < -ordered[-1]):
        return int(least)
    apart = least in (0, 1) and ordered[-1] in _GREATEST and ordered[-2] < ordered[-1] - 1
    return int(ordered[-1]) if apart and len(classes) > ordered[-2] / 2 else None


def on_padding(
    classes: Sequence[Any],
    true: Array,
    predicted: Array,
    weight: Array | None,
) -> list[Finding]:
    """A warning if some rows, as codes of these classes, look like padding.

    -1 is often a class. It is taken for padding only if it is never predicted, or if it has taken
    the first column of scores: then more rows get the class before their own than get their own.
    """
    if (label := suspect_of(classes)) is None:
        return []
    place, weight = classes.index(label), np.ones(len(true)) if weight is None else weight
    real = true != place
    if real.all():
        return []
    right, shifted = (
        weight[real & (true - predicted.astype(np.int64) == by)].sum() for by in (0, 1)
    )
    has_shifted = place == 0 and shifted > 2 * right
    if label == -1 and not has_shifted and place in predicted:
        return []
    doubt = (
        tr(
            "The label {label} looks like padding, but counts as a class, which seems to have "
            "shifted the others by one.",
            label=label,
        )
        if has_shifted
        else tr("The label {label} looks like padding, but counts as a class.", label=label)
    )
    return [warning("padding-label", sentences(doubt, _way_out(label)), label=label)]
