"""Check everything that `evaluate` is given, and line it up as one Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.arrays import check_length, column_names, library, warn_of_indexes
from rocsolid.inputs.classes import binary_pair, classes_of, codes_in, place_of, refuse_ids
from rocsolid.inputs.labels import Labels, encode, is_missing, plain_label, recode
from rocsolid.inputs.numbers import Scores, check_scores, rows_off_one, softmax_of
from rocsolid.inputs.sample import Sample, check_sample, keep
from rocsolid.inputs.slices import check_slices, slicing_columns
from rocsolid.inputs.truth import Names, class_truth, label_sets, rows_in
from rocsolid.kernels import threads
from rocsolid.kernels.arrays import code_type, copied, sums_by, transposed
from rocsolid.report.options import Options
from rocsolid.results.errors import InputError, listed
from rocsolid.results.report import Task
from rocsolid.results.types import Array, Label
from rocsolid.summaries.confusion import with_positive


class Model(NamedTuple):
    """One model's output for each row.

    Attributes:
        scores: A score per row; or, with many classes, a row of scores for each class.
        predicted: The predicted class codes; for multilabel rows, a matrix of booleans.
        top_class: Whether `predicted` is only each row's highest-scoring class.
        probabilities: Whether the scores can be read as probabilities.
        confidence: The probability of the predicted class, where that is all that was saved.
    """

    scores: Scores | None = None
    predicted: Array | None = None
    top_class: bool = False
    probabilities: bool = False
    confidence: Array | None = None

    @property
    def scored(self) -> bool:
        """Whether the model has scores."""
        return self.scores is not None


@dataclass(frozen=True)
class Dataset:
    """Checked, aligned rows that share no memory with the caller.

    Attributes:
        truth: Class codes; for multilabel rows, a matrix of booleans.
        positive: The place of the positive class among `labels`, if there is one.
        merged: The classes that were made one, to set the positive class against the rest.
        slices: The columns to slice by.
        positions: Each row's position in the input, where rows of zero weight were left out.
        ids: Each input row's id.
        counted, unweighted: Where these rows sum up others: how many, and whether those had no
            weights.
        numbering: Each input row's position in its table, where rows that lacked a value were
            dropped.
    """

    task: Task
    labels: tuple[Label, ...]
    positive: int | None
    truth: Array
    sample: Sample
    models: Mapping[str, Model]
    merged: tuple[Label, ...] = ()
    slices: Mapping[str, Labels] = field(default_factory=dict)
    positions: Array | None = None
    ids: Any = None
    numbering: Array | range | None = None
    counted: int | None = None
    unweighted: bool = False

    @property
    def pair(self) -> tuple[Label, Label]:
        """The negative class, then the positive."""
        assert self.positive is not None
        return self.labels[1 - self.positive], self.labels[self.positive]

    @property
    def two_classes(self) -> bool:
        """Whether there is a positive class and just one other."""
        return self.positive is not None and not self.merged

    @property
    def clusters(self) -> int:
        """The number of clusters, or 0 for independent rows."""
        return self.sample.clusters

    @property
    def weighted(self) -> bool:
        """Whether the rows have weights of either kind."""
        return self.sample.weight is not None and not self.unweighted

    @property
    def sampling(self) -> bool:
        """Whether they have sampling weights."""
        return self.sample.sampling

    @property
    def rows(self) -> int:
        """The number of rows, each counted as often as its frequency weight says."""
        if self.counted is not None:
            return self.counted
        weight = self.sample.weight
        return len(self.truth) if weight is None or self.sampling else int(weight.sum())

    @property
    def one_label_each(self) -> bool:
        """Whether rows that are given as multilabel all have just one label."""
        return self.truth.ndim == 2 and bool((self.truth.sum(axis=1) == 1).all())

    def sample_by(self, by: str | None) -> Sample:
        """The sample, with the slices of one column as its groups."""
        return self.sample if by is None else self.sample.sliced(self.slices[by])

    def slice_values(self, by: str) -> Sequence[Any]:
        """The values of a slicing column, in order."""
        return self.slices[by].classes

    def slice_rows(self, by: str) -> Array:
        """The rows in each slice, counted as `rows` are."""
        values, codes = self.slices[by]
        return sums_by(codes, None if self.sampling else self.sample.weight, len(values))

    def name_row(self, row: int) -> tuple[int, Any]:
        """A row's position in the input, and its id if it has one."""
        position = row if self.positions is None else int(self.positions[row])
        found = None if self.ids is None else self.ids[position]
        found = found.as_py() if found is not None and hasattr(found, "as_py") else found
        position = position if self.numbering is None else int(self.numbering[position])
        return position, None if is_missing(found) else plain_label(found)


class _Given(NamedTuple):
    """One model's checked input, with the name to call it by in a message."""

    name: str
    values: Any
    columns: Names


def check_dataset(
    y_true: Any,
    y_score: Any,
    y_pred: Any,
    options: Options,
    *,
    sample_weight: Any = None,
    by: Any = None,
    cluster: Any = None,
    ids: Any = None,
    confidence: Mapping[str, Array] | None = None,
    whole: bool = True,
) -> Dataset:
    """The Dataset of `evaluate`'s arguments. Unless `whole`, they are one block of the rows."""
    columns = slicing_columns(by)
    raw_scores, raw_predictions = _by_model(y_score, y_pred)
    raw = [*raw_scores.values(), *raw_predictions.values()]
    warn_of_indexes(
        {"y_true": y_true, "sample_weight": sample_weight, "cluster": cluster} | dict(raw) | columns
    )
    truth = encode(y_true, "y_true")
    rows = rows_in(truth)
    sample, kept = check_sample(rows, sample_weight, options.weight_kind, cluster, whole)
    scores, predictions = {}, {}
    for model, (name, values) in raw_scores.items():
        checked = check_scores(values, name)
        check_length(name, len(checked.values), rows)
        checked = softmax_of(checked, name) if options.softmax else checked
        scores[model] = _Given(name, keep(checked, kept), column_names(values))
    for model, (name, values) in raw_predictions.items():
        encoded = encode(values, name)
        check_length(name, rows_in(encoded), rows)
        predictions[model] = _Given(name, keep(encoded, kept), column_names(values))
    options.check_models([*(scores | predictions)])
    given = _Given("y_true", keep(truth, kept), column_names(y_true))
    single = all(isinstance(column.values, Labels) for column in (given, *predictions.values()))
    build = _single_label if single else _multilabel
    data = build(given, scores, predictions, sample.owned(), options)
    slices = {
        name: check_slices(column, name, rows, kept, len(data.labels))
        for name, column in columns.items()
    }
    if ids is not None:
        ids = ids if library(ids) == "pyarrow" else np.array(ids)
        check_length("ids", len(ids), rows)
    sure = {
        name: data.models[name]._replace(confidence=keep(c, kept))
        for name, c in (confidence or {}).items()
    }
    return replace(data, models={**data.models, **sure}, slices=slices, positions=kept, ids=ids)


def _by_model(y_score: Any, y_pred: Any) -> tuple[dict[str, tuple[str, Any]], ...]:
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
            models[name] = {own if own and isinstance(own, str) else "model": (name, values)}
            continue
        models[name] = {str(key): (f"{name}[{key!r}]", column) for key, column in values.items()}
        if len(models[name]) < len(values):
            raise InputError(f"Two of the models {listed([*values])} have the same name as text.")
    return models["y_score"], models["y_pred"]


def _single_label(
    truth: _Given,
    scores: Mapping[str, _Given],
    predictions: Mapping[str, _Given],
    sample: Sample,
    options: Options,
) -> Dataset:
    named = {column.name: column.values for column in (truth, *predictions.values())}
    classes = classes_of(named, options.labels)
    fixed = options.labels is not None
    models = dict.fromkeys([*scores, *predictions], Model())
    for model, (name, values, columns) in scores.items():
        if values.values.ndim == 2:
            present = (
                truth.values if fixed else Labels(classes, codes_in(truth.values, classes, ""))
            )
            labels = classes if fixed else None
            _, values, classes = class_truth(present, values, labels, None, columns, name)
            fixed = True
            models[model] = _from_class_scores(values, options.lower(model))
        else:
            if not fixed:
                refuse_ids("y_true", truth.values, 2)
            models[model] = Model(values._replace(values=copied(values.values)))
    one_score = any(model.scores and model.scores.values.ndim == 1 for model in models.values())
    if one_score or (scores and len(classes) <= 2):
        binary_pair(classes, options.pos_label)
    classes, positive = with_positive(classes, options.pos_label, fixed and len(classes) > 1)
    if len(classes) == 1 and positive is not None:
        classes, positive = binary_pair(classes, options.pos_label), 1
    for model, (name, values, _) in predictions.items():
        predicted = copied(codes_in(values, classes, name))
        models[model] = models[model]._replace(predicted=predicted, top_class=False)
    codes = copied(codes_in(truth.values, classes, "y_true"))
    task: Task = "binary" if len(classes) <= 2 else "multiclass"
    dataset = Dataset(task, classes, positive, codes, sample, models)
    return dataset if positive is None else _binary(dataset, positive, options)


def _from_class_scores(scores: Scores, lower_is_positive: bool) -> Model:
    rows, classes = scores.values.shape
    top = np.empty(rows, code_type(classes))
    best = np.argmin if lower_is_positive else np.argmax

    def scan(at: slice) -> bool:
        block = scores.values[at]
        top[at] = best(block, axis=1)
        return scores.are_probabilities and not rows_off_one(block).any()

    add_up = all(threads.in_blocks(scan, rows, classes))
    columns = scores._replace(values=transposed(scores.values))
    return Model(columns, top, True, add_up and not lower_is_positive)


def _binary(dataset: Dataset, positive: int, options: Options) -> Dataset:
    """Give each model one score per row, and make all the other classes one."""
    labels = dataset.labels
    mapping = np.arange(2)
    merged = tuple[Label, ...]()
    if len(labels) > 2:
        mapping = np.arange(len(labels)) == positive
        merged = labels[:positive] + labels[positive + 1 :]
        labels = binary_pair(labels, labels[positive])
    models = {}
    for name, (scores, predicted, top_class, add_up, _) in dataset.models.items():
        probabilities = bool(scores and scores.are_probabilities and not options.lower(name))
        if scores and scores.values.ndim == 2:
            scores = Scores.of(scores.values[positive].copy())
            probabilities = add_up
        predicted = None if predicted is None else recode(predicted, mapping, 2)
        models[name] = Model(scores, predicted, top_class, probabilities)
    return replace(
        dataset,
        task="binary",
        labels=labels,
        positive=place_of(dataset.labels[positive], labels),
        truth=recode(dataset.truth, mapping, 2),
        models=models,
        merged=merged,
    )


def _multilabel(
    truth: _Given,
    scores: Mapping[str, _Given],
    predictions: Mapping[str, _Given],
    sample: Sample,
    options: Options,
) -> Dataset:
    labels = options.labels
    if labels is None and truth.columns is None:
        labels = next((given.columns for given in scores.values()), None)
    columns = {name: (values, names) for name, values, names in (truth, *predictions.values())}
    (true, *said), classes = label_sets(columns, labels, options.pos_label)
    models = dict.fromkeys([*scores, *predictions], Model())
    for model, (name, values, names) in scores.items():
        _, values, _ = class_truth(true, values, classes, truth.columns, names, name)
        probabilities = values.are_probabilities and not options.lower(model)
        models[model] = Model(
            values._replace(values=transposed(values.values)), None, False, probabilities
        )
    for model, predicted in zip(predictions, said, strict=True):
        models[model] = models[model]._replace(predicted=predicted)
    return Dataset("multilabel", classes, None, true, sample, models)
