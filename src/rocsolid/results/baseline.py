"""What a report holds on an earlier one."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["better", "worse", "higher", "lower"]


@dataclass(frozen=True, slots=True)
class Change:
    """A model's metric less the same metric in a stored report, of other rows.

    Attributes
    ----------
    model, baseline_model, metric : str
        The model, the stored model that it is set against, and the metric.
    value, baseline_value : float
        The metric now, and as it was stored.
    difference, low, high : float
        The first less the second, and the ends of its unpaired interval, which are not adjusted.
    p_value, p_adjusted : float
        The two-sided p-value, before and after Holm's adjustment across this metric's models.
    outcome : {"better", "worse", "higher", "lower"} or None
        By the adjusted p-value. "higher" and "lower" are for a metric that is best at neither
        end. None if this data cannot tell, or if either value is taken at a tuned threshold.
    reason : str or None
        Why the difference or its interval is undefined, or why its test is not to be trusted.

    Examples
    --------
    >>> import rocsolid as rs
    >>> earlier = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9])
    >>> first = rs.evaluate([0, 1, 1], [0.2, 0.7, 0.9], baseline=earlier).baseline.changes[0]
    >>> first.metric, first.difference, first.outcome
    ('roc_auc', 0.25, None)
    """

    model: str
    baseline_model: str
    metric: str
    value: float
    baseline_value: float
    difference: float
    low: float
    high: float
    p_value: float
    p_adjusted: float
    outcome: Outcome | None
    reason: str | None


@dataclass(frozen=True, slots=True)
class Baseline:
    """A stored report, and what has changed since.

    Attributes
    ----------
    file : str or None
        Where it was read from; None for a Report or a dict.
    rows : int
        Its number of rows.
    prevalence : float or None
        The positive class's share of them, for a report that has one.
    changes : tuple of Change
        For each model, every metric of all rows and classes that both reports hold.
    notes : tuple of str
        What else differs between the two, or limits what the changes say.

    Examples
    --------
    >>> import rocsolid as rs
    >>> earlier = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9])
    >>> baseline = rs.evaluate([0, 1, 1], [0.2, 0.7, 0.9], baseline=earlier).baseline
    >>> baseline.rows, baseline.prevalence
    (4, 0.5)
    """

    file: str | None
    rows: int
    prevalence: float | None
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
