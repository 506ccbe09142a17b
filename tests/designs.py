"""The ways in which 240 rows may have been sampled."""

import numpy as np
import pytest

RNG = np.random.default_rng(9)
GROUP, WEIGHT = RNG.integers(0, 30, 240), RNG.uniform(0.2, 3, 240)
DESIGNS = {
    "plain": {},
    "weighted": {"sample_weight": WEIGHT},
    "counted": {"sample_weight": GROUP % 3, "weight_kind": "frequency"},
    "clustered": {"cluster": GROUP},
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def among(design, rows):
    return {name: own if isinstance(own, str) else own[rows] for name, own in design.items()}


def codes(report):
    return {finding.code: finding for finding in report.findings}
