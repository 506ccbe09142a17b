"""The commands. Each imports the library when it runs, so that --help is quick."""

import enum
from typing import Annotated

from rocsolid.cli import flags
from rocsolid.cli.flags import CLASSES, OUTPUT, Input, flag
from rocsolid.cli.output import emit, emit_json, emphasis, tell


class Format(enum.StrEnum):
    """The forms that a result can be printed in."""

    text = "text"
    json = "json"


_GOAL = "What to choose"
_FormatFlag = Annotated[Format, flag(OUTPUT, None, "The form of the result.", "--format")]


def report(
    given: Input,
    threshold: Annotated[
        list[str] | None,
        flag(CLASSES, "X", "Where to cut the scores; or MODEL=X, repeated.", "--threshold"),
    ] = None,
    form: _FormatFlag = Format.text,
) -> None:
    """Evaluate the predictions in a file. Commonly named columns are found by themselves."""
    from rocsolid.engines.table import evaluate_table
    from rocsolid.render.text import report_text

    result = evaluate_table(given.files[0], threshold=flags.thresholds(threshold), **given.options)
    if form == Format.json:
        emit_json(result.to_dict())
    else:
        emit(report_text(result, emphasis))


def threshold(
    given: Input,
    maximize: Annotated[
        str | None,
        flag(_GOAL, "METRIC", "Such as f1 (the default), youden or precision.", "--maximize"),
    ] = None,
    minimize: Annotated[
        str | None, flag(_GOAL, "METRIC", "Such as fpr or flagged.", "--minimize")
    ] = None,
    cost: Annotated[
        str | None,
        flag(_GOAL, "fp=1,fn=20", "Minimise cost, at these prices of the errors.", "--cost"),
    ] = None,
    require: Annotated[
        list[str] | None,
        flag(
            _GOAL,
            "EXPR",
            "A constraint, such as `recall>=0.9` or `flagged<=0.02`; repeat for more.",
            "--require",
        ),
    ] = None,
    form: _FormatFlag = Format.text,
) -> None:
    """Choose the best threshold. Exits with 1 if none meets the constraints."""
    from rocsolid.engines.table import load
    from rocsolid.render.decision import decision_dict, decision_sections
    from rocsolid.render.text import sections_text
    from rocsolid.report.decisions import decide
    from rocsolid.report.evaluate import report_on

    costs = flags.prices(cost)
    data, options, source = load(given.files[0], **given.options)
    evidence, choices = decide(
        data, options, maximize=maximize, minimize=minimize, costs=costs, require=require
    )
    result = report_on(evidence, options, source)
    if form == Format.json:
        emit_json(decision_dict(result, choices))
    else:
        emit(sections_text(decision_sections(result, choices), emphasis))


def curve(
    given: Input,
    metric: Annotated[
        list[str] | None,
        flag(
            OUTPUT,
            "METRIC",
            "A column to add in place of the usual ones; repeat for more.",
            "--metric",
        ),
    ] = None,
    hull: Annotated[
        bool,
        flag(
            OUTPUT,
            None,
            "Only the thresholds that can be cheapest, with their cost ratios.",
            "--hull",
        ),
    ] = False,
) -> None:
    """Print the counts and metrics at every threshold, as CSV."""
    from rocsolid.engines.table import load
    from rocsolid.render.csv_text import csv_pieces
    from rocsolid.render.outline import how_read
    from rocsolid.report.decisions import curve_tables

    data, options, source = load(given.files[0], **given.options)
    for number, table in enumerate(curve_tables(data, options, metric, hull)):
        if not number:
            tell(how_read(source))
        emit(csv_pieces(table, header=not number))
