"""What a report takes from the thresholds and the curves of a model's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rocsolid._core.cells import Totals
from rocsolid.analysis.curves import FINE, thinned
from rocsolid.analysis.search import Optimum, Search, best_of
from rocsolid.measures.registry import measure
from rocsolid.measures.statistics import Need, ThresholdSum
from rocsolid.results.rule import Rule
from rocsolid.summaries.crossings import Lead
from rocsolid.summaries.thresholds import Thresholds


@dataclass(frozen=True)
class TunedRule(ThresholdSum[Rule]):
    """Youden's threshold; for rows of one class, the most accurate."""

    strict: bool

    def of(self, some: Thresholds, groups: int) -> tuple[Optimum | None, str, bool]:
        goal = measure("youden" if all(some.total) else "accuracy")
        return Search(goal).among(some), goal.title, some.lower_is_positive

    def finished(self, parts: Sequence[Any], groups: int) -> Rule:
        best, (_, title, lower) = best_of([part[0] for part in parts]), parts[0]
        assert best is not None
        return Rule("tuned", *best.thresholds[self.strict], lower, title)


@dataclass(frozen=True)
class EndTies(ThresholdSum[tuple[Totals, Totals]]):
    """The weight at the most positive score, and at the least positive if that is another."""

    def reads(self, is_first: bool, is_last: bool) -> bool:
        return is_first or is_last

    def of(self, some: Thresholds, groups: int) -> tuple[Totals, Totals]:
        before = some.above if len(some.tp) == 1 else Totals(some.tp[-2], some.fp[-2])
        last = Totals(some.tp[-1] - before.pos, some.fp[-1] - before.neg)
        return Totals(some.tp[0], some.fp[0]), last if any(before) else Totals(0, 0)

    def finished(self, parts: Sequence[Any], groups: int) -> tuple[Totals, Totals]:
        return parts[0][0], parts[-1][1]


@dataclass(frozen=True)
class Drawing(ThresholdSum[Thresholds]):
    """The thresholds that are enough for every figure."""

    shown = True

    def of(self, some: Thresholds, groups: int) -> Thresholds:
        return thinned(some, FINE if groups <= 6 else 100, hull=groups == 1)

    def finished(self, parts: Sequence[Any], groups: int) -> Thresholds:
        return parts[0] if len(parts) == 1 else self.of(Thresholds.joined(parts), groups)


@dataclass(frozen=True)
class Leads(Need[list[Lead] | None]):
    """Where each ROC curve of a pair is the higher; None unless there are rows of both classes."""
