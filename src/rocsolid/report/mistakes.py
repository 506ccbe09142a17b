"""The mistakes that a report lists for each model."""

import math
from collections.abc import Sequence

from rocsolid.evaluation.answers import answers_of
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.mistakes import SHOWN, Kinds, WorstMistakes, listed_of, with_both_kinds
from rocsolid.render.blocks import Block, Grid
from rocsolid.results.language import tr
from rocsolid.results.report import Mistake, ModelResult, ReportData


def _need(evaluation: Evaluation) -> WorstMistakes:
    return WorstMistakes(evaluation.options.mistakes or SHOWN)


def plan(evaluation: Evaluation, name: str) -> None:
    """A model's worst of each kind; with no scores, its first, if a number was asked for."""
    count, model = evaluation.options.mistakes, evaluation.schema.models[name]
    if count or (count is None and (model.scored or model.confidence)):
        evaluation.plan.add(_need(evaluation), [name])


def _kinds(evaluation: Evaluation, name: str) -> Kinds:
    kinds: Kinds = evaluation.surveyed().sums.get(_need(evaluation), {}).get(name, ())
    return kinds


def listed(evaluation: Evaluation, name: str) -> tuple[Mistake, ...]:
    """Those for the report's data."""
    return listed_of(_kinds(evaluation, name), evaluation.options.mistakes)


def describe(report: ReportData, model: ModelResult) -> dict[str, Sequence[Block]]:
    """The rows to check for wrong labels, under their title. Unless a number was asked for, they
    include both misses and false alarms even where the few worst are all of one kind."""
    shown, evaluation = model.mistakes, answers_of(report)
    if isinstance(evaluation, Evaluation) and evaluation.options.mistakes is None:
        shown = with_both_kinds(shown, _kinds(evaluation, model.name))
    by_id = any(one.id is not None for one in shown)
    which = tr("id") if by_id else tr("position")
    rows: list[list[str]] = [[which, tr("true"), tr("predicted"), tr("score"), tr("margin")]]
    for one in shown:
        names = one.id if by_id else one.position, one.true, one.predicted
        rows.append([*map(str, names), f"{one.score:.6g}", f"{one.margin:.3g}"])
    if not math.isnan(shown[0].margin):
        return {tr("Most confident mistakes"): [Grid(rows, names=3)]}
    note = tr("With no scores to rank them by, these are the first in the order of the rows.")
    return {tr("Mistakes"): [Grid([row[:3] for row in rows], names=3), note]}
