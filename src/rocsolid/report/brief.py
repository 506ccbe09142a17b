"""A report on one screen."""

from collections.abc import Sequence

from rocsolid.render.blocks import Block, Cell, Grid, Section
from rocsolid.report import findings, gates
from rocsolid.results.errors import joined
from rocsolid.results.language import phrases, tr, trn
from rocsolid.results.report import ReportData

_MOST_MODELS, _MOST_WARNINGS, _MOST_GATES, _MOST_CODES = 5, 2, 3, 3


def brief(
    report: ReportData,
    heading: str,
    lead: Sequence[Block],
    columns: dict[str, str],
    models: Sequence[str],
    rules: Sequence[str] = (),
) -> list[Section]:
    """The warnings, the `lead`, the gates that fail, and a few numbers of the first `models`.

    Args:
        columns: The title of each metric to show, by name.
        rules: Each model's threshold, if any of those metrics depends on one.
    """
    warned = [*findings.warnings_in(report.findings)]
    blocks: list[Block] = [
        tr("Warning: {message}", message=findings.split(one)[0]) for one in warned[:_MOST_WARNINGS]
    ]
    blocks += [*lead, *gates.in_brief(report, _MOST_GATES)]
    rows: list[list[Cell]] = [
        [name, *(report.models[name].metrics.get(metric, "") for metric in columns)]
        for name in models[:_MOST_MODELS]
    ]
    rows.insert(0, ["", *columns.values()])
    if rules:
        rows = [[*row, cut] for row, cut in zip(rows, [tr("Threshold"), *rules], strict=False)]
    # Two models leave room for a row to each metric, and so for more of them.
    table = [*zip(*rows, strict=True)] if len(models) <= 2 else [tuple(row[:3]) for row in rows]
    codes = [*dict.fromkeys(one.code for one in findings.worth_saying(report))]
    rest = []
    if (more := len(models) - _MOST_MODELS) > 0:
        rest.append(trn("{n:,} more model", "{n:,} more models", more))
    if codes:
        shown = phrases([*codes[:_MOST_CODES], *(["…"] if codes[_MOST_CODES:] else [])])
        rest.append(
            trn("{n:,} finding ({codes})", "{n:,} findings ({codes})", len(codes), codes=shown)
        )
    ending = [tr("The full report also has {rest}.", rest=joined(rest))] if rest else []
    return [Section(heading, [*blocks, Grid(table), *ending])]
