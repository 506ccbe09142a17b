"""Small inputs of kinds that other metric libraries got wrong, through the native interface."""

import numpy as np
import pytest
from brute import close
from cases import CASES, arguments, each, floats

import rocsolid as rs


def area(name, y, s, average="macro", multi_class=None, max_fpr=None, **options):
    if np.ndim(s) == 1:
        partial = {"fpr": (0, max_fpr), "standardize": True} if max_fpr else {}
        return getattr(rs.sweep(y, s, **options), name)(**partial)
    cs = rs.class_sweeps(y, s, **options)
    return cs.per_class()[name] if average is None else getattr(cs, name)(average=average)


def count(name):
    return lambda y, p, average=None, zero_division=None: rs.confusion(y, p).metric(
        name, average=average
    )


NATIVE = {
    "roc_auc_score": lambda *columns, **options: area("roc_auc", *columns, **options),
    "average_precision_score": lambda *columns, **o: area("average_precision", *columns, **o),
    "top_k_accuracy_score": lambda y, s, k, **o: rs.class_sweeps(y, s, **o).top_k_accuracy(k),
    "brier_score_loss": lambda y, s, **options: rs.calibration(y, s, **options).brier,
    "log_loss": lambda y, s, **options: rs.calibration(y, s, **options).log_loss,
    "confusion_matrix": lambda y, p: rs.confusion(y, p).matrix,
    "matthews_corrcoef": count("mcc"),
    **{f"{name}_score": count(name) for name in ("accuracy", "precision", "recall", "f1")},
}


def check(case, call):
    y, other, options = arguments(case)
    if "error" in case["expect"]:
        with pytest.raises(rs.InputError) as raised:
            call(y, other, **options)
        for word in case["expect"]["error"]:
            assert word in str(raised.value).lower()
    else:
        assert call(y, other, **options) == close(floats(case["expect"].get("value")))


@pytest.mark.filterwarnings("ignore:.*pandas indexes")
@each([case for case in CASES if case.get("native", True)])
def test_native(case):
    check(case, NATIVE[case["call"]])
