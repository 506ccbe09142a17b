"""The stages that take rows to Statistics. Each runs once, for all that a plan asks of a slicing.

1. Survey how the rows were sampled.
2. Sort the scores into ranges of whole ties, and take each range's class totals.
3. Scan the ranges: areas, variance sums, the best threshold, the curve to draw.
4. For pairs, clusters and averages over classes only: return influences to the rows.
5. Reduce the rows at the settled thresholds; then square their influences.
"""

from collections.abc import Callable
from typing import Any

from rocsolid.evaluation import scan
from rocsolid.evaluation.curve_needs import Leads, TunedRule
from rocsolid.evaluation.ordering import Binarization, Influences, Ordering, ToSort
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.row_stages import Wants, keep_influences, reduce_rows, square_influences
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.outline import Outline
from rocsolid.measures.statistics import (
    Additive,
    Areas,
    CurveValue,
    Need,
    RowInfluences,
    Statistics,
    ThresholdSum,
)
from rocsolid.results.rule import Rule


def summarize_scores(
    order: Callable[[ToSort], Ordering],
    wants: Wants,
    rules: dict[str, Rule],
    by: str | None,
    statistics: Statistics,
) -> Partitions[Influences] | None:
    """Stages 2 to 4. Thresholds that get tuned are added to the `rules`."""
    needs: dict[Binarization, list[Need[Any]]] = {}
    traced, with_scores = list[Binarization](), set[Binarization]()
    for need, subjects in wants.items():
        if isinstance(need, Areas | RowInfluences | ThresholdSum | CurveValue | Outline):
            for one in (Binarization(str(model), need.scheme) for model in subjects):
                needs.setdefault(one, []).append(
                    Areas(one.scheme) if isinstance(need, RowInfluences) else need
                )
                traced += [one] if isinstance(need, RowInfluences) else []
                with_scores |= {one} if isinstance(need, ThresholdSum | Outline) else set()
    pairs = [pair for pair in wants.get(Leads(), ()) if not isinstance(pair, str)]
    for model in dict.fromkeys(model for pair in pairs for model in pair):
        needs.setdefault(Binarization(model, "one-vs-rest"), [])
    if not needs:
        return None
    ordering = order(ToSort(list(needs), traced, with_scores, by, statistics.design.support))
    located = scan.locate(ordering.parts, statistics)
    sums = scan.scan(ordering.parts, located, needs, statistics)
    for need, models in wants.items():
        if isinstance(need, TunedRule):
            rules |= {str(model): statistics[need, model][0] for model in models}
    if pairs:
        scan.compare_curves(ordering.parts, located, pairs, statistics)
    return (
        ordering.returned(scan.cell_values(located, sums, traced, statistics)) if traced else None
    )


def summarize_rows(
    predictions: Partitions[Predictions],
    influences: Partitions[Influences] | None,
    wants: Wants,
    rules: dict[str, Rule],
    by: str | None,
    statistics: Statistics,
) -> None:
    """Stage 5."""
    nothing: Partitions[Influences] = predictions.numbers.map(lambda _: {})
    # A sum that needs influences says so, and only then are they read for both passes.
    sums = (need for need in wants if isinstance(need, Additive))
    required = (other for need in sums for other in need.requires(statistics.schema))
    needed = any(not isinstance(other, ThresholdSum) for other in required)
    own = influences or nothing
    reduce_rows(predictions, own if needed else nothing, wants, rules, by, statistics)
    square_influences(predictions, own, wants, rules, by, statistics)
    keep_influences(predictions, own, wants, rules, by, statistics)
