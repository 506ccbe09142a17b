"""The shares of rows that a model answers, and answers with something that is no class."""

import numpy as np

from rocsolid.inputs.schema import Schema
from rocsolid.measures.mean_metric import MeanMetric
from rocsolid.measures.metric import NO_ROWS, Measure
from rocsolid.measures.registry import register
from rocsolid.measures.rows import ModelRows
from rocsolid.results.errors import InputError, option
from rocsolid.results.types import Array


class _Coverage(MeanMetric):
    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        if not schema.models[model].abstains:
            raise InputError(
                "coverage is the share of rows that a model answers. Name the answer by which it "
                f"declines with {option('abstain')}."
            )
        return measure


class _InvalidRate(MeanMetric):
    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        if not schema.models[model].invalid:
            raise InputError(
                "invalid_rate is the share of predicted labels that are no class. Allow those with "
                f"{option('invalid', 'wrong')}."
            )
        return measure


def _are_invalid(rows: ModelRows) -> Array:
    return np.asarray(rows.output.predicted == len(rows.schema.labels))


register(
    _Coverage(
        "coverage",
        "Coverage",
        NO_ROWS,
        reads="answers",
        row_values=lambda rows: rows.output.counted,
        rate=True,
    )
)
register(
    _InvalidRate(
        "invalid_rate",
        "Invalid answers",
        NO_ROWS,
        reads="answers",
        row_values=_are_invalid,
        rate=True,
        direction=-1,
    )
)
