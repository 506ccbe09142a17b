"""Choose where to cut a score."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis.guarantees import certify
from rocsolid.results.errors import InputError, UnattainableError, check_share, joined, option
from rocsolid.results.expressions import Condition, parse_conditions, parse_expression
from rocsolid.results.report import Rule
from rocsolid.results.text import decimal, percent
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.counted import count_measure
from rocsolid.summaries.registry import Counts, Measure, check_limit, measure
from rocsolid.summaries.sweep import Sweep

_TIE = 1e-13  # Values within this share of the objective's range differ only by rounding.


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdChoice:
    """A threshold and what it gives. `sweep.at(threshold, strict=strict)` is `confusion`.

    Attributes:
        strict: Whether a score equal to the threshold is negative. It is as was asked, unless an
            infinite score leaves no other way to say "flag nothing" or "flag everything".
        objective, value: The metric that was optimised, and its value here.
        goal: "maximize" or "minimize".
        require: The constraints, all of which hold.
        confidence: The probability that they hold in the population, if that was asked for.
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
        return np.asarray(self.condition.holds(self.measure.of(counts)))


# Given the candidates' counts at the Sweep's prevalence and as observed, says which may be chosen.
Filter = Callable[[Counts, Counts], Array]


class Cut(NamedTuple):
    """A threshold as the number of a Sweep's rows that it flags, and an objective's value there."""

    sweep: Sweep
    rows: int
    value: float

    def threshold(self, strict: bool) -> tuple[Any, bool]:
        """The threshold as a score, and whether it must be strict."""
        return self.sweep._threshold(self.rows, strict)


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
    no candidate. If none meets the constraints, an InputError says what is attainable.

    Args:
        sweep: The scores. Use `sweep.at_prevalence` to choose for another base rate.
        maximize, minimize: A count metric, such as "youden" or "fbeta(beta=2)". F1 by default.
        costs: The price of each error, as `{"fp": 1, "fn": 20}`, to minimise the cost per row.
        require: Constraints, such as "recall>=0.95" or "flagged<=0.02".
        confidence: Make the constraints hold in the population with this probability, not just
            on these rows. They may be on recall, specificity, precision or the share flagged.
        strict: Give a threshold for `score > threshold`, not `>=`.

    >>> from rocsolid import sweep
    >>> sw = sweep([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    >>> choose_threshold(sw, maximize="precision", require="recall>=0.9").threshold
    0.3
    """
    if not isinstance(sweep, Sweep):
        raise InputError("A threshold is chosen on a Sweep. Make one with sweep(y_true, y_score).")
    objective, sign = _objective(maximize, minimize, costs)
    limits = [Limit(c, count_measure(c.expression)) for c in parse_conditions(require)]
    for limit in limits:
        check_limit(limit.measure.metric, limit.condition)
    found = best_cut(sweep, objective, sign, [limit.holds for limit in limits])
    if found is None:
        raise _impossible(sweep, objective, limits)
    if confidence is not None:
        confidence = check_share("confidence", confidence)
        found = _assured(sweep, objective, sign, limits, confidence)
    return ThresholdChoice(
        *found.threshold(bool(strict)),
        sweep.lower_is_positive,
        found.sweep._confusion(found.rows),
        "maximize" if sign > 0 else "minimize",
        objective.name,
        found.value,
        tuple(limit.condition.text for limit in limits),
        confidence,
    )


def _assured(
    sweep: Sweep, objective: Measure, sign: int, limits: Sequence[Limit], confidence: float
) -> Cut:
    if not limits:
        raise InputError(
            f"{option('confidence')} is about constraints. Give one with {option('require')}."
        )
    passes = [certify(sweep, *limit, (1 - confidence) / len(limits)) for limit in limits]
    found = best_cut(sweep, objective, sign, [certified.holds for certified in passes])
    if found is None:
        causes = [certified.shortage for certified in passes if not certified.possible]
        raise UnattainableError(
            "There are too few rows to promise "
            f"{joined([limit.condition.text for limit in limits])} "
            f"with {percent(confidence)} confidence, though a threshold meets that on these rows. "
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


def best_cut(
    sweep: Sweep, objective: Measure, sign: int, filters: Sequence[Filter] = ()
) -> Cut | None:
    """The best allowed threshold."""

    def best_in(part: Sweep) -> list[int]:
        found = _best_in_memory(part, objective, sign, filters)
        return [found.rows] if found else []

    return _best_in_memory(sweep._narrowed(best_in), objective, sign, filters)


def _best_in_memory(
    sweep: Sweep, objective: Measure, sign: int, filters: Sequence[Filter]
) -> Cut | None:
    pos, neg = sweep._ranges.total

    def judged(number: int) -> tuple[Array, Counts, Array]:
        cuts, tp, fp = sweep._candidates(number)
        counts = sweep._counts(tp, fp).floats()
        values = sign * objective.of(counts)
        for allowed in filters:
            values[~allowed(counts, Counts(tp, fp, pos - tp, neg - fp))] = np.nan
        return cuts, counts, values

    def extent(number: int) -> tuple[float, float]:
        values = judged(number)[2]
        return np.fmax.reduce(values), np.fmax.reduce(
            np.abs(values), initial=0, where=np.isfinite(values)
        )

    tops, sizes = np.array(sweep._ranges.each(extent)).T
    if np.isnan(tops).all():
        return None
    floor = np.nanmax(tops) - _TIE * sizes.max()
    chosen = (math.inf, 0, math.nan)
    for number in np.flatnonzero(tops >= floor).tolist():
        cuts, counts, values = judged(number)
        tied = np.flatnonzero(values >= floor)
        if counts.fp[tied[0]] > chosen[0]:
            break
        at = tied[counts.fp[tied] == counts.fp[tied[0]]][-1]
        chosen = counts.fp[at], int(cuts[at]), float(sign * values[at]) + 0.0
    return Cut(sweep, *chosen[1:])


def _impossible(sweep: Sweep, objective: Measure, limits: Sequence[Limit]) -> InputError:
    filters = [limit.holds for limit in limits]
    if best_cut(sweep, measure("flagged"), 1, filters) is not None:
        where = "that meets the constraints" if limits else "at all"
        return InputError(
            f"{objective.name} is not defined at any threshold {where}: "
            f"{objective.metric.undefined}. Choose another objective, or add rows."
        )
    facts = []
    for limit in limits:
        sign = 1 if limit.condition.is_floor else -1
        others = [x for x in limits if x is not limit]
        if found := best_cut(sweep, limit.measure, sign, [other.holds for other in others]):
            given = f"With {joined([x.condition.text for x in others])}, " if others else "Here "
        else:
            given = "On its own, "
            found = best_cut(sweep, limit.measure, sign)
        reach = (
            f"is at {'most' if sign > 0 else 'least'} {found.value:.6g}"
            if found
            else "is undefined"
        )
        facts.append(f"{given}{limit.measure.name} {reach}.")
    wanted = joined([limit.condition.text for limit in limits])
    return UnattainableError(f"No threshold gives {wanted}. {' '.join(facts)}")
