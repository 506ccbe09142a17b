"""What the page's script knows of the models' scores, and of the classes' scores."""

import math
from collections.abc import Sequence
from typing import Any

from rocsolid.plot.series import Classes, Series, evaluation_of
from rocsolid.render.page import command, counts
from rocsolid.results.estimate import with_interval
from rocsolid.results.text import plain
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.summary import state_of

# The bytes that all the models' thresholds may take, and those of all the classes.
MODELS_ROOM, _CLASSES_ROOM = 400_000, 200_000
_MOST_CLASS_CURVES = 100


def explorer(report: Any, found: Sequence[Series | Classes]) -> dict[str, Any] | None:
    """For the threshold control, which needs one score for each row, and rows of both classes."""
    singles = [
        one
        for one in found
        if isinstance(one, Series)
        and not math.isnan(one.estimate("roc_auc").value)
        and counts.fits_a_double(one.curve)
        # An invalid answer is in none of the four cells that the control works with.
        and not float(report.models[_name(report, one)].metrics.get("invalid_rate", 0))
    ]
    if not singles:
        return None
    evaluation = evaluation_of(report)
    room = MODELS_ROOM * (13 - len(singles)) // 12  # Each further model's figures take some.
    return {
        "models": [_model(report, one, room // len(singles)) for one in singles],
        "strict": evaluation.options.strict,
        "prevalence": report.restated_prevalence,
        "limits": [one.limit for one in evaluation.options.conditions if 0 < one.limit < 1],
        "command": command.recipe(evaluation, [_name(report, one) for one in singles]),
    }


def _name(report: Any, one: Series | Classes) -> str:
    return one.name or str(next(iter(report.models)))


def _model(report: Any, series: Series, room: int) -> dict[str, Any]:
    name, evaluation, drawn = _name(report, series), evaluation_of(report), series.curve
    first = drawn.scores[0].item()
    if "binned" in evaluation.source.traits:
        kept, first = counts.of_bins(drawn, room), math.inf * (-1) ** drawn.lower_is_positive
    elif (rows := evaluation.source.sweep(name, None)) is None:
        kept = counts.of_drawing(drawn, room)
    else:
        kept = counts.of_rows(rows.ranked(), drawn, room)
    assert isinstance(series.matrix, Confusion)
    matrix, rule = state_of(series.matrix), report.models[name].rule
    tp, fp, _, _ = (cell[matrix.schema.positive].item() for cell in matrix.observed)
    threshold = None if rule.threshold is None else repr(rule.threshold).removesuffix(".0")
    return {
        "name": name,
        "shown": plain(name),
        "of": plain(series.name),
        "number": series.number,
        "probabilities": evaluation.schema.models[name].logits,
        "curve": counts.packed(kept, first),
        "own": {"threshold": threshold, "strict": rule.strict, "tp": tp, "fp": fp},
    }


def class_curves(found: Sequence[Series | Classes]) -> list[dict[str, Any]]:
    """The curves of each model's classes; of very many, the weakest."""
    models = [one for one in found if isinstance(one, Classes)]
    members = [
        (model, member)
        for model in models
        for member in model.members[: _MOST_CLASS_CURVES // len(models)]
        if counts.fits_a_double(member.curve)
    ]
    return [
        {
            "of": plain(model.name if len(found) > 1 else ""),
            "shown": plain(member.name),
            "number": member.number,
            "areas": {
                kind: with_interval(member.estimate(metric))
                for kind, metric in (("roc", "roc_auc"), ("pr", "average_precision"))
            },
            "curve": counts.packed(
                counts.of_drawing(member.curve, _CLASSES_ROOM // len(members)),
                member.curve.scores[0].item(),
            ),
        }
        for model, member in members
    ]
