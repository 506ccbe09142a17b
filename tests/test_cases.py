"""Small inputs of kinds that other metric libraries got wrong, through the native interface."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from brute import close

import rocsolid as rs

CASES = json.loads((Path(__file__).parent / "data" / "cases.json").read_text())


def floats(value):
    if isinstance(value, list):
        return [floats(item) for item in value]
    return float(value) if value in ("nan", "inf", "-inf") else value


def arguments(case):
    """The case's two columns and its keywords, in the containers that it names."""
    args, kwargs = case["args"], {key: floats(value) for key, value in case["kwargs"].items()}

    def column(name, values):
        values, dtype = floats(values), args.get("dtype", {}).get(name)
        if dtype == "bfloat16":
            torch = pytest.importorskip("torch", reason="PyTorch is not installed")
            return torch.tensor(values, dtype=torch.bfloat16)
        if dtype == "Int64" or "index" in case:
            return pd.Series(values, dtype=dtype, index=case.get("index", {}).get(name))
        values = np.array(values, dtype) if dtype else values
        return np.repeat(values, args["repeat"]) if "repeat" in args else values

    if "sample_weight" in kwargs:
        kwargs["sample_weight"] = column("sample_weight", kwargs["sample_weight"])
    second = "y_score" if "y_score" in args else "y_pred"
    return column("y_true", args["y_true"]), column(second, args[second]), kwargs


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
@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case.get("native", True)],
    ids=lambda case: case["id"],
)
def test_native(case):
    check(case, NATIVE[case["call"]])
