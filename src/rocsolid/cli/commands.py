"""The commands. Each imports the library when it runs, so that --help is quick."""

import enum
from typing import Annotated

from rocsolid.cli import flags
from rocsolid.cli.flags import flag
from rocsolid.cli.output import emit, emit_json, emphasis


class Format(enum.StrEnum):
    """The forms that a result can be printed in."""

    text = "text"
    json = "json"


def report(
    files: flags.Files,
    truth: flags.Truth = None,
    score: flags.Score = None,
    pred: flags.Pred = None,
    weight: flags.Weight = None,
    count: flags.Count = None,
    positive: flags.Positive = None,
    labels: flags.Labels = None,
    threshold: Annotated[
        list[str] | None,
        flag(
            "Classes and scores",
            "X",
            "Where to cut the scores; or MODEL=X, repeated.",
            "--threshold",
        ),
    ] = None,
    strict: flags.Strict = False,
    lower_is_positive: flags.Lower = False,
    softmax: flags.Softmax = False,
    form: Annotated[
        Format, flag("Output", None, "The form of the result.", "--format")
    ] = Format.text,
) -> None:
    """Evaluate the predictions in a file. Commonly named columns are found by themselves."""
    from rocsolid.engines.table import evaluate_table
    from rocsolid.render.text import report_text

    result = evaluate_table(
        files[0],
        truth=truth,
        score=score,
        pred=pred,
        weight=weight,
        count=count,
        pos_label=positive,
        labels=flags.label_list(labels),
        threshold=flags.thresholds(threshold),
        strict=strict,
        lower_is_positive=lower_is_positive,
        softmax=softmax,
    )
    if form == Format.json:
        emit_json(result.to_dict())
    else:
        emit(report_text(result, emphasis))
