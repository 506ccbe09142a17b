"""Choose where to cut a score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis.guarantees import certify
from rocsolid.analysis.search import Filter, Optimum, Search, best_of
from rocsolid.inference.counts import Counts
from rocsolid.inputs.arrays import warn_of_indexes
from rocsolid.inputs.prices import Prices, argument_of, varies
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import check_limit, measure
from rocsolid.results.errors import (
    InputError,
    UnattainableError,
    check_share,
    joined,
    option,
    quoted,
)
from rocsolid.results.expressions import Condition, parse_conditions, parse_expression
from rocsolid.results.rule import Rule
from rocsolid.results.text import decimal, money, percent
from rocsolid.results.types import Array, ArrayLike
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.counted import count_measure
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState
from rocsolid.summaries.thresholds import Ranked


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
    total_cost : float or None
        Where the objective is the cost per row, that of all the rows.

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
    total_cost: float | None = None

    def __repr__(self) -> str:
        rule = Rule("tuned", self.threshold, self.strict, self.lower_is_positive)
        given = "" if self.total_cost is None else f" per row, {money(self.total_cost)} in all"
        given += f", with {joined(self.require)}" if self.require else ""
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


def choose_threshold(
    sweep: Sweep,
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    costs: Mapping[str, float | ArrayLike] | None = None,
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
    costs : dict of str to float or array-like of shape (n_rows,), optional
        The price of each error, as `{"fp": 1, "fn": 20}`, to minimise the cost per row. A price
        may be an array, in the order of the rows, if the Sweep was made with `keep_order=True`.
    require : str or list of str, optional
        Constraints, such as "recall>=0.95", "flagged<=0.02" or "alerts<=500".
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
    state = state_of(sweep)
    ranked = state.ranked() if goal.by_row is None else state.priced(_prices(state, goal.by_row))
    return goal.choose(ranked, bool(strict), lambda at, way, _: sweep.at(at, strict=way))


def _prices(state: SweepState, costs: Mapping[str, Any]) -> Prices:
    if names := [price for price in costs.values() if isinstance(price, str)]:
        raise InputError(
            f"The price {quoted(names[0])} is no number, and a Sweep has no columns. Give an "
            "array, or name the column to choose_table_thresholds."
        )
    if state.given is None:
        raise InputError(
            "A price for each row needs the rows' order, which this Sweep has not kept. Make it "
            "with sweep(y_true, y_score, keep_order=True)."
        )
    by_name = {argument_of(error): price for error, price in costs.items()}
    warn_of_indexes({**(state.indexed or {}), **by_name})
    return Prices.of(costs, *state.given)


class Goal(NamedTuple):
    """The checked keywords of `choose_threshold`.

    Attributes:
        by_row: The two prices, if either is an array or a column. They then set the objective's.
    """

    objective: Measure
    sign: int
    limits: Sequence[Limit]
    confidence: Any
    by_row: Mapping[str, Any] | None

    @classmethod
    def of(
        cls, maximize: str | None, minimize: str | None, costs: Any, require: Any, confidence: Any
    ) -> "Goal":
        """Check them."""
        objective, sign = _objective(maximize, minimize, costs)
        by_row = None
        if costs is not None and any(map(varies, costs.values())):
            by_row = {e: costs[e] if varies(costs[e]) else p for e, p in objective.options.items()}
        limits = [Limit(c, count_measure(c.expression)) for c in parse_conditions(require)]
        for limit in limits:
            check_limit(limit.measure.metric, limit.condition)
        return cls(objective, sign, limits, confidence, by_row)

    @property
    def name(self) -> str:
        """The objective, as a choice names it."""
        if self.by_row is None:
            return self.objective.name
        fp, fn = (
            price if isinstance(price, str) else "by row" if varies(price) else f"{price:.15g}"
            for price in self.by_row.values()
        )
        return f"cost(fp={fp}, fn={fn})"

    def _best(self, ranked: Ranked, filters: Sequence[Filter]) -> Optimum | None:
        each = ranked.each_priced or ranked.each
        return best_of(each(Search(self.objective, self.sign, filters).among))

    def choose(
        self, ranked: Ranked, strict: bool, confusion: Callable[[Any, bool, Counts], Confusion]
    ) -> ThresholdChoice:
        """The choice. `confusion` is given its threshold, whether that is strict, and counts."""
        objective, sign, limits, confidence, _ = self
        found = self._best(ranked, [limit.holds for limit in limits])
        if found is None:
            raise _impossible(ranked, objective, limits)
        if confidence is not None:
            confidence = check_share("confidence", confidence)
            found = self._assured(ranked, confidence)
        value = sign * found.value + 0.0
        return ThresholdChoice(
            *found.thresholds[strict],
            ranked.lower_is_positive,
            confusion(*found.thresholds[strict], found.observed),
            "maximize" if sign > 0 else "minimize",
            self.name,
            value,
            tuple(limit.condition.text for limit in limits),
            confidence,
            _total(value, ranked) if objective.metric.name == "cost" else None,
        )

    def _assured(self, ranked: Ranked, confidence: float) -> Optimum:
        if not (limits := self.limits):
            raise InputError(
                f"{option('confidence')} is about constraints. Give one with {option('require')}."
            )
        passes = [certify(ranked, *limit, (1 - confidence) / len(limits)) for limit in limits]
        found = self._best(ranked, [one.holds for one in passes])
        if found is None:
            causes = [certified.shortage for certified in passes if not certified.possible]
            raise UnattainableError(
                "There are too few rows to promise "
                f"{joined([limit.condition.text for limit in limits])} with {percent(confidence)} "
                "confidence, though a threshold meets that on these rows. "
                + " ".join([*filter(None, causes), "Add rows, or ask for less."])
            )
        return found


def _total(per_row: float, ranked: Ranked) -> float:
    """The cost of all the rows, without the last digits, which dividing by them has blurred."""
    return float(f"{per_row * sum(ranked.total):.15g}")


def _objective(maximize: str | None, minimize: str | None, costs: Any) -> tuple[Measure, int]:
    if sum(value is not None for value in (maximize, minimize, costs)) > 1:
        names = joined([option(name) for name in ("maximize", "minimize", "costs")])
        raise InputError(f"Give only one of {names}. Put the rest in {option('require')}.")
    if costs is None:
        return count_measure(parse_expression(minimize or maximize or "f1")), -1 if minimize else 1
    if not isinstance(costs, Mapping) or set(costs) != {"fp", "fn"}:
        raise InputError(f"{option('costs')} needs exactly two prices, named fp and fn.")
    fixed: dict[str, Any] = {error: 1 if varies(own) else own for error, own in costs.items()}
    return measure("cost", **fixed), -1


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
