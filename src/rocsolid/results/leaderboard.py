"""What a comparison holds beyond a report."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rocsolid.results.report import ReportData
from rocsolid.results.types import Label

Over = Literal["runs", "folds", "datasets"]


@dataclass(frozen=True, slots=True)
class Standing:
    """One model's place on the leaderboard of one metric.

    Attributes
    ----------
    metric, model : str
        The metric and the model.
    rank : int or None
        Its place, from 1. Equal values share a place, and an undefined one has none.
    value : float
        Its value of the metric.
    difference, low, high : float
        Its value less the best model's, as in their Comparison. For the best: 0, with no interval.
    p_adjusted : float
        The p-value of that Comparison.
    tied_with_best : bool or None
        Whether this data cannot tell it from the best, which is true of the best itself. None
        where there is no test to say so.

    Examples
    --------
    >>> import rocsolid as rs
    >>> old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    >>> new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
    >>> second = rs.compare({"old": old, "new": new}).leaderboard[1]
    >>> second.model, second.rank, second.difference, second.tied_with_best
    ('old', 2, -0.25, True)
    """

    metric: str
    model: str
    rank: int | None
    value: float
    difference: float
    low: float
    high: float
    p_adjusted: float
    tied_with_best: bool | None


@dataclass(frozen=True, slots=True)
class ClassFlips:
    """The rows of one true class that one of two models gets right and the other wrong.

    Attributes
    ----------
    label : label
        The class. For multilabel rows, the label that is judged, on every row.
    fixed, broken : float
        The weight of those that only the new model gets right, and only the old one.

    Examples
    --------
    >>> import rocsolid as rs
    >>> old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    >>> new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
    >>> rs.compare({"old": old, "new": new}).flips.classes[1]
    ClassFlips(label=1, fixed=1.0, broken=0.0)
    """

    label: Label
    fixed: float
    broken: float


@dataclass(frozen=True, slots=True)
class Flips:
    """The rows that the second of two models fixes and breaks.

    Attributes
    ----------
    old, new : str
        The first model and the second.
    fixed, broken : float
        The weight of the rows that only the new model gets right, and only the old one. A
        multilabel row is right if all its labels are.
    classes : tuple of ClassFlips
        The same for each class.

    Examples
    --------
    >>> import rocsolid as rs
    >>> old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    >>> new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
    >>> flips = rs.compare({"old": old, "new": new}).flips
    >>> flips.fixed, flips.broken
    (1.0, 0.0)
    """

    old: str
    new: str
    fixed: float
    broken: float
    classes: tuple[ClassFlips, ...]


@dataclass(frozen=True, slots=True)
class Ranks:
    """The models' ranks on one metric, over data sets.

    Attributes
    ----------
    metric : str
        The metric.
    mean_ranks : mapping of str to float
        Each model's mean rank, the best first. The best model on a data set has rank 1, and equal
        values share the mean of their ranks.
    datasets, left_out : tuple of label
        The data sets that are ranked, and those on which some model has no value.
    statistic, p_value : float
        Friedman's test that the models rank alike: its chi-square, and the p-value.
    groups : tuple of tuple of str
        The longest runs of neighbours in rank of which no two differ, by Wilcoxon's test with
        Holm's adjustment. They are the bars of the critical-difference figure.

    Examples
    --------
    >>> import rocsolid as rs
    >>> table = {
    ...     "dataset": list("aaaabbbb"),
    ...     "label": [0, 1, 0, 1] * 2,
    ...     "score_old": [0.2, 0.3, 0.4, 0.9] * 2,
    ...     "score_new": [0.2, 0.7, 0.4, 0.9] * 2,
    ... }
    >>> [*rs.compare(table, dataset="dataset").ranks[0].mean_ranks.values()]
    [1.0, 2.0]
    """

    metric: str
    mean_ranks: Mapping[str, float]
    datasets: tuple[Label, ...]
    left_out: tuple[Label, ...]
    statistic: float
    p_value: float
    groups: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonData(ReportData):
    """Everything that a comparison says. These keys follow a report's in the JSON.

    Attributes
    ----------
    over : {"runs", "folds", "datasets"} or None
        What the metrics are means over; None with one run of each model.
    leaderboard : tuple of Standing
        For each compared metric, the headline first: every model, the best first.
    flips : Flips or None
        For one run each of two models.
    ranks : tuple of Ranks
        Over data sets, for each compared metric.
    """

    over: Over | None
    leaderboard: tuple[Standing, ...]
    flips: Flips | None
    ranks: tuple[Ranks, ...]
