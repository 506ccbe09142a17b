"""Choose a threshold for each model of a Dataset, and report at those thresholds."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rocsolid.analysis.thresholds import ThresholdChoice, choose_threshold
from rocsolid.report.evidence import Evidence
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.report import Rule
from rocsolid.results.table import Table, object_column
from rocsolid.summaries.counted import count_columns
from rocsolid.summaries.sweep import Sweep


def sweeps(evidence: Mapping[str, Evidence]) -> dict[str, Sweep]:
    """Each model's Sweep. A model that has none is refused."""
    found = {}
    for name, model in evidence.items():
        if model.ranking is None:
            raise InputError(
                f"{quoted(name)} has predicted labels but no scores to cut. "
                f"Name a column of scores with {option('y_score')}."
            )
        if not isinstance(model.ranking, Sweep):
            raise InputError(
                f"A threshold parts two classes, but there are "
                f"{counted(len(model.data.labels), 'class', 'classes')}. Name one with "
                f"{option('pos_label')} to set it against the rest."
            )
        found[name] = model.ranking
    return found


def decide(study: Study, **goal: Any) -> dict[str, ThresholdChoice]:
    """Set each model of a new study to its best threshold for `choose_threshold`'s keywords."""
    evidence, options = study.evidence, study.options
    choices = {}
    for name, sweep in sweeps(evidence).items():
        try:
            choice = choices[name] = choose_threshold(sweep, strict=options.strict, **goal)
        except InputError as error:
            raise (type(error)(f"{name}: {error}") if len(evidence) > 1 else error) from None
        evidence[name].use(Rule("tuned", choice.threshold, choice.strict, choice.lower_is_positive))
    return choices


def curve_tables(study: Study, metrics: Sequence[str] | None, hull: bool) -> Iterator[Table]:
    """Each model's table of thresholds; with several models, headed by a `model` column."""
    found = sweeps(study.evidence)
    names = metrics or ("recall", "fpr", "precision", "specificity", "npv", "f1", "flagged")
    for name, sweep in found.items():
        for columns in _tables(sweep, names, hull, study.options.strict):
            rows = len(columns["threshold"])
            yield Table(
                {"model": np.full(rows, name, object)} | columns if len(found) > 1 else columns
            )


def _tables(
    sweep: Sweep, names: Sequence[str], hull: bool, strict: bool
) -> Iterator[dict[str, Any]]:
    """A model's table in pieces, so that none is large."""
    if hull:
        columns = dict(sweep.cost_ranges(*names))
        if strict:
            columns["threshold"] = object_column(_strict(sweep, columns["threshold"].tolist()))
        yield columns
        return
    pieces = (
        (part, *part._range_levels(number))
        for part in sweep._parts()
        for number in range(len(part._ranges.edges) - 1)
    )
    for (part, scores, tp, fp), after in itertools.pairwise(itertools.chain(pieces, [None])):  # type: ignore[misc]
        if strict:  # A strict threshold flags the same rows from the next score on.
            following = _strict_end(sweep) if after is None else after[1][0]
            scores = np.append(
                scores[1:].astype(None if scores.dtype.kind == "f" else object), following
            )
        yield {"threshold": scores} | count_columns(part._counts(tp, fp), tuple(names))


def _strict(sweep: Sweep, thresholds: list[Any]) -> Iterator[Any]:
    """The thresholds under `>` that flag the same rows as some under `>=`. NaN flags none."""
    defined = [threshold for threshold in thresholds if threshold == threshold]
    sweep = sweep._narrowed(lambda part: [part._cut(threshold, False) for threshold in defined])
    for threshold in thresholds:
        cut = sweep._cut(threshold, False) if threshold == threshold else 0
        yield sweep._score(cut) if cut < len(sweep._ranges) else _strict_end(sweep)


def _strict_end(sweep: Sweep) -> float:
    """The threshold under `>` that flags everything; NaN if there is none."""
    end, possible = sweep._threshold(len(sweep._ranges), True)
    return float(end) if possible else math.nan
