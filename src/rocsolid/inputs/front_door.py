"""The one way in for arrays: every function that takes rows has them checked here."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid._core.weights import Weights
from rocsolid.inputs.arrays import check_length, column_names, warn_of_indexes
from rocsolid.inputs.conventions import PLAIN, Conventions
from rocsolid.inputs.labels import Labels, encode, encode_column
from rocsolid.inputs.log_odds import class_log_odds
from rocsolid.inputs.marked import Marked
from rocsolid.inputs.marks import as_written, with_filler
from rocsolid.inputs.numbers import add_up_to_one, check_scores, softmax_of
from rocsolid.inputs.shapes import has_one_row, width_of, with_label_sets, with_row_axis
from rocsolid.inputs.truth import Names, rows_in
from rocsolid.inputs.weights import check_weights, keep
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.report import Finding
from rocsolid.results.types import Array

Values = TypeVar("Values")
Arguments: TypeAlias = Mapping[str, tuple[str, Any]]  # By model: the argument's name and value.
MODEL = "model"  # What a model with no name is called.


class Checked(NamedTuple, Generic[Values]):
    """A checked argument, with its name for messages, and a data frame's column names."""

    name: str
    values: Values
    columns: Names


class CheckedRows(NamedTuple):
    """Arguments of one length, without the rows that are ignored or have no weight.

    The classes are not settled yet.

    Attributes:
        cluster: Each row's cluster, numbered from 0 with no gaps.
        size, kept: How many rows were given, and the positions of those left, unless all are.
        one_hot: Whether the truth's labels were made from a matrix.
        counted: By model, as in an Output.
        unusable: By model, whether each answer is missing or of another type than the classes.
        like_probabilities: The models whose logits could all be probabilities.
        notes: What was left out or merged.
    """

    truth: Checked[Labels | Array]
    scores: Mapping[str, Checked[Scores]]
    predicted: Mapping[str, Checked[Labels | Array]]
    weights: Weights
    cluster: Array | None
    size: int
    kept: Array | None
    one_hot: bool = False
    conventions: Conventions = PLAIN
    counted: Mapping[str, Array] = {}
    unusable: Mapping[str, Array] = {}
    notes: Sequence[Finding] = ()
    like_probabilities: Sequence[str] = ()


def check_rows(
    y_true: Any,
    scores: Arguments,
    predicted: Arguments,
    sample_weight: Any = None,
    weight_kind: str = "sampling",
    cluster: Any = None,
    *,
    conventions: Conventions = PLAIN,
    beside: Mapping[str, Any] | None = None,
    whole: bool = True,
    width: int | None = None,
) -> CheckedRows:
    """Check each argument. Those `beside` them only have their pandas indexes compared.

    Unless `whole`, the rows are one partition of more. If earlier rows were multilabel, `width`
    is their number of labels.
    """
    named = dict([("y_true", y_true), *scores.values(), *predicted.values()])
    warn_of_indexes({**named, "sample_weight": sample_weight, "cluster": cluster, **(beside or {})})
    y_true = with_row_axis(y_true)
    one_row = has_one_row(y_true)
    given = {name: with_row_axis(own, one_row) for name, own in predicted.values()}
    widths = filter(None, (width_of(values) for _, values in scores.values()))
    given = {"y_true": y_true} | given
    given = with_label_sets(given, next(widths, width), bool(width), conventions.ignore)
    read = as_written if conventions.of_labels else encode
    truth = read(given["y_true"], "y_true")
    size = rows_in(truth)
    labels = {model: read(given[name], name) for model, (name, _) in predicted.items()}
    for model, (name, _) in predicted.items():
        check_length(name, rows_in(labels[model]), size)
    weights, kept = check_weights(with_row_axis(sample_weight, one_row), weight_kind, size, whole)
    marked = Marked(truth, labels)
    if conventions.of_labels:
        headers = [one for _, own in scores.values() for one in column_names(own) or ()]
        names = {model: name for model, (name, _) in predicted.items()}
        marked = marked.read(names, [*scores], kept, conventions, headers, whole)
        if marked.ignored is not None:
            used = ~keep(marked.ignored, kept)
            weights, kept = weights.take(used), used.nonzero()[0] if kept is None else kept[used]
    numbers = {
        model: _scores(with_row_axis(values, one_row), name, size, marked, model, conventions)
        for model, (name, values) in scores.items()
    }
    suspects = []
    for model, own in numbers.items() if conventions.logits or conventions.softmax else ():
        of_classes = own.values.ndim == 2 and isinstance(marked.truth, Labels)
        suspects += [model] if (add_up_to_one(own) if of_classes else own.are_probabilities) else []
        if conventions.softmax:
            numbers[model] = softmax_of(own, scores[model][0])
        elif of_classes:
            numbers[model] = class_log_odds(own, scores[model][0])
    if cluster is not None:
        cluster = encode_column(cluster, "cluster", classes_only=False)
        check_length("cluster", len(cluster.codes), size)
        cluster = keep(cluster, kept).codes.astype(np.int64)

    def checked(given: Arguments, found: Mapping[str, Any]) -> dict[str, Checked[Any]]:
        return {
            model: Checked(name, keep(found[model], kept), column_names(values))
            for model, (name, values) in given.items()
        }

    true = Checked("y_true", keep(marked.truth, kept), column_names(y_true))
    outputs = checked(scores, numbers), checked(predicted, marked.predicted)
    counted, unusable = (
        {model: keep(own, kept) for model, own in masks.items()}
        for masks in (marked.counted, marked.unusable)
    )
    return CheckedRows(
        true,
        *outputs,
        weights,
        cluster,
        size,
        kept,
        False,
        conventions,
        counted,
        unusable,
        marked.notes,
        suspects,
    )


def _scores(
    values: Any, name: str, size: int, marked: Marked, model: str, conventions: Conventions
) -> Scores:
    """A model's scores. A number stands in for any that counts for nothing."""
    if (unused := marked.unused(model)) is not None:
        values = with_filler(values, name, unused)
    found = check_scores(values, name)
    check_length(name, len(found.values), size)
    if conventions.abstain and model in marked.counted and found.values.ndim > 1:
        raise InputError(
            f"{option('abstain')} goes with one score or confidence a row, but {name} has one for "
            "each class. Give the predicted class's probability as its confidence."
        )
    return found


def one_model(name: str, values: Any) -> Arguments:
    """An argument of a function that takes a single model."""
    return {MODEL: (name, values)}


def by_model(y_score: Any, y_pred: Any) -> tuple[Arguments, Arguments]:
    """Scores and predictions by model, each with the name of its argument."""
    given = {name: v for name, v in (("y_score", y_score), ("y_pred", y_pred)) if v is not None}
    if not given or not all(len(v) for v in given.values() if isinstance(v, Mapping)):
        raise InputError("There is nothing to evaluate. Give y_score, y_pred or both.")
    if len({isinstance(values, Mapping) for values in given.values()}) > 1:
        raise InputError("Only one of y_score and y_pred is a dict of models. Make both dicts.")
    own = getattr(next(iter(given.values())), "name", None)
    models: dict[str, dict[str, tuple[str, Any]]] = {"y_score": {}, "y_pred": {}}
    for name, values in given.items():
        if not isinstance(values, Mapping):
            models[name] = {own if own and isinstance(own, str) else MODEL: (name, values)}
            continue
        models[name] = {str(key): (f"{name}[{key!r}]", column) for key, column in values.items()}
        if len(models[name]) < len(values):
            raise InputError(f"Two of the models {listed([*values])} have the same name as text.")
    return models["y_score"], models["y_pred"]
