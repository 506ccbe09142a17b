"""What every saved Accumulator holds to. One that does not raises ValueError."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from rocsolid._core.histogram import EXACT
from rocsolid.accumulate.batch import BatchSchema, Keeps
from rocsolid.accumulate.sums import LOSSES, BatchSums, Tally
from rocsolid.measures.probabilities import EVEN_EDGES
from rocsolid.results.types import Array

_DISAGREE = "its arrays disagree"


def require(condition: object, problem: str) -> None:
    """Raise with the problem unless the condition holds."""
    if not condition:
        raise ValueError(problem)


def are_counts(*values: Any) -> bool:
    """Whether each is a whole number, 0 or more."""
    return all(isinstance(one, int) and 0 <= one < 2**63 for one in values)


def _are_classes(labels: Sequence[Any]) -> bool:
    one_kind = any(all(isinstance(one, kind) for one in labels) for kind in (str, int | float))
    return isinstance(labels, tuple) and one_kind and len({*labels}) == len(labels)


def _are_numbers(values: Array, shape: tuple[int, ...], kinds: str = "iuf") -> bool:
    return values.dtype.kind in kinds and values.shape == shape


def check_form(form: BatchSchema, settings: Mapping[str, Any]) -> None:
    """Its classes are of one kind, and start with those of the columns."""
    require(form.keeps in get_args(Keeps), "what it keeps is not known")
    require(form.classes and _are_classes(form.classes), "its classes are not distinct labels")
    require(
        isinstance(form.columns, tuple) and form.classes[: len(form.columns)] == form.columns,
        "its columns are not its classes",
    )
    if form.positive is not None:
        classes = tuple({*form.classes, form.positive})
        require(_are_classes(classes) and not form.multilabel, "its positive class is no class")
    elif form.score_type and not form.multilabel:
        require(settings["pos_label"] is None, "its positive class is not that of its settings")
    require(form.columns or not form.multilabel, "it has no labels")
    require(
        form.predicts if form.score_type == "" else np.dtype(form.score_type).kind in "biuf",
        "its scores are not numbers",
    )


def check_sums(sums: BatchSums, form: BatchSchema, in_part: bool) -> None:
    """If `in_part`, a label may have a truth in only some of the rows."""
    require(are_counts(sums.rows) and sums.rows, "it has no number of rows")
    _check_outcomes(sums.outcomes, form, in_part)
    total = sums.outcomes.weight.sum()
    if not form.sampling and form.keeps != "label counts":
        require(np.isclose(total, float(sums.rows)), "its totals disagree")
    if sums.ranks is not None:
        _check_tally(sums.ranks, 2)
        require(sums.ranks.keys.sum(axis=1).max() <= len(form.columns), "a rank is out of range")
    require(_are_numbers(sums.ends, (2 if form.score_type else 0,), "biuf"), _DISAGREE)
    require((sums.ends[:1] <= sums.ends[1:]).all(), "its scores are out of order")
    for low, high, weights, grid in sums.histograms:
        require(grid == EXACT or (are_counts(grid) and grid <= 64), "its grid is not known")
        require(_are_numbers(weights, (4 if form.sampling else 2, len(low))), _DISAGREE)
        require(low.dtype == high.dtype == form.score_type, _DISAGREE)
        require(low.shape == high.shape == (len(low),), _DISAGREE)
        require(
            (low <= high).all() and (high[:-1] < low[1:]).all() and (weights >= 0).all(),
            "its scores are out of order",
        )
        held = weights[:2].sum()
        require(
            np.isclose(held, total) or (in_part and form.multilabel and held < total),
            "its totals disagree",
        )
    if sums.losses:
        moments = (5, 1, 1 if form.positive is None else 2)
        require(all(_are_numbers(sums.losses[name], moments, "f") for name in LOSSES), _DISAGREE)
        require(_are_numbers(sums.losses["bins"], (3, 1, 2, len(EVEN_EDGES) - 1), "f"), _DISAGREE)
        require(not any((own < 0).any() for own in sums.losses.values()), "it has negative sums")


def _check_outcomes(outcomes: Tally, form: BatchSchema, in_part: bool) -> None:
    keys, classes = outcomes.keys, len(form.classes)
    if form.multilabel and form.keeps != "label counts":
        require(keys.dtype == np.uint8, _DISAGREE)
        _check_tally(outcomes, ((3 if in_part else 2) * classes + 7) // 8)
        return
    _check_tally(outcomes, 2)
    require(
        (keys < [classes, 4 if form.multilabel else 2 * classes]).all(), "a class is out of range"
    )


def _check_tally(tally: Tally, width: int) -> None:
    keys, weight, square = tally
    require(_are_numbers(keys, (len(keys), width), "iu"), _DISAGREE)
    require(all(_are_numbers(own, (len(keys),)) for own in (weight, square)), _DISAGREE)
    require(weight.min() > 0 and min(square.min(), keys.min()) >= 0, "it has negative counts")
