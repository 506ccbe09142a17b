"""The decision curve of a Sweep, with a band."""

from dataclasses import replace

import numpy as np

from rocsolid._core.counting import count_pairs
from rocsolid._core.weights import Weights
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.inputs.predictions import Output, Predictions
from rocsolid.inputs.schema import Model
from rocsolid.measures.registry import measure
from rocsolid.results.errors import InputError
from rocsolid.results.table import Table
from rocsolid.results.types import Array, ArrayLike
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState

_OURS, _ALL = "net_benefit", "treat_all"


def decision_curve(
    sweep: Sweep, risks: float | ArrayLike | None = None, *, level: float = 0.95
) -> Table:
    """The net benefit of treating the rows whose probability reaches each risk, with a band.

    The net benefit at risk r is (TP - FP × r / (1 - r)) / n, as Vickers and Elkin (2006) define
    it. The band holds at each risk by itself, and is the interval that a report gives there.

    Parameters
    ----------
    sweep : Sweep
        The positive class's probabilities. Its weights, clusters and prevalence are honoured.
    risks : float or array-like of shape (n_risks,), optional
        The probabilities at which treatment is just worthwhile. By default 0.01 to 0.99.
    level : float, default 0.95
        The confidence level.

    Returns
    -------
    Table
        A row for each `risk`: the model's `net_benefit` with its `low` and `high`; `treat_all`
        with `treat_all_low` and `treat_all_high`; and `treat_none`, which is 0.

    Examples
    --------
    >>> import rocsolid as rs
    >>> curve = decision_curve(rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), [0.2, 0.5])
    >>> curve.net_benefit.tolist(), curve.treat_all.tolist()
    ([0.4375, 0.25], [0.375, 0.0])
    """
    if not isinstance(sweep, Sweep):
        raise InputError("A decision curve is that of a Sweep. Make one with sweep.")
    if (state := state_of(sweep)).no_interval is not None:
        raise InputError(f"There is no band for this Sweep: {state.no_interval}.")
    options, marks = Options(level=level), sweep.net_benefit(risks).risk
    evaluation = Evaluation(RowsInMemory(_rows(state, np.unique(marks))), options)
    measures = [measure("net_benefit", risk=risk) for risk in marks.tolist()]
    columns = {"risk": marks}
    for model, prefix in ((_OURS, ""), (_ALL, f"{_ALL}_")):
        found = [(one.value, one.low, one.high) for (one,) in evaluation.estimates(model, measures)]
        names = model, f"{prefix}low", f"{prefix}high"
        columns |= dict(zip(names, np.reshape(found, (-1, 3)).T, strict=True))
    return Table(columns | {"treat_none": np.zeros(len(marks))})


def _rows(state: SweepState, marks: Array) -> Predictions:
    """The model beside one that treats all. Independent rows between two marks are made one."""
    rows, scores = state.rows(), state.sorted.scores(slice(None))
    if state.cluster is None:
        floors = np.append(0, marks).astype(scores.dtype if scores.dtype.kind == "f" else float)
        places = floors.searchsorted(scores, "right") - 1
        cells = count_pairs(places, rows.truth, (len(floors), 2), rows.weights)
        weights = Weights(cells.weight, rows.weights.sampling, cells.square)
        rows = replace(rows, truth=cells.second.astype(np.uint8), weights=weights)
        scores = floors[cells.first]
    outputs = {_OURS: Output(scores, None), _ALL: Output(np.ones(len(scores)), None)}
    models = dict.fromkeys(outputs, Model((0, 1), probabilities=True))
    return replace(rows, schema=replace(rows.schema, models=models), outputs=outputs)
