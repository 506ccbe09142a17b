"""The command that compares models."""

from typing import Annotated

from rocsolid.cli import delivery, flags
from rocsolid.cli.delivery import Format, Picture
from rocsolid.cli.flags import OUTPUT, Input, flag
from rocsolid.cli.output import tell
from rocsolid.cli.progress import Bar

_KEYS = "A long table"


def compare(
    given: Input,
    model: Annotated[str | None, flag(_KEYS, "COL", "The column of models.", "--model")] = None,
    run: Annotated[
        str | None, flag(_KEYS, "COL", "The seed, or the repetition of the folds.", "--run")
    ] = None,
    fold: Annotated[
        str | None, flag(_KEYS, "COL", "The fold of cross-validation.", "--fold")
    ] = None,
    dataset: Annotated[str | None, flag(_KEYS, "COL", "The data set.", "--dataset")] = None,
    metrics: delivery.MetricsFlag = None,
    flips: Annotated[
        str | None,
        flag(OUTPUT, "FILE", "Write the rows that the second model fixes or breaks.", "--flips"),
    ] = None,
    threshold: delivery.ThresholdFlag = None,
    require: delivery.GateFlag = None,
    find_slices: delivery.FindFlag = False,
    feature: delivery.FeatureFlag = None,
    slice_metric: delivery.SliceMetricFlag = None,
    form: delivery.FormatFlag = Format.text,
    table: Annotated[
        str | None,
        flag(
            OUTPUT,
            "NAME",
            "For csv: metrics (the default), comparisons, leaderboard, flips, ranks, weak_slices.",
            "--table",
        ),
    ] = None,
    html: delivery.HtmlFlag = None,
    plots: delivery.PlotsFlag = None,
    plot_format: delivery.PictureFlag = Picture.png,
    figures: delivery.FiguresFlag = None,
    brief: delivery.BriefFlag = False,
) -> None:
    """Say which model is better, across files, runs, folds and data sets.

    - `old.csv new.csv`: each file is a model. Rows are joined by id, or else by position.

    - `'runs/{model}_seed{run}.csv'`: a pattern, in quotes. It may also have `{fold}` and
    `{dataset}`.

    - `all.csv --model classifier --run seed`: one long table.

    Gates are those of `report`, such as `roc_auc(model=new, minus=old).low>-0.01`.
    """
    from rocsolid.cli.targets import check_targets
    from rocsolid.comparison.compare import comparison
    from rocsolid.comparison.layout import entries_of, paths_in
    from rocsolid.comparison.report import COMPARISON_TABLES
    from rocsolid.report import sections

    delivery.check_table(table, [*COMPARISON_TABLES], form, None)
    delivery.check_brief(brief, form)
    kinds, options = delivery.figure_kinds(figures, plots), dict(given.options)
    options |= {"threshold": flags.thresholds(threshold), "require": require}
    options |= {"model": model, "run": run, "fold": fold, "dataset": dataset}
    options |= {"find_slices": find_slices, "feature": feature, "slice_metric": slice_metric}
    entries = entries_of(given.files, options.pop("truth_file"), model is not None)
    paths = {path: None for one in entries for path in (*one.paths, *paths_in(one.truth))}
    check_targets([*paths], html, plots, plot_format, flips)
    with Bar() as progress:
        result = comparison(entries, progress, metrics=metrics or None, flips=flips, **options)
    if flips is not None:
        tell(f"Wrote {flips}.")
    delivery.save(result, html, plots, plot_format, kinds)
    delivery.show(
        result,
        form,
        lambda: sections.in_brief(result) if brief else sections.describe(result),
        result.to_dict,
        records=None if table is None or table == "metrics" else COMPARISON_TABLES[table](result),
        latex=None if brief else result.to_latex,
    )
    delivery.exit_by_gates(result)
