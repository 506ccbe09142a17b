"""How many rows a study needs for an interval of a given width.

There is no formula for a width here. The default interval is given the sums that so many rows are
expected to have, as rows with fractional counts, and the least number that is enough is searched.
"""

import bisect
import contextlib
import math
from collections.abc import Callable

import numpy as np

from rocsolid._core.counting import Cells
from rocsolid._core.keys import Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.evaluation.intervals import interval
from rocsolid.inputs.schema import Schema
from rocsolid.measures.registry import split_name
from rocsolid.results.errors import InputError, check_share, option, quoted
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion, MatrixState
from rocsolid.summaries.summary import wrap
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState

FEWEST = 10  # The intervals are only known to cover from this many rows of a class.
_MOST_ROWS = 10**12
_ALL = ("1", "1.0", "100%")  # Unlike the other shares, a recall may be whole.
_NORMAL_GRID = np.linspace(-7, 7, 1401)


def sample_size(
    metric: str,
    *,
    value: float,
    width: float,
    prevalence: float,
    level: float = 0.95,
    recall: float | None = None,
    spread: float | None = None,
) -> int:
    """The rows needed for a metric's default interval to be this wide, from end to end.

    That is the width to expect: about half of such studies get a wider one. The rows are taken to
    be independent and unweighted, and the threshold to be fixed beforehand. The answer is never so
    low that fewer than 10 rows of a class that the metric rests on are expected.

    Parameters
    ----------
    metric : {"roc_auc", "recall", "specificity", "precision"}
        Or an alias, such as "sensitivity" or "ppv".
    value : float
        The value that the metric is expected to have.
    width : float
        The upper end less the lower: 0.1 for about ±0.05.
    prevalence : float
        The share of the rows that are positive.
    level : float, default 0.95
        The confidence level.
    recall : float, optional
        For precision, the recall at the threshold, which fixes how many rows are flagged. By
        default it equals `value`: as many rows are flagged as are positive.
    spread : float, optional
        For the AUC, the standard deviation of the positives' scores over that of the negatives',
        on a scale where both are normal. By default 1.

    Returns
    -------
    int
        The rows of both classes together.

    Examples
    --------
    >>> sample_size("recall", value=0.9, width=0.1, prevalence=0.2)
    705
    """
    name = _planned(metric, recall, spread)
    value, width = check_share("value", value), check_share("width", width)
    prevalence, level = check_share("prevalence", prevalence), check_share("level", level)
    if name == "roc_auc":
        expected = _binormal(value, prevalence, _check_spread(spread))
        rarest = min(prevalence, 1 - prevalence)
    else:
        shares, rarest = _cell_shares(name, value, prevalence, recall)
        expected = _matrices(shares)

    def is_enough(rows: int) -> bool:
        found = interval(expected(rows), name, level=level)
        return found.high - found.low <= width

    low = high = math.ceil(min(FEWEST / rarest, 2 * _MOST_ROWS) - 1e-9)
    while high <= _MOST_ROWS and not is_enough(high):
        low, high = high + 1, 2 * high
    if high > _MOST_ROWS:
        raise InputError(
            f"That needs over {_MOST_ROWS // 2:,} rows. Give a greater {option('width')}, or a "
            f"{option('prevalence')} nearer 0.5."
        )
    return low + bisect.bisect_left(range(low, high), True, key=is_enough)


def _planned(metric: str, recall: float | None, spread: float | None) -> str:
    """The metric's own name, once it is known to suit the options."""
    found, average = split_name(metric)
    if average or found.name not in ("roc_auc", "recall", "specificity", "precision"):
        raise InputError(
            f"There is no sample size for {quoted(metric)}. Plan for roc_auc, recall, specificity "
            "or precision."
        )
    for key, given, owner in (("recall", recall, "precision"), ("spread", spread, "roc_auc")):
        if given is not None and found.name != owner:
            raise InputError(f"{option(key)} is for planning {owner}. Leave it out.")
    return found.name


def _check_spread(spread: float | None) -> float:
    with contextlib.suppress(TypeError, ValueError):
        if 0.01 <= (ratio := 1.0 if spread is None else float(spread)) <= 100:
            return ratio
    raise InputError(
        f"{option('spread', spread)} is not a ratio from 0.01 to 100. Give one like 2."
    )


def _binormal(auc: float, prevalence: float, spread: float) -> Callable[[int], Sweep | Confusion]:
    """The Sweep to expect of so many rows, where each class's scores are normal."""
    from scipy.special import ndtr, ndtri

    mean = ndtri(auc) * math.hypot(1, spread)
    edges = np.union1d(_NORMAL_GRID, mean + spread * _NORMAL_GRID)
    negatives, positives = np.diff(ndtr(edges)), np.diff(ndtr((edges - mean) / spread))
    shares = np.concatenate([negatives * (1 - prevalence), positives * prevalence])
    used = (shares > 0).nonzero()[0]
    positive, scores = used >= len(negatives), Scores.of(edges[used % len(negatives)])

    def expected(rows: int) -> Sweep:
        ordered = SortedScores.of(positive, scores, False, Weights(shares[used] * rows))
        return wrap(Sweep, SweepState(ordered, (0, 1)))

    return expected


def _cell_shares(
    name: str, value: float, prevalence: float, recall: float | None
) -> tuple[Array, float]:
    """The shares of tn, fp, fn and tp, and that of the rows which the metric is a share of."""
    tp, fp = prevalence * value, (1 - prevalence) * (1 - value)
    counted = prevalence if name == "recall" else 1 - prevalence
    if name == "precision":
        if recall is not None:
            tp = prevalence * (1 if str(recall) in _ALL else check_share("recall", recall))
        counted, fp = tp / value, tp / value - tp
        if fp > (1 - prevalence) * (1 + 1e-12):
            raise InputError(
                f"At a prevalence of {prevalence:g} and a recall of {tp / prevalence:g}, precision "
                f"is at least {tp / (tp + 1 - prevalence):.3g}, even if every negative is flagged. "
                f"Give a higher {option('value')}, or a lower {option('recall')}."
            )
    return np.array([1 - prevalence - fp, fp, prevalence - tp, tp]).clip(0), counted


def _matrices(shares: Array) -> Callable[[int], Sweep | Confusion]:
    """The confusion matrix to expect of so many rows."""

    def expected(rows: int) -> Confusion:
        cells = Cells(*np.divmod(np.arange(4), 2), shares * rows, shares * rows)
        return wrap(Confusion, MatrixState(Schema.of((0, 1), 1), cells))

    return expected
