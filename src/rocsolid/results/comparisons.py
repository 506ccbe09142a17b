"""What a report holds on a pair of models."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Comparison:
    """Model a's metric less model b's, on the same rows.

    Attributes
    ----------
    a, b, metric : str
        The two models and the metric.
    difference, low, high : float
        The difference and the ends of its interval, which are not adjusted.
    test : str or None
        The paired test, such as "delong" or "mcnemar".
    p_value, p_adjusted : float
        The two-sided p-value, before and after Holm's adjustment across this metric's pairs.
    better : str or None
        The better model, by the adjusted p-value; None if this data cannot tell, or if the
        metric is taken at a threshold that was tuned on these rows.
    reason : str or None
        Why the difference or its interval is undefined, or why its test is not to be trusted.

    Examples
    --------
    >>> import rocsolid as rs
    >>> scores = {"new": [0.2, 0.7, 0.4, 0.9], "old": [0.2, 0.3, 0.4, 0.9]}
    >>> first = rs.evaluate([0, 1, 0, 1], scores).comparisons[0]
    >>> first.metric, first.difference, first.better
    ('roc_auc', 0.25, None)
    """

    a: str
    b: str
    metric: str
    difference: float
    low: float
    high: float
    test: str | None
    p_value: float
    p_adjusted: float
    better: str | None
    reason: str | None


@dataclass(frozen=True, slots=True)
class Lead:
    """A range of false positive rates in which one model's ROC curve is above another's.

    Attributes
    ----------
    model : str
        The model that leads.
    fpr_low, fpr_high : float
        The ends of the range.
    area : float
        The area between the two curves there.

    Examples
    --------
    >>> import rocsolid as rs
    >>> scores = {"new": [0.9, 0.1, 0.4, 0.6], "old": [0.6, 0.4, 0.1, 0.9]}
    >>> (crossing,) = rs.evaluate([1, 1, 0, 0], scores).crossings
    >>> crossing.leads[0]
    Lead(model='new', fpr_low=0.0, fpr_high=0.5, area=0.25)
    """

    model: str
    fpr_low: float
    fpr_high: float
    area: float


@dataclass(frozen=True, slots=True)
class Crossing:
    """Where two models' ROC curves cross.

    Attributes
    ----------
    a, b : str
        The models.
    count : int
        How many times the lead changes.
    leads : tuple of Lead
        The largest by area, in order of false positive rate. Empty if the curves are the same.

    Examples
    --------
    >>> import rocsolid as rs
    >>> scores = {"new": [0.9, 0.1, 0.4, 0.6], "old": [0.6, 0.4, 0.1, 0.9]}
    >>> (crossing,) = rs.evaluate([1, 1, 0, 0], scores).crossings
    >>> crossing.count, [lead.model for lead in crossing.leads]
    (1, ['new', 'old'])
    """

    a: str
    b: str
    count: int
    leads: tuple[Lead, ...]
