"""Choose a threshold for each model of a Dataset, and report at those thresholds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rocsolid.analysis.thresholds import ThresholdChoice, choose_threshold
from rocsolid.report.evidence import Evidence
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.report import Rule
from rocsolid.results.table import Table, object_column
from rocsolid.results.types import Array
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
        evidence[name].rule = Rule(
            "tuned", choice.threshold, choice.strict, choice.lower_is_positive
        )
    return choices


def curve_tables(study: Study, metrics: Sequence[str] | None, hull: bool) -> Iterator[Table]:
    """Each model's table of thresholds; with several models, headed by a `model` column."""
    found = sweeps(study.evidence)
    names = metrics or ("recall", "fpr", "precision", "specificity", "npv", "f1", "flagged")
    for name, sweep in found.items():
        table = sweep.cost_ranges(*names) if hull else sweep.table(*names)
        columns = {key: table[key] for key in table}
        if study.options.strict:
            # A strict threshold flags the same rows from the next score on.
            cuts = (sweep._cut(t, False) if t == t else 0 for t in table.threshold.tolist())
            columns["threshold"] = _strict_thresholds(sweep, cuts if hull else None)
        model = {"model": np.full(len(table), name, object)} if len(found) > 1 else {}
        yield Table(model | columns)


def _strict_thresholds(sweep: Sweep, cuts: Iterable[int] | None) -> Array:
    """The thresholds under `>` for some cuts, or for every level; NaN where there is none."""
    end, possible = sweep._threshold(len(sweep._ranges), True)
    end = end if possible else math.nan
    if cuts is not None:
        return object_column(sweep._score(cut) if cut < len(sweep._ranges) else end for cut in cuts)
    scores = sweep._levels()[0][1:]
    return np.append(scores if scores.dtype.kind == "f" else scores.astype(object), end)
