"""Read plain CSV and Parquet files and data frames, and find their commonly named columns."""

import os
import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from rocsolid.results.errors import InputError, listed, option, quoted, suggestion

NAMES = {
    "truth": ("label", "y_true", "truth", "target", "actual", "y", "true_label", "outcome"),
    "score": ("score", "y_score", "y_prob", "prob", "proba", "probability", "p"),
    "pred": ("pred", "y_pred", "predicted", "prediction", "pred_label", "predicted_label"),
}


def read(source: Any) -> Any:
    """The source as an Arrow table."""
    if not isinstance(source, str | os.PathLike):
        return pa.table(source)
    from pyarrow import csv, parquet

    try:
        with open(source, "rb") as file:
            is_parquet = file.read(4) == b"PAR1"
            file.seek(0)
            return parquet.read_table(file) if is_parquet else csv.read_csv(file)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {os.fspath(source)}: {error}.") from None


def find(table: Any, role: str, given: str | Sequence[str] | None) -> dict[str, list[str]]:
    """The columns of each model for a role: those given, or those with a common name."""
    names = table.column_names
    if not given:
        return {name: [name] for name in names if name.lower() in NAMES[role]}
    found = {}
    for name in [given] if isinstance(given, str) else given:
        pattern = re.escape(name).replace(r"\{\}", "(.+)")
        found[name] = [column for column in names if re.fullmatch(pattern, column)]
        if not found[name]:
            raise InputError(
                f"{option(role, name)}: there is no column {quoted(name)}. The columns are "
                f"{listed(names, 20)}.{suggestion(name, names)}"
            )
    return found
