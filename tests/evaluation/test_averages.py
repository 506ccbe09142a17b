import numpy as np
import pytest
from sklearn import metrics as sk

import rocsolid as rs


@pytest.mark.parametrize("weighted", [False, True])
def test_a_micro_average_over_many_classes_needs_no_sort_of_them_all(monkeypatch, weighted):
    rng = np.random.default_rng(0)
    y, scores = rng.integers(40, size=120), rng.random((120, 40)).round(2)
    weight = rng.random(120) if weighted else None
    sorted_whole = rs.evaluate(y, scores, sample_weight=weight)
    monkeypatch.setattr("rocsolid._core.threads.PARALLEL_ROWS", 100)
    monkeypatch.setattr("rocsolid._core.threads.BLOCK", 128)
    in_blocks = rs.evaluate(y, scores, sample_weight=weight)
    pooled = (y[:, None] == np.arange(40)).ravel(), scores.ravel()
    repeated = None if weight is None else weight.repeat(40)
    for name in ("roc_auc", "average_precision"):
        found = in_blocks[f"{name}_micro"]
        assert found.value == pytest.approx(
            getattr(sk, f"{name}_score")(*pooled, sample_weight=repeated)
        )
        assert found.low == pytest.approx(sorted_whole[f"{name}_micro"].low)
