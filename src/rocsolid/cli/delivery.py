"""How a command hands over its result: the flags, the files, the output and the exit status."""

import enum
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rocsolid.cli.flags import CLASSES, OUTPUT, flag
from rocsolid.cli.output import emit, emit_document, emit_json, emphasis, tell, terminal_width
from rocsolid.results.errors import InputError, check_choice, counted
from rocsolid.results.language import Language, in_language, tr, translated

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
FiguresFlag = Annotated[
    list[str] | None,
    flag(OUTPUT, "A,B", "With --plots, only these figures, such as roc,pr,confusion.", "--figures"),
]
BriefFlag = Annotated[bool, flag(OUTPUT, None, "Say only what fits one screen.", "--brief")]
MetricsFlag = Annotated[
    list[str] | None,
    flag(OUTPUT, "A,B", "Only these metrics. The verdict rests on the first.", "--metrics"),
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


def check_brief(brief: bool, form: Format) -> None:
    """Refuse --brief for data, which is always whole."""
    if brief and form in (Format.json, Format.csv):
        raise InputError(
            f"--brief is for text, Markdown and LaTeX. For less {form.upper()}, give --metrics."
        )


def figure_kinds(figures: list[str] | None, plots: str | None) -> list[str]:
    """The value of --figures, checked before a long read."""
    if not (kinds := [kind for text in figures or () for kind in re.findall(r"[^,\s]+", text)]):
        return []
    if plots is None:
        raise InputError("--figures chooses what --plots writes. Give both, or leave it out.")
    from rocsolid.plot.gallery import KINDS

    kinds = [kind.lower().replace("_", "-") for kind in kinds]
    for kind in kinds:
        check_choice("figures", kind, KINDS)
    return kinds


def save(
    result: "Report",
    html: str | None,
    plots: str | None,
    form: Picture,
    kinds: list[str],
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

        paths = save_all(result, plots, form.value, kinds)
        tell(f"Wrote {counted(len(paths), 'figure')} in {plots}.")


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
        show_table(table, [*preamble(result.findings, result.source), *notes], result.lang)
    elif form == Format.latex and latex is not None:  # The usual form has this in its comments.
        tell_notes([*preamble(result.findings, result.source), result.verdict], result.lang)
        emit_document(latex())
    else:
        if form == Format.latex and (warned := preamble(result.findings, None)):
            tell_notes(warned, result.lang)  # In the document they are only comments.
        with in_language(result.lang):
            show_document(form, sections, data)


def tell_notes(notes: list[str], lang: Language) -> None:
    """Write a line for each to standard error."""
    tell("\n".join(translated(note, lang) for note in notes))


def show_table(table: "Table", notes: list[str], lang: Language) -> None:
    """Print CSV, and tell the notes that it has no room for."""
    from rocsolid.render.csv_text import csv_pieces

    tell_notes(notes, lang)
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
        with in_language(result.lang):
            failed = gates.describe(result)[0]._replace(title=tr("Not every gate is met."))
            tell(sections_text([failed]))
        raise typer.Exit(1)
