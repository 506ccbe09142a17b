"""The metrics of scores that need no order of the rows."""

import math
from collections.abc import Sequence

import numpy as np

from rocsolid.measures.calibration_error import CalibrationError
from rocsolid.measures.calibration_line import LineMetric
from rocsolid.measures.mean_metric import MeanMetric
from rocsolid.measures.metric import NO_ROWS, ONE_CLASS, Option
from rocsolid.measures.registry import register
from rocsolid.results.language import tr
from rocsolid.results.types import Array


def top_k_credit(ranks: Sequence[Array] | Array, k: float) -> Array:
    """The chance that the true class is among the top `k` if ties are broken at random."""
    above, sharing = ranks
    credit: Array = np.clip((k - above.astype(np.float64)) / sharing, 0, 1)
    return credit


register(
    MeanMetric(
        "brier",
        "Brier score",
        NO_ROWS,
        reads="probabilities",
        row_values=lambda rows: rows.probabilities.brier(),
        worst=lambda units: 1.0,
        direction=-1,
        high=2,
        aliases=("brier_score",),
    )
)
register(
    MeanMetric(
        "log_loss",
        "Log loss",
        NO_ROWS,
        reads="probabilities",
        row_values=lambda rows: rows.probabilities.log_loss(),
        worst=np.log1p,
        direction=-1,
        high=math.inf,
        aliases=("logloss",),
    )
)
register(
    CalibrationError(
        "calibration_error",
        "Calibration error",
        NO_ROWS,
        reads="probabilities",
        direction=-1,
        by_class=False,
        averaged=False,
        aliases=("ece",),
    )
)
register(LineMetric("calibration_slope", "Calibration slope", ONE_CLASS, part="slope"))
register(
    LineMetric(
        "calibration_intercept",
        "Calibration intercept",
        tr("no shift of the logits makes the expected positives equal those observed"),
        part="intercept",
        aliases=("calibration_in_the_large",),
    )
)
register(
    LineMetric(
        "observed_expected",
        "Observed / expected",
        tr("every probability is 0"),
        part="ratio",
        low=0,
    )
)
TOP_K = register(
    MeanMetric(
        "top_k_accuracy",
        "Top-{k:g} accuracy",
        NO_ROWS,
        reads="class scores",
        row_values=lambda rows, k: top_k_credit(rows.ranks, k),
        options={"k": Option(lambda k: k >= 1 and k % 1 == 0, "a whole number of 1 or more")},
    )
)
