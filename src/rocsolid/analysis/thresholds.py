"""Choose where to cut a score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis.guarantees import certify
from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import check_limit, measure
from rocsolid.results.errors import InputError, UnattainableError, check_share, joined, option
from rocsolid.results.expressions import Condition, parse_conditions, parse_expression
from rocsolid.results.rule import Rule
from rocsolid.results.text import decimal, percent
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.counted import count_measure
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.thresholds import Ranked, Thresholds

_TIE = 1e-13  # Values within this share of the objective's range differ only by rounding.


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdChoice:
    """A threshold and what it gives. `sweep.at(threshold, strict=strict)` is `confusion`.

    Attributes
    ----------
    threshold : float
        Where to cut the scores.
    strict : bool
        Whether a score equal to the threshold is negative. It is as was asked, unless an infinite
        score leaves no other way to say "flag nothing" or "flag everything".
    lower_is_positive : bool
        Whether it is the scores below the threshold that are flagged.
    confusion : Confusion
        The matrix at the threshold, on the rows that it was chosen on.
    goal, objective : str
        "maximize" or "minimize", and the metric that was optimised.
    value : float
        That metric at the threshold.
    require : tuple of str
        The constraints, all of which hold.
    confidence : float or None
        The probability that they hold in the population, if that was asked for.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sw = rs.sweep([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> choice = choose_threshold(sw)
    >>> choice.threshold, choice.objective, choice.value
    (0.35, 'f1', 0.8)
    """

    threshold: float
    strict: bool
    lower_is_positive: bool
    confusion: Confusion
    goal: str
    objective: str
    value: float
    require: tuple[str, ...]
    confidence: float | None

    def __repr__(self) -> str:
        rule = Rule("tuned", self.threshold, self.strict, self.lower_is_positive)
        given = f", with {joined(self.require)}" if self.require else ""
        return (
            f"Flag score {rule.comparison}: {self.objective} {decimal(self.value)}{given} "
            f"(tuned on this data, so optimistic)\n{self.confusion!r}"
        )


class Limit(NamedTuple):
    """A constraint on a count metric."""

    condition: Condition
    measure: Measure

    def holds(self, counts: Counts, observed: Counts) -> Array:
        """Whether each candidate meets it."""
        return np.asarray(self.condition.holds(of_counts(self.measure, counts)))


# Given the candidates' counts at the Sweep's prevalence and as observed, says which may be chosen.
Filter = Callable[[Counts, Counts], Array]


class Optimum(NamedTuple):
    """The best of some thresholds.

    Attributes:
        thresholds: It as a score and whether that must be strict: if `>=` is asked for, and if `>`.
        observed: Its counts.
        value, scale: The objective there, times its sign; and the greatest size of the objective.
    """

    thresholds: tuple[tuple[Any, bool], tuple[Any, bool]]
    observed: Counts
    value: float
    scale: float


class Search(NamedTuple):
    """A search for the threshold that has the highest `sign` times an objective."""

    objective: Measure
    sign: int = 1
    filters: Sequence[Filter] = ()

    def among(self, some: Thresholds) -> Optimum | None:
        """The best of one range. The first range begins with flagging nothing."""
        tp, fp = (np.append(0, own) if some.is_first else own for own in (some.tp, some.fp))
        counts = some.counts(tp, fp).floats()
        values = self.sign * of_counts(self.objective, counts)
        for allowed in self.filters:
            values[~allowed(counts, some.observed(tp, fp))] = np.nan
        if np.isnan(values).all():
            return None
        scale = np.fmax.reduce(np.abs(values), initial=0, where=np.isfinite(values))
        at = _best(values, fp, scale)
        loose, strict = (some.threshold(at - some.is_first, way) for way in (False, True))
        return Optimum((loose, strict), some.observed(tp[at], fp[at]), float(values[at]), scale)

    def over(self, ranked: Ranked) -> Optimum | None:
        """The best of all, unless none is allowed."""
        return best_of(ranked.each(self.among))


def best_of(parts: Sequence[Optimum | None]) -> Optimum | None:
    """The best of some ranges' best, which are given in order."""
    if not (found := [part for part in parts if part is not None]):
        return None
    values, fp = (
        np.array(own) for own in zip(*((p.value, p.observed.fp) for p in found), strict=True)
    )
    return found[_best(values, fp, max(part.scale for part in found))]


def _best(values: Array, fp: Array, scale: float) -> int:
    """Of the equally good, the one with the fewest false positives, then the most true ones."""
    tied = np.flatnonzero(values >= np.fmax.reduce(values) - _TIE * scale)
    return int(tied[fp[tied] == fp[tied[0]]][-1])


def choose_threshold(
    sweep: Sweep,
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    costs: Mapping[str, float] | None = None,
    require: str | Iterable[str] | None = None,
    confidence: float | None = None,
    strict: bool = False,
) -> ThresholdChoice:
    """The best of all thresholds, flagging nothing and flagging everything included.

    Of equally good thresholds, the one with the fewest false positives wins, and then the one
    with the most true positives. A threshold where the objective or a constraint is undefined is
    no candidate.

    Parameters
    ----------
    sweep : Sweep
        The scores. Use `sweep.at_prevalence` to choose for another base rate.
    maximize, minimize : str, optional
        A count metric, such as "youden" or "fbeta(beta=2)". By default F1 is maximised.
    costs : dict of str to float, optional
        The price of each error, as `{"fp": 1, "fn": 20}`, to minimise the cost per row.
    require : str or list of str, optional
        Constraints, such as "recall>=0.95" or "flagged<=0.02".
    confidence : float, optional
        Make the constraints hold in the population with this probability, not just on these
        rows. They may be on recall, specificity, precision or the share flagged.
    strict : bool, default False
        Give a threshold for `score > threshold`, not `>=`.

    Returns
    -------
    ThresholdChoice
        The threshold, with its confusion matrix and the objective's value.

    Raises
    ------
    InputError
        If no threshold meets the constraints. The message says what is attainable.

    Examples
    --------
    >>> from rocsolid import sweep
    >>> sw = sweep([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    >>> choose_threshold(sw, maximize="precision", require="recall>=0.9").threshold
    0.3
    """
    if not isinstance(sweep, Sweep):
        raise InputError("A threshold is chosen on a Sweep. Make one with sweep(y_true, y_score).")
    goal = Goal.of(maximize, minimize, costs, require, confidence)
    return goal.choose(
        state_of(sweep).ranked(), bool(strict), lambda at, way, _: sweep.at(at, strict=way)
    )


class Goal(NamedTuple):
    """The checked keywords of `choose_threshold`."""

    objective: Measure
    sign: int
    limits: Sequence[Limit]
    confidence: Any

    @classmethod
    def of(
        cls, maximize: str | None, minimize: str | None, costs: Any, require: Any, confidence: Any
    ) -> "Goal":
        """Check them."""
        objective, sign = _objective(maximize, minimize, costs)
        limits = [Limit(c, count_measure(c.expression)) for c in parse_conditions(require)]
        for limit in limits:
            check_limit(limit.measure.metric, limit.condition)
        return cls(objective, sign, limits, confidence)

    def choose(
        self, ranked: Ranked, strict: bool, confusion: Callable[[Any, bool, Counts], Confusion]
    ) -> ThresholdChoice:
        """The choice. `confusion` is given its threshold, whether that is strict, and counts."""
        objective, sign, limits, confidence = self
        found = Search(objective, sign, [limit.holds for limit in limits]).over(ranked)
        if found is None:
            raise _impossible(ranked, objective, limits)
        if confidence is not None:
            confidence = check_share("confidence", confidence)
            found = self._assured(ranked, confidence)
        return ThresholdChoice(
            *found.thresholds[strict],
            ranked.lower_is_positive,
            confusion(*found.thresholds[strict], found.observed),
            "maximize" if sign > 0 else "minimize",
            objective.name,
            sign * found.value + 0.0,
            tuple(limit.condition.text for limit in limits),
            confidence,
        )

    def _assured(self, ranked: Ranked, confidence: float) -> Optimum:
        if not (limits := self.limits):
            raise InputError(
                f"{option('confidence')} is about constraints. Give one with {option('require')}."
            )
        passes = [certify(ranked, *limit, (1 - confidence) / len(limits)) for limit in limits]
        found = Search(self.objective, self.sign, [one.holds for one in passes]).over(ranked)
        if found is None:
            causes = [certified.shortage for certified in passes if not certified.possible]
            raise UnattainableError(
                "There are too few rows to promise "
                f"{joined([limit.condition.text for limit in limits])} with {percent(confidence)} "
                "confidence, though a threshold meets that on these rows. "
                + " ".join([*filter(None, causes), "Add rows, or ask for less."])
            )
        return found


def _objective(maximize: str | None, minimize: str | None, costs: Any) -> tuple[Measure, int]:
    if sum(value is not None for value in (maximize, minimize, costs)) > 1:
        names = joined([option(name) for name in ("maximize", "minimize", "costs")])
        raise InputError(f"Give only one of {names}. Put the rest in {option('require')}.")
    if costs is None:
        return count_measure(parse_expression(minimize or maximize or "f1")), -1 if minimize else 1
    if not isinstance(costs, Mapping) or set(costs) != {"fp", "fn"}:
        raise InputError(f"{option('costs')} needs exactly two prices, named fp and fn.")
    return measure("cost", **costs), -1


def _impossible(ranked: Ranked, objective: Measure, limits: Sequence[Limit]) -> InputError:
    filters = [limit.holds for limit in limits]
    if Search(measure("flagged"), 1, filters).over(ranked) is not None:
        where = "that meets the constraints" if limits else "at all"
        return InputError(
            f"{objective.name} is not defined at any threshold {where}: "
            f"{objective.metric.undefined}. Choose another objective, or add rows."
        )
    facts = []
    for limit in limits:
        sign = 1 if limit.condition.is_floor else -1
        others = [x for x in limits if x is not limit]
        if found := Search(limit.measure, sign, [other.holds for other in others]).over(ranked):
            given = f"With {joined([x.condition.text for x in others])}, " if others else "Here "
        else:
            given = "On its own, "
            found = Search(limit.measure, sign).over(ranked)
        reach = (
            f"is at {'most' if sign > 0 else 'least'} {sign * found.value + 0.0:.6g}"
            if found
            else "is undefined"
        )
        facts.append(f"{given}{limit.measure.name} {reach}.")
    wanted = joined([limit.condition.text for limit in limits])
    return UnattainableError(f"No threshold gives {wanted}. {' '.join(facts)}")
