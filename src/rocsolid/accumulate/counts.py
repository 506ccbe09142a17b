"""The sources of an Accumulator that keeps only counts. To them a model has no scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.accumulate.batch import BatchSchema, Remarks
from rocsolid.accumulate.source import DEPENDENT, AccumulatedRows
from rocsolid.accumulate.sums import BatchSums
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.row_stages import Wants
from rocsolid.evaluation.sources import RowsInMemory, RowSource
from rocsolid.inference.counts import Counts, Outcomes
from rocsolid.inference.design import Design
from rocsolid.inputs.front_door import MODEL
from rocsolid.inputs.schema import Model, Schema
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.measures.statistics import Need, Statistics
from rocsolid.results.errors import InputError
from rocsolid.results.language import tr
from rocsolid.results.rule import Rule


class CountedRows(RowSource):
    """The distinct outcomes of some rows, under the rule that their scores call for."""

    def __init__(self, whole: AccumulatedRows, options: Options) -> None:
        if (rule := options.rule(whole.schema, MODEL)) is None:
            raise InputError(
                "Scores outside 0 to 1 need threshold=, or logits=True, since the rows are not "
                "kept."
            )
        own = whole.schema.models[MODEL]
        model = Model(
            predicts=True, like_probabilities=own.like_probabilities, unlabelled=own.unlabelled
        )
        self.schema = replace(whole.schema, models={MODEL: model})
        self._whole, self.no_interval = whole, whole.no_interval
        self._rows = RowsInMemory(replace(whole.outcome_rows(rule), schema=self.schema))

    def lacks(self, need: Need[Any]) -> str | None:
        return self._whole.lacks(need)

    def survey(self, by: str | None, answering: str | None = None) -> Design:
        return self._whole.survey(by)

    def summarize(
        self, wants: Wants, rules: dict[str, Rule], by: str | None, statistics: Statistics
    ) -> None:
        self._rows.summarize(wants, rules, by, statistics)


class LabelCounts(RowSource):
    """The four counts of each label of multilabel rows."""

    def __init__(
        self, sums: BatchSums, form: BatchSchema, options: Options, weighted: bool, remarks: Remarks
    ) -> None:
        schema = Schema.of(form.classes, multilabel=True)
        doubted = options.logits and bool(form.score_type) and not remarks.surely_logits
        models = {MODEL: Model(predicts=True, like_probabilities=doubted)}
        kind = options.weight_kind if weighted else None
        self.schema, self._rows = replace(schema, models=models, weight_kind=kind), sums.rows
        self.no_interval = DEPENDENT if remarks.dependent else None
        label, outcome = sums.outcomes.keys.T
        cells = np.zeros((2, 4, 1, len(form.classes)), sums.outcomes.weight.dtype)
        cells[:, outcome, 0, label] = sums.outcomes[1:]
        self._outcomes = Outcomes(Counts(*cells[0]), Counts(*cells[1]), None)

    def lacks(self, need: Need[Any]) -> str | None:
        if need == OUTCOMES:
            return None
        return tr(
            "the Accumulator keeps each label's counts alone; name accuracy among its metrics to "
            "keep each row's labels together"
        )

    def survey(self, by: str | None, answering: str | None = None) -> Design:
        counts, squares, _ = self._outcomes
        weight, square = (own.total.max(axis=1) for own in (counts, squares))
        rows = np.array([self._rows])
        return Design(
            rows, weight, square, counts.positives, squares.positives, labelled=counts.total
        )

    def summarize(
        self, wants: Wants, rules: dict[str, Rule], by: str | None, statistics: Statistics
    ) -> None:
        statistics[OUTCOMES, MODEL] = self._outcomes
