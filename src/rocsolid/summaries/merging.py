"""What it takes for two summaries to add up."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.inputs.classes import Rest
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.weights import check_addable, joined_weights
from rocsolid.measures.rows import ModelRows
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.types import Array, Label


def merged_labels(first: tuple[Label, ...], second: tuple[Label, ...]) -> tuple[Label, ...]:
    """The classes of two summaries: the order of one that has them all, or else sorted."""
    named = [{label for label in part if not isinstance(label, Rest)} for part in (first, second)]
    both = named[0] | named[1]
    if len({isinstance(label, str) for label in both}) > 1:
        raise InputError(
            "One summary's classes are strings and the other's are numbers, so they do not add. "
            "Convert the labels to one type."
        )
    for labels, own in zip((first, second), named, strict=True):
        if own == both and len(labels) >= max(len(first), len(second)):
            return labels
    if len(named[0]) < len(first) or len(named[1]) < len(second):
        return first if len(named[0]) < len(first) else second
    return tuple(sorted(both))


def relabelling(labels: Sequence[Label], merged: Sequence[Label]) -> Array:
    """The place of each label among `merged`. An unnamed negative class takes the place left."""
    place = {label: code for code, label in enumerate(merged)}
    left = next((code for label, code in place.items() if label not in labels), 0)
    return np.array([place.get(label, left) for label in labels])


def shared_positive(first: Label | None, second: Label | None) -> Label | None:
    """The positive class of two summaries that are to be added."""
    if first is not None and second is not None and first != second:
        raise InputError(
            f"One summary's positive class is {quoted(first)} and the other's is "
            f"{quoted(second)}, so they do not add. Give both the same {option('pos_label')}."
        )
    return second if first is None else first


def check_as_observed(*changes: object) -> None:
    """Refuse to add summaries that no longer stand for their rows: any of `changes` is not None."""
    if any(change is not None for change in changes):
        raise InputError(
            "A hull or a summary at another prevalence does not add. Add the summaries first."
        )


def check_same_labels(first: tuple[Label, ...], second: tuple[Label, ...]) -> None:
    """Refuse to add summaries whose columns stand for different classes."""
    if first != second:
        raise InputError(
            f"One summary's classes are {listed(first)} and the other's are {listed(second)}, "
            f"so they do not add. Give both the same {option('labels')}."
        )


def joined_scores(first: Array, second: Array) -> Scores:
    """Some rows' scores followed by others', in a type that holds both without loss."""
    joined = np.concatenate([first, second])
    for part in (first, second):
        if part.dtype.kind in "iu" and joined.dtype.kind == "f" and abs(part * 1.0).max() >= 2**53:
            raise InputError(
                f"One summary's scores are {first.dtype} and the other's are {second.dtype}, and "
                "no type holds both exactly. Give both the same type."
            )
    return Scores.of(joined)


def added_rows(a: ModelRows, b: ModelRows, **outputs: Any) -> Predictions:
    """One summary's rows followed by another's, given the model's `outputs` for them all."""
    check_addable(a.weights.sampling, b.weights.sampling, a.schema.clustered or b.schema.clustered)
    weights = joined_weights(a.weights, b.weights, len(a.truth), len(b.truth))
    truth = np.concatenate([a.truth, b.truth])
    return Predictions.of_one_model(a.schema, truth, weights, **outputs)
