"""What a report says of the slices of a column taken together."""

from dataclasses import dataclass

from rocsolid.results.estimate import Estimate
from rocsolid.results.types import Label


@dataclass(frozen=True, slots=True)
class Gap:
    """How far apart one model's metric lies over the slices of a column.

    Attributes
    ----------
    by, model, metric : str
        The column, the model and the metric.
    lowest, highest : label, float or None
        The slices with the smallest and the largest value; None if the gap is undefined.
    gap, ratio : Estimate
        The largest less the smallest, and the smallest over the largest. Both are undefined if the
        metric is in any slice, and the reason names that slice.
    p_value : float
        Against all the slices being equal. It allows for their number, but not for other gaps.

    Examples
    --------
    >>> import rocsolid as rs
    >>> gap = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], by={"site": list("aabb")}).gaps[0]
    >>> gap.metric, gap.lowest, gap.highest, gap.gap.value, gap.gap.low
    ('recall', 'a', 'b', 1.0, 0.0)
    """

    by: str
    model: str
    metric: str
    lowest: Label | float | None
    highest: Label | float | None
    gap: Estimate
    ratio: Estimate
    p_value: float


@dataclass(frozen=True, slots=True)
class Trend:
    """The straight line through one model's metric over some periods.

    Attributes
    ----------
    by, model, metric : str
        The column, the model and the metric.
    first, last : label or float
        The earliest and the latest period in which the metric is defined.
    start, end : float
        The line's values there.
    worst : label or float
        The period with the lowest value, of those that are not far smaller than is usual.
    p_value : float
        Against no trend: two-sided, and not adjusted.
    p_adjusted : float
        That of a fall, or for the prevalence of any trend, allowing for all the report's trends.

    Examples
    --------
    >>> import rocsolid as rs
    >>> months = ["2026-01", "2026-01", "2026-02", "2026-02"]
    >>> trend = rs.evaluate([0, 1, 0, 1], [0.2, 0.9, 0.4, 0.3], by=months).trends[0]
    >>> trend.metric, trend.start, trend.end, trend.worst
    ('roc_auc', 1.0, 0.0, '2026-02')
    """

    by: str
    model: str
    metric: str
    first: Label | float
    last: Label | float
    start: float
    end: float
    worst: Label | float
    p_value: float
    p_adjusted: float
