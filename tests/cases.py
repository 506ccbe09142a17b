"""Small inputs of kinds that other metric libraries got wrong."""

import json

import numpy as np
import pandas as pd
import pytest
from paths import DATA

CASES = json.loads((DATA / "cases.json").read_text())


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


def each(cases):
    """Run a test for each case."""

    def marks(case):
        return [pytest.mark.tensor] if "bfloat16" in case["args"].get("dtype", {}).values() else []

    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=case["id"], marks=marks(case)) for case in cases]
    )
