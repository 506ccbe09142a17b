"""Choose thresholds on a file or a data frame."""

import contextlib
import inspect
from collections.abc import Iterable, Mapping

from rocsolid.analysis.thresholds import Goal, ThresholdChoice
from rocsolid.engines.table import evaluate_table, table_evaluation
from rocsolid.inputs.doubts import warn_of
from rocsolid.report.decisions import decide
from rocsolid.results.arguments import TableLike
from rocsolid.results.errors import InputError, option

_NO_DOUBTS = "ignored-rows", "normalized-labels"
_OF_A_REPORT = (
    *("baseline", "metrics", "mistakes", "mistakes_file"),
    *("find_slices", "feature", "slice_metric"),
)


def choose_table_thresholds(
    source: TableLike,
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    costs: Mapping[str, float | str] | None = None,
    require: str | Iterable[str] | None = None,
    confidence: float | None = None,
    **options: object,
) -> dict[str, ThresholdChoice]:
    """The best threshold of each model in a table, as `rocsolid threshold` chooses it.

    Parameters
    ----------
    source : path, list of paths, data frame or dict of columns
        As for `evaluate_table`. It may exceed memory.
    maximize, minimize, require, confidence
        As for `choose_threshold`.
    costs : dict of str to float or str, optional
        The price of each error: a number, or the name of a column that has one for each row, as
        in `{"fp": 5, "fn": "amount"}`.
    **options
        The keywords of `evaluate_table` that say how to read the table, such as `truth`, `score`,
        `weight`, `where`, `prevalence`, `strict` and `memory`.

    Returns
    -------
    dict of str to ThresholdChoice
        The choice for each model. Doubts about how the table was read are raised as warnings.

    Examples
    --------
    >>> table = {"label": [0, 1, 0, 1], "score": [0.1, 0.3, 0.4, 0.8], "amount": [9, 2, 30, 70]}
    >>> choice = choose_table_thresholds(table, costs={"fp": 5, "fn": "amount"})["score"]
    >>> choice.threshold, choice.total_cost
    (0.8, 2.0)
    """
    inspect.signature(evaluate_table).bind(source, **options)  # An unknown one is a TypeError.
    if given := [name for name in _OF_A_REPORT if options.get(name)]:
        raise InputError(f"{option(given[0])} is for a report. Give it to evaluate_table.")
    for name in ("threshold", "by"):
        if options.get(name) is not None:
            raise InputError(
                f"One threshold is chosen for all the rows. Leave {option(name)} out, or give it "
                "to evaluate_table."
            )
    goal = Goal.of(maximize, minimize, costs, require, confidence)
    with contextlib.ExitStack() as cleanup:
        evaluation, _ = table_evaluation(source, cleanup, None, costs=goal.by_row, **options)  # type: ignore[arg-type]
        warn_of(one for one in evaluation.warnings if one.code not in _NO_DOUBTS)
        return decide(evaluation, goal)
