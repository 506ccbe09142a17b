"""From the arguments of `evaluate` to Predictions."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.arrays import check_length, library
from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.confidence import check_confidence
from rocsolid.inputs.front_door import CheckedRows, check_rows
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.one_hot import as_one_class_a_row
from rocsolid.inputs.order import own_order
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.row_arguments import RowArguments
from rocsolid.inputs.slices import advice_on_numbers, check_slices
from rocsolid.inputs.spelling import slips_explained, slips_in
from rocsolid.inputs.tasks import settle
from rocsolid.results.errors import RowsError, option


def evaluation_of_arrays(
    given: RowArguments, options: Options, clustered: bool = True
) -> Evaluation:
    """The Evaluation of all the rows, with what only they together can tell of their labels.

    Unless `clustered`, no interval will be asked for, so images need not be made clusters.
    """
    labelled = given.y_true, *(own for _, own in given.predicted.values())
    orders = {None: own_order(*labelled)} | {name: own_order(own) for name, own in given.by.items()}
    if (axis := options.class_axis) is not None:
        given = given.flattened(axis, options.labels, options.conventions.ignore, clustered)
    rows = _checked(given, options)
    refuse_padding(rows, options.labels)
    with slips_explained(rows, options.labels):
        found = _evaluation_of(rows, replace(options, orders=orders), given)
    found.warnings += slips_in(rows, options.labels).warnings() + advice_on_numbers(found.schema)
    found.warnings += rows.notes
    return found


def _evaluation_of(rows: CheckedRows, options: Options, given: RowArguments) -> Evaluation:
    def evaluation(rows: CheckedRows, options: Options) -> Evaluation:
        return Evaluation(RowsInMemory(_lined_up(rows, options, given)), options)

    single, classes = as_one_class_a_row(rows, options.labels) or (None, ())
    only_classes = options.pos_label is not None or any(
        isinstance(own.values, Labels) for own in rows.predicted.values()
    )
    if single is None or not (options.threshold is None or only_classes or plain_pair(classes)):
        return evaluation(rows, options)  # A threshold with no positive class cuts each label.
    found = evaluation(single, replace(options, labels=classes))
    if found.schema.positive is not None and not only_classes and options.prevalence is None:
        found.as_multilabel = evaluation(rows, options)
    return found


def check_predictions(given: RowArguments, options: Options, whole: bool = True) -> Predictions:
    """Check them and line them up. Unless `whole`, they are one partition of the rows."""
    return _lined_up(_checked(given, options, whole), options, given)


@contextlib.contextmanager
def _offering_invalid() -> Iterator[None]:
    """End a refusal of some predicted labels with the way to count them."""
    try:
        yield
    except RowsError as error:
        if (error.column or "").startswith("y_pred"):
            error.args = (f"{error} To count them as misses, set {option('invalid', 'wrong')}.",)
        raise


@_offering_invalid()
def _checked(given: RowArguments, options: Options, whole: bool = True) -> CheckedRows:
    return check_rows(
        given.y_true,
        given.scores,
        given.predicted,
        given.sample_weight,
        options.weight_kind,
        given.cluster,
        conventions=options.conventions,
        beside=given.by,
        whole=whole,
    )


@_offering_invalid()
def _lined_up(rows: CheckedRows, options: Options, given: RowArguments) -> Predictions:
    found = settle(rows, options.labels, options.pos_label, options.lower, options.subtracted)
    options.check_models([*found.schema.models], found.schema)
    models, outputs = dict(found.schema.models), dict(found.outputs)
    for name, (argument, own) in given.confidence.items():
        models[name] = models[name]._replace(confidence=True)
        own = check_confidence(own, argument, rows.size, found, name)
        outputs[name] = outputs[name]._replace(confidence=own)
    slices = {
        name: check_slices(column, name, rows.size, rows.kept, len(found.schema.labels))
        for name, column in given.by.items()
    }
    if (ids := given.ids) is not None:
        ids = ids if library(ids) == "pyarrow" else np.array(ids)
        check_length("ids", len(ids), rows.size)
    values = {name: own.classes for name, own in slices.items()}
    schema = replace(
        found.schema.ignoring(options.conventions.ignore),
        models=models,
        slices=values,
        prevalence=options.prevalence,
        orders=options.shown_orders,
    )
    codes = {name: own.codes for name, own in slices.items()}
    return replace(found, schema=schema, outputs=outputs, slices=codes, ids=ids)
