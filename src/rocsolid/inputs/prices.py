"""The prices of the two errors, where they differ from row to row."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.weights import Weights
from rocsolid.inputs.arrays import check_length, refuse
from rocsolid.inputs.numbers import check_scores
from rocsolid.inputs.weights import keep
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array

PRICE_LIMIT = 1e60


class Prices(NamedTuple):
    """What a false positive and a false negative cost: one number, or one for each row."""

    fp: Array | float
    fn: Array | float

    @classmethod
    def of(cls, costs: Mapping[str, Any], rows: int, kept: Array | None) -> "Prices":
        """Check those that are given for each of some `rows`, and leave those of the `kept`."""

        def checked(error: str) -> Array | float:
            if not varies(given := costs[error]):
                return float(given)
            price, low, high = check_scores(given, name := argument_of(error))
            if price.ndim != 1:
                raise InputError(f"{name} has shape {price.shape}. Give one price per row.")
            check_length(name, len(price), rows)
            price = price.astype(np.float64, copy=False)
            if low < 0:
                refuse(name, price < 0, "negative price", "Give prices of 0 or more.")
            if float(high) >= PRICE_LIMIT:
                fix = f"Give finite prices, below {PRICE_LIMIT:g}."
                refuse(name, price >= PRICE_LIMIT, "outsize price", fix)
            return keep(price, kept)

        return cls(checked("fp"), checked("fn"))

    def at_stake(self, positive: Array, weights: Weights) -> Array:
        """What each row costs, with its weight, if it is put on the wrong side."""
        price = np.where(positive, self.fn, self.fp)
        return price if weights.values is None else price * weights.values


def varies(price: Any) -> bool:
    """Whether a price is given for each row: as an array, or as text that is no number."""
    if isinstance(price, str):
        try:
            float(price)
        except ValueError:
            return True
        return False
    return hasattr(price, "__len__") and getattr(price, "ndim", 1) > 0


def argument_of(error: str) -> str:
    """What messages call the price of "fp" or "fn"."""
    return f"costs[{error!r}]"
