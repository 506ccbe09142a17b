"""Compare models: the front door."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from rocsolid.comparison import flips as changes
from rocsolid.comparison.bins import common_edges
from rocsolid.comparison.datasets import Datasets
from rocsolid.comparison.fields import fields_of
from rocsolid.comparison.folds import Folds
from rocsolid.comparison.layout import Entry, check_counts, entries_of
from rocsolid.comparison.plans import Piece, Planner, grouped
from rocsolid.comparison.questions import Questions, ranking_measures
from rocsolid.comparison.reading import PieceReader
from rocsolid.comparison.report import ComparisonReport
from rocsolid.comparison.runs import Runs
from rocsolid.comparison.samples import Sample
from rocsolid.engines.table import named_and_options
from rocsolid.engines.workspace import Workspace
from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.report.assemble import in_its_language
from rocsolid.results.arguments import DaskClient, Marks, Seed, TableLike, Thresholds
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.files import check_target
from rocsolid.results.language import Language
from rocsolid.results.types import Label, LabelLike, LabelsLike
from rocsolid.tables.formats.opening import Reading
from rocsolid.tables.scan import Progress
from rocsolid.tables.slices import advice_to_bin

_NOT_CSV = (".parquet", ".arrow", ".feather", ".json", ".jsonl", ".xlsx", ".tsv", ".gz")


def compare(
    source: TableLike | Mapping[Any, TableLike | Sequence[TableLike]],
    *,
    model: str | None = None,
    run: str | None = None,
    fold: str | None = None,
    dataset: str | None = None,
    metrics: str | Iterable[str] | None = None,
    flips: str | os.PathLike[str] | None = None,
    find_slices: bool = False,
    feature: str | Sequence[str] | None = None,
    slice_metric: str | None = None,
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
    level: float = 0.95,
    rng: Seed = 0,
    lang: Language = "en",
) -> ComparisonReport:
    """Compare models across tables, and over runs, folds and data sets.

    Rows are joined by id, or else by position. Over runs, intervals and tests count both the
    spread between runs and the chance in the test rows. Over folds they have Nadeau and Bengio's
    correction, and over data sets they go by ranks.

    Parameters
    ----------
    source : list of paths, pattern, table, or dict of tables by model
        Each path is a model. A pattern such as "runs/{model}_seed{run}.csv" may also have {fold}
        and {dataset}. One table has a column of models, or columns for each. In a dict, a list of
        tables is a model's runs.
    model, run, fold, dataset : str, optional
        The columns that say whose predictions a row holds. In one table, all but the fold are
        found by their usual names.
    metrics : str or list of str, optional
        The metrics to give and compare, such as "roc_auc,f1". The first ranks the models.
    flips : str or path-like, optional
        For two models, a CSV file to write with the rows that the second fixes and breaks.
    find_slices, feature, slice_metric
        As for `evaluate_table`, with one run of each model. The columns are the first table's.
    truth, score, pred, weight, count, by, cluster, id, where
        As for `evaluate_table`.
    truth_file : table, optional
        As for `evaluate_table`. A path may have fields of the pattern, such as {dataset}.
    drop_missing : bool, default False
        Leave out, and count, the rows that any model lacks, or lacks a value in.
    encoding, sheet, date_order, memory, scheduler
        As for `evaluate_table`.
    labels, pos_label, threshold, strict, lower_is_positive, softmax
        As for `evaluate`.
    logits, ignore, invalid, abstain, normalize
        As for `evaluate`.
    prevalence, require, level, rng, lang
        As for `evaluate`.

    Returns
    -------
    ComparisonReport
        A Report with a leaderboard.

    Examples
    --------
    >>> old = {"id": [1, 2, 3, 4], "label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    >>> new = {"id": [4, 3, 2, 1], "label": [1, 0, 1, 0], "score": [0.9, 0.4, 0.7, 0.2]}
    >>> compare({"old": old, "new": new})["roc_auc(model=new, minus=old)"].value
    0.25
    >>> found = compare({"net": [old, new]})["roc_auc"]
    >>> found.value, found.runs
    (0.875, 2)
    """
    given = {name: value for name, value in locals().items() if name != "source"}
    entries = entries_of(source, given.pop("truth_file"), model is not None)
    return comparison(entries, None, **given)


def comparison(
    entries: Sequence[Entry],
    progress: Progress | None,
    /,
    *,
    metrics: Any,
    flips: Any,
    drop_missing: bool,
    encoding: str | None,
    sheet: str | None,
    memory: Any,
    scheduler: Any,
    **given: Any,
) -> ComparisonReport:
    """The comparison of some tables, for `compare`'s keywords."""
    if flips is not None and (ending := os.path.splitext(flips)[1].lower()) in _NOT_CSV:
        raise InputError(f"{option('flips')} writes CSV, not {ending}. Name a .csv file.")
    roles = {role: given.pop(role) for role in ("model", "run", "fold", "dataset")}
    columns = {role: str(name) for role, name in roles.items() if name is not None}
    named, options = named_and_options(given)
    questions = Questions(options, ranking_measures(metrics))
    with contextlib.ExitStack() as cleanup:
        how = Reading(encoding, sheet, {*named.all(), *columns.values()}, cleanup)
        sources = [one for entry in entries for one in (entry.source, entry.truth)]
        workspace = Workspace(sources, how, drop_missing, memory, scheduler, progress)
        planner = Planner(workspace, named, entries, columns)
        pieces, reader = planner.pieces, PieceReader(workspace, planner, options)
        if None not in (models := list(dict.fromkeys(piece.key.model for piece in pieces))):
            options.check_models([*map(str, models)])
        if flips is not None and (len(models) > 2 or len(pieces) > len(models)):
            raise _no_flips()
        reader.edges = common_edges(reader, pieces)
        if named.features is not None and len(pieces) > len(models):
            raise InputError(
                f"{option('find_slices', True)} is for one run of each model on the same rows. "
                "Give one table for each; for folds, pool them."
            )
        answers = _answers(reader, pieces, questions)
        _check_models(answers, flips)
        assert reader.first_plan is not None
        answers.warnings += planner.doubts() + advice_to_bin(reader.first_plan, answers.schema)
        fields = fields_of(answers, questions)
        read = reader.provenance.source()
        if isinstance(answers, Evaluation):
            if flips is not None:
                check_target("flips", flips, workspace.paths)
                changes.write(answers, flips)
            answers.source.keep()
        return in_its_language(
            ComparisonReport(**fields, source=read, _state=answers), options.lang
        )


def _answers(reader: PieceReader, pieces: Sequence[Piece], questions: Questions) -> Answers:
    datasets: dict[Any, list[Piece]] = grouped(pieces, lambda key: key.dataset)
    for role in ("dataset", "fold"):
        with_it = [piece for piece in pieces if getattr(piece.key, role) is not None]
        if 0 < len(with_it) < len(pieces):
            without = next(piece for piece in pieces if getattr(piece.key, role) is None)
            raise InputError(
                f"{with_it[0].name} has a {role}, and {without.name} has none. Give all one."
            )
    if len(datasets) > 1:

        def answers_for(name: Label) -> Answers:
            return _answers(reader, datasets[name], questions.for_a_dataset())

        return Datasets([*datasets], answers_for, questions.for_a_dataset())
    if len({piece.key.fold for piece in pieces}) > 1:
        return Folds(reader, pieces, questions)
    runs = Counter(piece.key.model for piece in pieces)
    if len(runs) < len(pieces):
        return Runs(Sample(reader, pieces, len(runs)), questions)
    return Sample(reader, pieces, len(pieces)).joined()


def _no_flips() -> InputError:
    return InputError(
        f"{option('flips')} is for two models, with one run each on the same rows. Give just "
        "those two, the old one first."
    )


def _check_models(answers: Answers, flips: Any) -> None:
    models = [*answers.schema.models]
    check_counts({*models}, 0)
    answers.options.check_models(models, answers.schema)
    if isinstance(answers, Evaluation) and len(models) == 1:
        raise InputError(
            f"There is only one model, {quoted(models[0])}, with one run. Give a file for each "
            "model, or a pattern such as 'runs/{model}_seed{run}.csv', or name the column of "
            f"models with {option('model')}."
        )
    if flips is not None and len(models) != 2:
        raise _no_flips()
