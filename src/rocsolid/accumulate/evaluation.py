"""From an Accumulator's state to an Evaluation."""

from dataclasses import replace

import numpy as np

from rocsolid.accumulate.batch import BatchSchema
from rocsolid.accumulate.counts import CountedRows, LabelCounts
from rocsolid.accumulate.readings import Readings
from rocsolid.accumulate.source import AccumulatedRows
from rocsolid.accumulate.storage import State
from rocsolid.accumulate.sums import Tally
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowSource
from rocsolid.inputs.marks import on_ignoring
from rocsolid.inputs.spelling import Slips, look_alikes, slips_among
from rocsolid.results.errors import InputError
from rocsolid.results.language import tr
from rocsolid.results.report import warning


def evaluation_of(state: State, options: Options) -> Evaluation:
    """The Evaluation of the rows so far, read as all of them together call for."""
    _, weighted, form, readings, order, remarks = state
    if form is None or readings is None:
        but = " but those that it ignores" if remarks.ignored_rows else ""
        raise InputError(f"The Accumulator has no rows yet{but}. Add some with update.")
    options = replace(options, orders={None: order})

    def evaluation(own: Readings) -> Evaluation:
        source: RowSource
        if form.keeps == "label counts" and own.sums is own.given:
            source = LabelCounts(own.sums, form, options, weighted, remarks)
        else:
            source = AccumulatedRows(own, form, options, weighted, remarks)
            if form.keeps == "all":
                return Evaluation(source, options)
            source = CountedRows(source, options)
        return Evaluation(source, replace(options, threshold=None))

    found = evaluation(readings)
    if found.schema.one_hot and found.schema.positive is not None and options.prevalence is None:
        found.as_multilabel = evaluation(Readings(readings.given))
    found.warnings += on_ignoring(options.conventions.ignore, *remarks[:2])
    found.warnings += _slips(form, readings.sums.outcomes, options).warnings()
    if readings.scale == "difference" and readings.other is None:
        found.warnings.append(
            warning(
                "ranked-by-one-column",
                tr(
                    "Some rows' two scores may be logits, which only their difference ranks. But "
                    "earlier rows were kept by the positive class's column alone, as probabilities "
                    "are and as the first release kept all, so every row is ranked by that column. "
                    "Add the rows to a new Accumulator, with softmax=True for logits."
                ),
            )
        )
    return found


def _slips(form: BatchSchema, outcomes: Tally, options: Options) -> Slips:
    if form.columns or not isinstance(form.classes[0], str):
        return Slips((), ())
    keys, weight = outcomes.keys, outcomes.weight
    columns = {"y_true": keys[:, 0]} | ({"y_pred": keys[:, 1] >> 1} if form.predicts else {})
    names = [str(label) for label in form.classes]
    counts = {
        name: dict(zip(names, np.bincount(codes, weight, len(names)).tolist(), strict=True))
        for name, codes in columns.items()
    }
    every = slips_among(look_alikes(names), counts, options.labels or ())
    return Slips(every, [tr("in {table}", table=slip.column) for slip in Slips.named(every)])
