"""The commands. Each imports the library when it runs, so that --help is quick."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from rocsolid.cli import flags
from rocsolid.cli.delivery import (
    BriefFlag,
    FeatureFlag,
    FiguresFlag,
    FindFlag,
    Format,
    FormatFlag,
    GateFlag,
    HtmlFlag,
    MetricsFlag,
    Picture,
    PictureFlag,
    PlotsFlag,
    SliceMetricFlag,
    ThresholdFlag,
    check_brief,
    check_table,
    exit_by_gates,
    figure_kinds,
    save,
    show,
    tell_notes,
)
from rocsolid.cli.flags import OUTPUT, Input, flag
from rocsolid.cli.output import emit_document, tell
from rocsolid.cli.progress import Bar
from rocsolid.results.errors import InputError, check_count

if TYPE_CHECKING:
    from rocsolid.evaluation.evaluation import Evaluation
    from rocsolid.results.report import Source


_GOAL = "What to choose"


def report(
    given: Input,
    threshold: ThresholdFlag = None,
    require: GateFlag = None,
    find_slices: FindFlag = False,
    feature: FeatureFlag = None,
    slice_metric: SliceMetricFlag = None,
    baseline: Annotated[
        str | None,
        flag(OUTPUT, "FILE", "Show the changes since this earlier JSON report.", "--baseline"),
    ] = None,
    mistakes: Annotated[
        int | None,
        flag(OUTPUT, "N", "List this many mistakes, misses and false alarms both.", "--mistakes"),
    ] = None,
    mistakes_file: Annotated[
        str | None,
        flag(
            OUTPUT, "FILE", "Write every wrong row as CSV, most confident first.", "--mistakes-file"
        ),
    ] = None,
    form: FormatFlag = Format.text,
    table: Annotated[
        str | None,
        flag(
            OUTPUT,
            "NAME",
            "For csv: metrics (the default), comparisons, baseline or weak_slices.",
            "--table",
        ),
    ] = None,
    html: HtmlFlag = None,
    plots: PlotsFlag = None,
    plot_format: PictureFlag = Picture.png,
    figures: FiguresFlag = None,
    metrics: MetricsFlag = None,
    brief: BriefFlag = False,
) -> None:
    """Evaluate the predictions in a file. Commonly named columns are found by themselves.

    A gate names a metric: roc_auc, average_precision, accuracy, precision (ppv), recall
    (sensitivity), specificity, npv, f1, mcc, brier, log_loss, flagged, alerts and more; with many
    classes, also f1_macro and the like. It may be narrowed:

    - `recall.low>=0.8`: the lower end of the interval

    - `recall(label=cat)>=0.8`, `recall(each=class)>=0.5`: one class, or every class

    - `roc_auc(each=month)>=0.8`: every slice of a --by column

    - `roc_auc(model=new, minus=old).low>0`: one model against another

    - `roc_auc(minus=baseline).low>-0.02`: against the report in --baseline
    """
    from rocsolid.render.long_table import TABLES
    from rocsolid.report import sections
    from rocsolid.report.assemble import assemble

    check_table(table, [*TABLES], form, baseline)
    check_brief(brief, form)
    kinds = figure_kinds(figures, plots)
    options = {"threshold": flags.thresholds(threshold), "require": require, "baseline": baseline}
    options |= {"mistakes": mistakes, "mistakes_file": mistakes_file, "metrics": metrics or None}
    options |= {"find_slices": find_slices, "feature": feature, "slice_metric": slice_metric}
    with _evaluated(given, html, plots, plot_format, **options) as (evaluation, source):
        result = assemble(evaluation, source)
        save(result, html, plots, plot_format, kinds)
    if mistakes_file is not None:
        tell(f"Wrote {mistakes_file}.")
    records = None if table is None or table == "metrics" else TABLES[table](result)
    describe = sections.in_brief if brief else sections.describe
    show(result, form, lambda: describe(result), result.to_dict, records=records)
    exit_by_gates(result)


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
        flag(
            _GOAL,
            "fp=1,fn=20",
            "Minimise cost, at these prices of the errors. A name is a column, as in `fn=amount`.",
            "--cost",
        ),
    ] = None,
    require: Annotated[
        list[str] | None,
        flag(
            _GOAL,
            "EXPR",
            "A constraint, such as `recall>=0.9`, `flagged<=2%` or `alerts<=500`; repeat for more.",
            "--require",
        ),
    ] = None,
    confidence: Annotated[
        str | None,
        flag(
            _GOAL,
            "P",
            "Make the constraints hold on new data with this probability.",
            "--confidence",
        ),
    ] = None,
    form: FormatFlag = Format.text,
    html: HtmlFlag = None,
    plots: PlotsFlag = None,
    plot_format: PictureFlag = Picture.png,
    figures: FiguresFlag = None,
    metrics: MetricsFlag = None,
    brief: BriefFlag = False,
) -> None:
    """Choose the best threshold. Exits with 1 if none meets the constraints."""
    from rocsolid.analysis.thresholds import Goal
    from rocsolid.report.assemble import assemble
    from rocsolid.report.chosen import decision, decision_dict, decision_sections
    from rocsolid.report.decisions import decide

    goal = Goal.of(maximize, minimize, flags.prices(cost), require, confidence)
    check_brief(brief, form)
    kinds = figure_kinds(figures, plots)
    options = {"costs": goal.by_row, "metrics": metrics or None}
    with _evaluated(given, html, plots, plot_format, **options) as (evaluation, source):
        choices = decide(evaluation, goal)
        result = assemble(evaluation, source)
        save(result, html, plots, plot_format, kinds, decision(result, choices))
    show(
        result,
        form,
        lambda: decision_sections(result, choices, brief),
        lambda: decision_dict(result, choices),
        {name: one.total_cost for name, one in choices.items() if one.total_cost is not None},
    )


def curve(
    given: Input,
    metric: Annotated[
        list[str] | None,
        flag(
            OUTPUT,
            "METRIC",
            "A column to add in place of the usual ones; repeat for more.",
            "--metrics",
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
    bins: Annotated[
        int | None,
        flag(OUTPUT, "N", "The gains table of this many equal bins; 10 gives deciles.", "--bins"),
    ] = None,
) -> None:
    """Print the counts and metrics at every threshold, or a gains table, as CSV."""
    from rocsolid.render.csv_text import csv_pieces
    from rocsolid.report.decisions import curve_tables, gains_tables
    from rocsolid.report.summary import preamble
    from rocsolid.results.expressions import split_expressions

    metric = metric and [one for text in metric for one in split_expressions(text)]
    if given.options["by"]:
        raise InputError("curve has no slices. Leave --by out, or use report for them.")
    if bins is not None:
        check_count("bins", bins)
        if hull:
            raise InputError("--bins and --hull ask for two different tables. Give one.")

    def pieces(evaluation: "Evaluation", source: "Source") -> Iterator[str]:
        tables = (
            curve_tables(evaluation, metric, hull)
            if bins is None
            else gains_tables(evaluation, metric or (), bins)
        )
        for number, table in enumerate(tables):
            if not number:
                tell_notes(preamble(evaluation.warnings, source), evaluation.options.lang)
            yield from csv_pieces(table, header=not number)

    with _evaluated(given) as evaluated:
        emit_document(pieces(*evaluated))


@contextlib.contextmanager
def _evaluated(
    given: Input, *targets: Any, **options: Any
) -> Iterator["tuple[Evaluation, Source]"]:
    from rocsolid.cli.targets import check_targets
    from rocsolid.engines.table import table_evaluation

    baseline = options.get("baseline")
    inputs = [*given.paths, baseline] if baseline else given.paths
    check_targets(inputs, *targets, mistakes=options.get("mistakes_file"))
    with contextlib.ExitStack() as cleanup:
        yield table_evaluation(
            given.files, cleanup, cleanup.enter_context(Bar()), **given.options, **options
        )
