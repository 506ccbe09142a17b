"""The area under a part of the ROC curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.cells import Vertices
from rocsolid.inputs.schema import Schema
from rocsolid.measures.curve_intervals import OutlinedMetric
from rocsolid.measures.metric import ONE_CLASS, Measure, Option
from rocsolid.measures.outline import Line
from rocsolid.measures.registry import register
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array

_START = Option(lambda rate: 0 <= rate < 1, "a rate of 0 or more, below 1")
_END = Option(lambda rate: 0 < rate <= 1, "a rate above 0, up to 1")


def partial_area(vertices: Vertices, axis: str, low: float, high: float) -> float:
    """The area under a stretch over a range of "fpr", or to its right over one of "tpr"."""
    fpr, tpr = vertices.rates()
    x, y = (fpr, tpr) if axis == "fpr" else (tpr, 1 - fpr)
    low, high = max(low, x[0]), min(high, x[-1])
    if low >= high:
        return 0.0
    first, last = int(x.searchsorted(low, "right")), int(x.searchsorted(high, "left"))
    start = np.interp(low, x[first - 1 : first + 1], y[first - 1 : first + 1])
    end = np.interp(high, x[last - 1 : last + 1], y[last - 1 : last + 1])
    heights = np.concatenate([[start], y[first:last], [end]])
    return float(np.trapezoid(heights, np.concatenate([[low], x[first:last], [high]])))


def standardized(area: float, axis: str, low: float, high: float) -> float:
    """McClish's rescaling of a partial area: 0.5 for the diagonal and 1 for a perfect curve."""
    most, chance = high - low, (high**2 - low**2) / 2
    chance = chance if axis == "fpr" else most - chance
    return (1 + (area - chance) / (most - chance)) / 2


def _span(**options: float) -> tuple[str, float, float]:
    """The axis and the range that options such as `max_fpr` name."""
    axis = next(iter(options))[-3:]
    return axis, options.get(f"min_{axis}", 0.0), options.get(f"max_{axis}", 1.0)


def _lines(**options: float) -> tuple[Line, ...]:
    axis, *ends = _span(**options)
    return tuple(Line(axis == "tpr", axis == "fpr", end) for end in ends)


def _parts(vertices: Vertices, **options: float) -> tuple[Array, Array]:
    """Each rate counts for as much as the other moves around it, within the range."""
    (axis, low, high), (fpr, tpr) = _span(**options), vertices.rates()
    along, across = (fpr, tpr) if axis == "fpr" else (tpr, fpr)
    # Where each step enters the range and leaves it, as shares of the step.
    with np.errstate(all="ignore"):
        enters, leaves = (((end - along[:-1]) / np.diff(along)).clip(0, 1) for end in (low, high))
    enters, leaves = np.nan_to_num(enters, nan=0), np.nan_to_num(leaves, nan=1)
    middle = (enters + leaves) / 2

    def shared(rate: Array) -> Array:
        step = np.diff(rate) * (leaves - enters)
        return np.asarray(np.append(step * (1 - middle), 0) + np.append(0, step * middle))

    return (shared(along), shared(across)) if axis == "fpr" else (shared(across), shared(along))


@dataclass(frozen=True, eq=False)
class PartialArea(OutlinedMetric):
    """A standardized area over the range that its options name."""

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        axis, low, high = _span(**measure.options)
        if low >= high:
            raise InputError(f"{measure.name} is over no range. Put min_{axis} below max_{axis}.")
        return super().applied(measure, schema, model)

    def can_resample(self, measure: Measure, units: Sequence[float]) -> bool:
        axis, low, high = _span(**measure.options)
        within = units[-1 if axis == "fpr" else 0] * (high - low)
        return within >= 5 and super().can_resample(measure, units)


def _partial_auc(title: str, options: dict[str, Option], **traits: Any) -> None:
    register(
        PartialArea(
            "partial_auc",
            f"Partial AUC {title}",
            ONE_CLASS,
            of_stretch=lambda vertices, **given: partial_area(vertices, *_span(**given)),
            combine=lambda areas, **given: standardized(sum(areas), *_span(**given)),
            lines=_lines,
            parts=_parts,
            options=options,
            **traits,
        )
    )


_partial_auc("to FPR {max_fpr:g}", {"max_fpr": _END})
_partial_auc("from TPR {min_tpr:g}", {"min_tpr": _START})
for _axis in ("fpr", "tpr"):  # Away from the better end, a poor curve is rescaled to below 0.
    _partial_auc(
        f"from {_axis.upper()} {{min_{_axis}:g}} to {{max_{_axis}:g}}",
        {f"min_{_axis}": _START, f"max_{_axis}": _END},
        low=-math.inf,
    )
