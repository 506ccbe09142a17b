"""What clusters cost where they are uneven, or hold too few errors to show their effect. Ours."""

from typing import Any

import numpy as np

from rocsolid.inference.design import Design
from rocsolid.results.types import Array

_FEW = 3  # It is empirical.


def degrees(design: Design) -> Array | None:
    """Each group's degrees of freedom: one less than its effective clusters, but 4 if it can be."""
    if design.clusters is None:
        return None
    return np.asarray(np.clip(design.clusters.effective, 5, design.clusters.number) - 1)


def design_effect(measured: Any, most: Any, errors: Any) -> Any:
    """With no error, the `most` that it can be; then by degrees the `measured` one.

    A perfect sample may have missed a cluster that is wrong throughout. One error says little
    against that, so the change is slow at first.
    """
    return measured + np.maximum(most - measured, 0) * np.exp(-np.square(errors / _FEW))
