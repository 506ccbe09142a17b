"""Evaluate a file or a data frame."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from rocsolid.engines.mistakes_file import written_after
from rocsolid.engines.workspace import Workspace
from rocsolid.evaluation.baseline import read_baseline
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.report.assemble import assemble
from rocsolid.report.report import Report
from rocsolid.results.arguments import DaskClient, Marks, PathLike, Seed, TableLike, Thresholds
from rocsolid.results.errors import InputError, option
from rocsolid.results.files import check_target
from rocsolid.results.language import Language
from rocsolid.results.report import Source
from rocsolid.results.types import LabelLike, LabelsLike, WeightKind
from rocsolid.tables.cells.where import Where
from rocsolid.tables.formats.opening import Reading, is_path
from rocsolid.tables.roles.plan import Named
from rocsolid.tables.scan import Progress
from rocsolid.tables.slices import advice_to_bin


def evaluate_table(
    source: TableLike,
    *,
    truth: str | None = None,
    score: str | Sequence[str] | None = None,
    pred: str | Sequence[str] | None = None,
    weight: str | None = None,
    count: str | None = None,
    by: str | Sequence[str] | None = None,
    cluster: str | None = None,
    id: str | None = None,
    where: str | Sequence[str] | None = None,
    truth_file: TableLike | None = None,
    drop_missing: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    date_order: str | None = None,
    memory: int | str | None = None,
    scheduler: str | DaskClient | None = None,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = None,
    threshold: Thresholds | None = None,
    strict: bool = False,
    lower_is_positive: bool | Mapping[str, bool] = False,
    softmax: bool = False,
    logits: bool = False,
    ignore: Marks | None = None,
    invalid: Literal["wrong"] | None = None,
    abstain: Marks | None = None,
    normalize: bool = False,
    prevalence: float | None = None,
    require: str | Iterable[str] | None = None,
    baseline: PathLike | Mapping[str, object] | Report | None = None,
    find_slices: bool = False,
    feature: str | Sequence[str] | None = None,
    slice_metric: str | None = None,
    mistakes: int | None = None,
    mistakes_file: PathLike | None = None,
    level: float = 0.95,
    rng: Seed = 0,
    metrics: str | Iterable[str] | None = None,
    lang: Language = "en",
    sample_weight: str | None = None,
    weight_kind: WeightKind = "sampling",
) -> Report:
    """Evaluate the predictions in a table. Commonly named columns are found by themselves.

    Parameters
    ----------
    source : path, list of paths, data frame or dict of columns
        A path names a file, a folder of parts, or "-" for standard input. A frame may be of
        pandas, Polars, Arrow, Dask or Spark.
    truth : str, optional
        The column of true labels. "y_{}" names a column of 0 and 1 for each label.
    score, pred : str or list of str, optional
        A column for each model. "p_{}" names a column for each class.
    weight, count : str, optional
        A column of sampling weights, or of how many rows each row stands for.
    by : str or list of str, optional
        The columns to slice by. "age:4" makes four quantile bins, and "age:18,40,65" cuts at
        those edges. "date:month" groups dates, as do year, quarter, week and day. "sex*age:4"
        crosses columns.
    cluster : str, optional
        The column of patients or users.
    id : str, optional
        The column that names the rows.
    where : str or list of str, optional
        Evaluate only the rows that pass tests such as "month=2026-01" or "age>=65".
    truth_file : as `source`, optional
        Another source that holds the truth, joined by id.
    drop_missing : bool, default False
        Leave out, and count, the rows that lack a usable value.
    encoding, sheet : str, optional
        The text encoding and the workbook's sheet, where they cannot be told.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in dates such as 01/02/2026, where a column does not
        show it.
    memory : int or str, optional
        How much to use, as bytes or like "512MB". Rows that need more are spilled to disk. By
        default, half of what is available.
    scheduler : str or distributed.Client, optional
        The address of a Dask scheduler, or a Client, whose workers are to do the work.
    labels, pos_label, threshold, strict, lower_is_positive, softmax
        As for `evaluate`.
    logits, ignore, invalid, abstain, normalize
        As for `evaluate`.
    prevalence, require, baseline, slice_metric, mistakes, level, rng, metrics, lang
        As for `evaluate`.
    find_slices : bool, default False
        Search the other columns for slices on which a model is weak. See `Report.weak_slices`.
    feature : str or list of str, optional
        The columns to search, in place of all that describe the rows.
    mistakes_file : str or path-like, optional
        A CSV file to write with every wrong row and all its columns, most confident first.
    sample_weight, weight_kind : str, optional
        `evaluate`'s way to say `weight` or `count`: a column's name, and its kind.

    Returns
    -------
    Report
        As from `evaluate`. Its `source` says which files and columns were read.

    Examples
    --------
    >>> evaluate_table({"label": [0, 0, 1, 1], "score": [0.1, 0.4, 0.35, 0.8]})["roc_auc"].value
    0.75
    """
    given = {name: value for name, value in locals().items() if name != "source"}
    with contextlib.ExitStack() as cleanup:
        return assemble(*table_evaluation(source, cleanup, **given))


def table_evaluation(
    source: Any,
    cleanup: contextlib.ExitStack,
    progress: Progress | None = None,
    /,
    *,
    truth_file: Any = None,
    drop_missing: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    memory: Any = None,
    scheduler: Any = None,
    costs: Mapping[str, Any] | None = None,
    mistakes_file: Any = None,
    **given: Any,
) -> tuple[Evaluation, Source]:
    """The Evaluation of a table, for `evaluate_table`'s keywords. It lasts until `cleanup` ends.

    `costs` are the two prices, where either names a column. A `mistakes_file` is written as
    `cleanup` ends.
    """
    baseline: Any = given.get("baseline")
    named, options = named_and_options(given)
    if not all(isinstance(price, str | float) for price in (costs or {}).values()):
        raise InputError(
            f"{option('costs')} takes numbers and names of columns. To give arrays, use "
            "choose_threshold."
        )
    named = replace(named, costs=costs or {})
    how = Reading(encoding, sheet, named.all(), cleanup)
    sources = [source] if truth_file is None else [source, truth_file]
    workspace = Workspace(sources, how, drop_missing, memory, scheduler, progress)
    tables = [*map(workspace.open, sources)]
    if mistakes_file is not None:
        if not is_path(mistakes_file):
            raise InputError(f"{option('mistakes_file')} takes the path of a CSV file to write.")
        inputs = [*workspace.paths, baseline] if is_path(baseline) else [*workspace.paths]
        check_target("mistakes_file", mistakes_file, inputs)
    plan = workspace.plan(tables, named)
    evaluated = workspace.evaluate(plan, options)
    evaluated.evaluation.warnings += advice_to_bin(plan, evaluated.evaluation.schema)
    if mistakes_file is not None:
        cleanup.enter_context(written_after(mistakes_file, workspace, plan, evaluated))
    return evaluated.evaluation, evaluated.source


def named_and_options(given: dict[str, Any]) -> tuple[Named, Options]:
    """The keywords that name columns, and the others."""

    def several(role: str) -> list[str]:
        return _names(role, given.pop(role, None))

    def one(role: str) -> str | None:
        names = several(role)
        if len(names) > 1:
            raise InputError(f"{option(role)} takes one column, not {len(names)}. Name just one.")
        return names[0] if names else None

    weight = one("sample_weight") or one("weight")
    count = one("count")
    if weight is not None and count is not None:
        raise InputError(f"Give {option('weight')} or {option('count')}, not both.")
    given.pop("weight", None)
    named = Named(
        one("truth"),
        several("score"),
        several("pred"),
        weight or count,
        several("by"),
        one("cluster"),
        one("id"),
        [Where.of(text) for text in several("where")],
        date_order=given.pop("date_order", None),
    )
    features = several("feature")
    if not isinstance(wanted := given.pop("find_slices", False), bool):
        raise InputError(
            f"For a table, {option('find_slices')} is True or False. Name columns with "
            f"{option('feature')}."
        )
    if wanted or features or given.get("slice_metric"):
        named = replace(named, features=features)
    given |= {} if count is None else {"weight_kind": "frequency"}
    given |= {} if given.get("labels") is None else {"labels": list(given["labels"])}
    given["baseline"] = read_baseline(given.get("baseline"))
    options = Options(**given)
    classes = {
        "labels": options.labels,
        "pos_label": options.pos_label,
        "conventions": options.conventions,
    }
    return replace(named, **classes, lower_is_positive=bool(options.lower_is_positive)), options


def _names(role: str, value: Any) -> list[str]:
    names = [] if value is None else [value] if isinstance(value, str | int) else value
    if not isinstance(names, list | tuple) or not all(
        isinstance(name, str | int) for name in names
    ):
        raise InputError(
            f"{option(role)} takes the name of a column. To give arrays, use evaluate."
        )
    return [str(name) for name in names]
