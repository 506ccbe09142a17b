"""How a command hands over its result: the flags, the files, the output and the exit status."""

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rocsolid.cli.flags import CLASSES, OUTPUT, flag
from rocsolid.cli.output import emit, emit_document, emit_json, emphasis, tell, terminal_width
from rocsolid.results.errors import InputError, check_choice, counted

if TYPE_CHECKING:
    from rocsolid.render.blocks import Section
    from rocsolid.report.report import Report
    from rocsolid.results.report import ReportData
    from rocsolid.results.table import Table


class Format(enum.StrEnum):
    """The forms that a result can be printed in."""

    text = "text"
    json = "json"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"


class Picture(enum.StrEnum):
    """The forms that figures can be saved in."""

    png = "png"
    svg = "svg"
    pdf = "pdf"


HtmlFlag = Annotated[str | None, flag(OUTPUT, "FILE", "Also write a page to share.", "--html")]
PlotsFlag = Annotated[str | None, flag(OUTPUT, "DIR", "Also write the figures here.", "--plots")]
PictureFlag = Annotated[
    Picture, flag(OUTPUT, "FORM", "The figures as png (the default), svg or pdf.", "--plot-format")
]
FormatFlag = Annotated[
    Format,
    flag(OUTPUT, "FORM", "As text (the default), json, markdown, csv or latex.", "--format"),
]
ThresholdFlag = Annotated[
    list[str] | None,
    flag(CLASSES, "X", "Where to cut the scores; or MODEL=X, repeated.", "--threshold"),
]
_SEARCH = "Weak slices"
FindFlag = Annotated[
    bool,
    flag(_SEARCH, None, "Search the other columns for where a model is weak.", "--find-slices"),
]
FeatureFlag = Annotated[
    list[str] | None, flag(_SEARCH, "COL", "Search only this column; repeat for more.", "--feature")
]
SliceMetricFlag = Annotated[
    str | None, flag(_SEARCH, "METRIC", "Judge slices by this, not by errors.", "--slice-metric")
]
GateFlag = Annotated[
    list[str] | None,
    flag(
        OUTPUT,
        "EXPR",
        "Exit with 1 unless this holds, as in `recall.low>=0.8`; repeat for more.",
        "--require",
    ),
]


def check_table(table: str | None, known: list[str], form: Format, baseline: str | None) -> None:
    """Refuse a --table that could not be printed, before a long read."""
    from rocsolid.render.long_table import no_baseline

    if table is None:
        return
    check_choice("table", table, known)
    if form != Format.csv:
        raise InputError("--table chooses what --format csv prints. Give both, or leave it out.")
    if table == "baseline" and baseline is None:
        raise no_baseline()


def save(
    result: "Report",
    html: str | None,
    plots: str | None,
    form: Picture,
    decision: "Section | None" = None,
) -> None:
    """Write the page and the figures, if they are wanted."""
    from rocsolid.report import sections
    from rocsolid.results.files import write_text

    if html is not None:
        write_text(html, sections.page(result, decision))
        tell(f"Wrote {html}.")
    if plots is not None:
        from rocsolid.plot.gallery import save_all

        tell(f"Wrote {counted(len(save_all(result, plots, form.value)), 'figure')} in {plots}.")


def show(
    result: "Report",
    form: Format,
    sections: Callable[[], "list[Section]"],
    data: Callable[[], Any],
    total_costs: dict[str, float] | None = None,
    records: "Table | None" = None,
    latex: Callable[[], str] | None = None,
) -> None:
    """Print a result. `records` and `latex` stand in for the usual CSV and LaTeX."""
    from rocsolid.render.long_table import long_table
    from rocsolid.report.summary import preamble

    if form == Format.csv:
        notes = result.baseline.notes if result.baseline else ()
        table = long_table(result, True, total_costs) if records is None else records
        show_table(table, [*preamble(result.findings, result.source), *notes])
    elif form == Format.latex and latex is not None:  # The usual form has this in its comments.
        tell("\n".join([*preamble(result.findings, result.source), result.verdict]))
        emit_document(latex())
    else:
        show_document(form, sections, data)


def show_table(table: "Table", notes: list[str]) -> None:
    """Print CSV, and tell the notes that it has no room for."""
    from rocsolid.render.csv_text import csv_pieces

    tell("\n".join(notes))
    emit_document(csv_pieces(table))


def show_document(
    form: Format, sections: Callable[[], "list[Section]"], data: Callable[[], Any]
) -> None:
    """Print any form but CSV."""
    from rocsolid.render import markdown, text

    if form == Format.json:
        emit_json(data())
    elif form == Format.latex:
        from rocsolid.render.latex import sections_latex

        emit_document(sections_latex(sections()))
    elif form == Format.markdown:
        emit_document(markdown.sections_markdown(sections()))
    else:
        emit(text.sections_text(sections(), emphasis, max(terminal_width(), text.WIDTH)))


def exit_by_gates(result: "ReportData") -> None:
    """End with status 1, and say why, unless every gate is met."""
    from rocsolid.render.text import sections_text
    from rocsolid.report import gates

    if not result.passed:
        tell(sections_text([gates.describe(result)[0]._replace(title="Not every gate is met.")]))
        raise typer.Exit(1)
