import brute
import numpy as np
import pytest
from brute import close
from hypothesis import given

import rocsolid as rs


@given(brute.rows(both_classes=True))
def test_the_curves_convert_both_ways(rows):
    sw = rs.sweep(rows.y, rows.s, sample_weight=rows.w)
    roc, pr = sw.roc_curve(), sw.pr_curve()
    converted = rs.roc_to_pr(roc.fpr, roc.tpr, prevalence=sw.prevalence)
    assert converted.precision == close([np.nan, *pr.precision])
    back = rs.pr_to_roc(pr.precision, pr.recall, prevalence=sw.prevalence)
    assert back.fpr == close(np.where(pr.recall > 0, roc.fpr[1:], np.nan), 1e-9)


def test_an_impossible_pr_point_is_refused():
    with pytest.raises(rs.InputError, match="impossible"):
        rs.pr_to_roc([0.1], [1.0], prevalence=0.5)
