"""Choose a threshold for each model of an Evaluation, or list them all."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid._core.counting import Cells
from rocsolid.analysis.thresholds import Goal, ThresholdChoice
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.inference.counts import Counts
from rocsolid.inputs.schema import Schema
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.rule import Rule
from rocsolid.results.table import Table, object_column
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion, MatrixState
from rocsolid.summaries.gains import gains_table
from rocsolid.summaries.summary import wrap
from rocsolid.summaries.thresholds import Ranked, Thresholds

_USUAL_COLUMNS = ("recall", "fpr", "precision", "specificity", "npv", "f1", "flagged")


def _each_ranked(evaluation: Evaluation, priced: bool = False) -> Iterator[tuple[str, Ranked]]:
    """Each model's thresholds, sorted in turn. A model that has none is refused first."""
    schema, source = evaluation.schema, evaluation.source
    for name, model in schema.models.items():
        if not model.scored:
            raise InputError(
                f"{quoted(name)} has predicted labels but no scores to cut. "
                f"Name a column of scores with {option('y_score')}."
                + (
                    " A report draws the risk-coverage curve of its confidence."
                    if model.confidence
                    else ""
                )
            )
        if schema.positive is None:
            raise InputError(
                f"A threshold parts two classes, but there are "
                f"{counted(len(schema.labels), 'class', 'classes')}. Name one with "
                f"{option('pos_label')} to set it against the rest."
            )
    assert isinstance(source, PartitionedRows)
    return ((name, source.ranked(name, evaluation.surveyed(), priced)) for name in schema.models)


def decide(evaluation: Evaluation, goal: Goal) -> dict[str, ThresholdChoice]:
    """Set each model of a new Evaluation to its best threshold, as `choose_threshold` would."""
    schema, choices = evaluation.schema, {}

    def confusion(threshold: Any, strict: bool, counts: Counts) -> Confusion:
        weight = counts.matrices().ravel()
        cells = Cells(*np.divmod(np.arange(4), 2), weight, weight)
        classes = replace(Schema.of(schema.pair, 1), prevalence=schema.prevalence)
        return wrap(Confusion, MatrixState(classes, cells))

    for name, ranked in _each_ranked(evaluation, goal.by_row is not None):
        try:
            choice = goal.choose(ranked, evaluation.options.strict, confusion)
        except InputError as error:
            raise (type(error)(f"{name}: {error}") if len(schema.models) > 1 else error) from None
        choices[name] = choice
        rule = Rule("tuned", choice.threshold, choice.strict, choice.lower_is_positive)
        evaluation.rules[name] = rule
    return choices


def curve_tables(
    evaluation: Evaluation, metrics: Sequence[str] | None, hull: bool
) -> Iterator[Table]:
    """Each model's table of thresholds, in pieces; with several models, headed by their names."""
    names, strict = metrics or _USUAL_COLUMNS, evaluation.options.strict
    for name, ranked in _each_ranked(evaluation):
        for some in [ranked.hull()] if hull else ranked.in_turn():
            columns = dict(some.cost_ranges(*names) if hull else some.table(*names))
            if strict:
                columns["threshold"] = _strict(some)
            if strict and hull:  # Nothing lies beyond the very first score.
                first = next(iter(ranked.in_turn())).scores[0].item()
                columns["threshold"] = object_column([first, *columns["threshold"].tolist()])
            yield _headed(Table(columns), name, evaluation.schema)


def gains_tables(evaluation: Evaluation, metrics: Sequence[str], bins: int) -> Iterator[Table]:
    """Each model's gains table; with several models, headed by their names."""
    for name, ranked in _each_ranked(evaluation):
        yield _headed(gains_table(ranked, bins, metrics), name, evaluation.schema)


def _headed(table: Table, name: str, schema: Schema) -> Table:
    if len(schema.models) == 1:
        return table
    return Table({"model": np.full(len(table), name, object)} | dict(table))


def _strict(some: Thresholds) -> Array:
    """The thresholds under `>` that flag the same rows. NaN stands where none flags everything."""
    following = (
        some.following if some.following.dtype.kind == "f" else some.following.astype(object)
    )
    if not some.is_last:
        return following
    end, possible = some.threshold(len(following) - 1, True)
    return np.append(following[:-1], end if possible else math.nan)
