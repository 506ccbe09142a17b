"""The best value of one rate among the thresholds at which another is high enough."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid._core.cells import Vertices
from rocsolid.measures.curve_intervals import OutlinedMetric, at_threshold
from rocsolid.measures.metric import ONE_CLASS, Option
from rocsolid.measures.outline import Line
from rocsolid.measures.registry import register
from rocsolid.results.types import Array

_ROUNDING = 1e-12  # How far the rounding of summed weights may leave a rate short.
_RATE = Option(lambda rate: 0 < rate <= 1, "a rate above 0, up to 1, such as 0.9")


def _sensitivity(vertices: Vertices) -> Array:
    return vertices.tp / float(vertices.total.pos)


def _specificity(vertices: Vertices) -> Array:
    return np.asarray((vertices.total.neg - vertices.fp) / float(vertices.total.neg))


def _precision(vertices: Vertices) -> Array:
    return np.asarray(quotient(vertices.tp, vertices.tp + vertices.fp))


def _best(
    name: str,
    title: str,
    goal: Callable[[Vertices], Array],
    key: str,
    condition: Callable[[Vertices], Array],
    **traits: Any,
) -> None:
    """Register the greatest `goal` among the thresholds whose `condition` reaches option `key`."""

    def candidates(vertices: Vertices, least: float) -> Array:
        # A rate of counts is one division, so 9 of 10 is the very float 0.9.
        slack = _ROUNDING if vertices.tp.dtype.kind == "f" and least < 1 else 0
        return np.where(condition(vertices) >= least * (1 - slack), goal(vertices), -np.inf)

    def parts(vertices: Vertices, **options: float) -> tuple[Array, Array]:
        values = candidates(vertices, options[key])
        best = np.flatnonzero(values == values.max())
        return at_threshold(vertices, best[condition(vertices)[best].argmin()])

    def lines(**options: float) -> tuple[Line]:
        least = options[key]
        return (Line(1, 0, least) if condition is _sensitivity else Line(0, 1, 1 - least),)

    register(
        OutlinedMetric(
            name,
            f"{title} at {key} {{{key}:g}}",
            ONE_CLASS,
            of_stretch=lambda vertices, **options: candidates(vertices, options[key]).max(),
            combine=lambda found, **_: max(found),
            parts=parts,
            lines=lines,
            options={key: _RATE},
            **traits,
        )
    )


_best("sensitivity_at", "Sensitivity", _sensitivity, "specificity", _specificity)
_best("specificity_at", "Specificity", _specificity, "sensitivity", _sensitivity)
_best("precision_at", "Precision", _precision, "recall", _sensitivity, prevalence_free=False)
