"""The command that plans a study. It reads no file."""

import enum
from typing import Annotated, Any

import typer

from rocsolid.cli.flags import OUTPUT, flag
from rocsolid.cli.output import emit, emit_json, tell
from rocsolid.results.errors import number_or_percent
from rocsolid.results.text import percent

_STUDY = "The study"


class PlanFormat(enum.StrEnum):
    """The forms that a plan can be printed in."""

    text = "text"
    json = "json"


def plan(
    metric: Annotated[str, typer.Argument(metavar="METRIC", hidden=True)],
    value: Annotated[str, flag(_STUDY, "X", "The value that you expect.", "--value")],
    width: Annotated[
        str, flag(_STUDY, "X", "The interval's full width: 0.1 for about ±0.05.", "--width")
    ],
    prevalence: Annotated[
        str, flag(_STUDY, "P", "The share of positives, as in 0.2 or 20%.", "--prevalence")
    ],
    recall: Annotated[
        str | None,
        flag(_STUDY, "X", "For precision, the recall there; by default the same.", "--recall"),
    ] = None,
    spread: Annotated[
        str | None,
        flag(_STUDY, "X", "For roc_auc, positives' SD over negatives'; 1 by default.", "--spread"),
    ] = None,
    level: Annotated[
        str, flag(OUTPUT, "P", "The confidence level; 0.95 by default.", "--level")
    ] = "0.95",
    form: Annotated[
        PlanFormat, flag(OUTPUT, "FORM", "The result as text (the default) or json.", "--format")
    ] = PlanFormat.text,
) -> None:
    """Print the number of rows needed for an interval of a given width.

    METRIC is roc_auc, recall (sensitivity), specificity or precision (ppv), as in:

    `rocsolid plan roc_auc --value 0.85 --width 0.1 --prevalence 0.2`
    """
    from rocsolid.evaluation.study_size import sample_size
    from rocsolid.measures.registry import measure

    given: dict[str, Any] = {"value": value, "width": width, "prevalence": prevalence}
    given |= {"level": level, "recall": recall, "spread": spread}
    rows, planned = sample_size(metric, **given), measure(metric)
    used = {name: number_or_percent(text) for name, text in given.items() if text is not None}
    assumed = ""
    if planned.name == "precision":
        assumed = f", at a --recall of {used.setdefault('recall', used['value']):g}"
    elif planned.name == "roc_auc":
        assumed = f", for binormal scores with a --spread of {used.setdefault('spread', 1.0):g}"
    positives = round(rows * used["prevalence"])
    if form == PlanFormat.json:
        emit_json({"rows": rows, "positives": positives, "metric": planned.name, **used})
        return
    emit(str(rows))
    tell(
        f"With {rows:,} independent rows, about {positives:,} of them positive, expect the "
        f"{percent(used['level'])} interval of a {planned.in_prose} of {used['value']:g} to be at "
        f"most {used['width']:g} wide{assumed}. It may come out wider by chance."
    )
