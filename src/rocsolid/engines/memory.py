"""A table that fits in memory."""

from dataclasses import replace

from rocsolid.engines.provenance import provenance
from rocsolid.report.dataset import Dataset, check_dataset
from rocsolid.report.options import Options
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, called
from rocsolid.results.report import Source
from rocsolid.tables.arguments import arguments, without_bad
from rocsolid.tables.join import join
from rocsolid.tables.meaning import Meaning
from rocsolid.tables.plan import Plan
from rocsolid.tables.scan import Progress, Rows, Scanner
from rocsolid.tables.survey import Survey


def in_memory(
    plan: Plan, options: Options, drop_missing: bool, progress: Progress | None
) -> tuple[Study, Source]:
    """Read all the rows."""
    scanners = [
        Scanner(table, wants, drop_missing, progress)
        for table, wants in zip(plan.tables, plan.wants, strict=False)
    ]
    rows, notes = scanners[0].everything(), []
    if len(scanners) > 1:
        names = plan.tables[0].name, plan.tables[1].name
        rows, note = join(rows, scanners[1].everything(), plan.keys, names, drop_missing)
        notes.append(note)
    read, (rows, kept) = rows.size, without_bad(rows)
    if not rows.size:
        raise InputError(
            f"Every row of {plan.tables[0].name} lacks a value. Check the columns chosen."
        )
    survey = Survey(plan, rows)
    texts = {want: cells for scanner in scanners for want, cells in scanner.texts.items()}
    meaning = Meaning(plan, texts, survey, options.labels, options.pos_label)
    options = replace(options, labels=meaning.labels, pos_label=meaning.positive)
    data = dataset(meaning, rows, options)
    if kept is not None:
        data = replace(data, numbering=kept)
    return Study(data, options), provenance(meaning, notes, read - rows.size)


def dataset(meaning: Meaning, rows: Rows, options: Options) -> Dataset:
    """The Dataset of rows that lack nothing. Its errors speak of columns, not of arguments."""
    plan = meaning.plan
    y_true, y_score, y_pred, columns = arguments(meaning, rows)
    names = {
        "y_true": plan.truth.field.title,
        "sample_weight": plan.weight.column if plan.weight else "",
    }
    for model in meaning.models:
        for argument, read in (("y_score", model.scores), ("y_pred", model.pred)):
            names |= {f"{argument}[{model.name!r}]": read.field.title} if read else {}
    with called(
        {argument: f"column {name!r}" for argument, name in names.items()}, plan.tables[0].name
    ):
        return check_dataset(y_true, y_score, y_pred, options, **columns)
