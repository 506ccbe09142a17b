"""From an Accumulator's state to an Evaluation."""

from rocsolid.accumulate.readings import Readings
from rocsolid.accumulate.source import AccumulatedRows
from rocsolid.accumulate.storage import State
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.results.errors import InputError
from rocsolid.results.report import warning


def evaluation_of(state: State, options: Options) -> Evaluation:
    """The Evaluation of the rows so far, read as all of them together call for."""
    _, weighted, form, readings, _ = state
    if form is None or readings is None:
        raise InputError("The Accumulator has no rows yet. Add some with update.")
    found = Evaluation(AccumulatedRows(readings, form, options, weighted), options)
    if found.schema.one_hot and found.schema.positive is not None and options.prevalence is None:
        rows = AccumulatedRows(Readings(readings.given), form, options, weighted)
        found.as_multilabel = Evaluation(rows, options)
    if readings.scale == "difference" and readings.other is None:
        found.warnings.append(
            warning(
                "ranked-by-one-column",
                "Some rows' two scores may be logits, which only their difference ranks. But "
                "earlier rows were kept by the positive class's column alone, as probabilities "
                "are and as the first release kept all, so every row is ranked by that column. "
                "Add the rows to a new Accumulator, with softmax=True for logits.",
            )
        )
    return found
