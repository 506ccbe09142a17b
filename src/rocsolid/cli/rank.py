"""The command that judges search runs and recommenders."""

from typing import Annotated, cast

import typer

from rocsolid.cli import delivery
from rocsolid.cli.delivery import Format
from rocsolid.cli.flags import OUTPUT, READING, LangFlag, flag
from rocsolid.cli.output import tell
from rocsolid.cli.progress import Bar
from rocsolid.results.errors import InputError, current_spelling, spelling
from rocsolid.results.language import Language, in_language

_RANKING, _COLUMNS = "Ranking", "Columns of a table"
_OPTIONS = "qrels", "query", "item", "relevance", "complete", "min_relevance"
_FLAGS = {"k": "-k"} | {name: f"--{name.replace('_', '-')}" for name in _OPTIONS}


def rank(
    files: Annotated[list[str], typer.Argument(metavar="FILE", hidden=True)],
    qrels: Annotated[
        str | None, flag(_RANKING, "FILE", "The judgements: TREC qrels, or a table.", "--qrels")
    ] = None,
    k: Annotated[
        list[int] | None, flag(_RANKING, "N", "The cutoff, 10 by default; repeat for more.", "-k")
    ] = None,
    complete: Annotated[
        bool, flag(_RANKING, None, "A judged query that a run lacks scores 0.", "--complete")
    ] = False,
    min_relevance: Annotated[
        float | None,
        flag(_RANKING, "X", "The least relevant grade; else any above 0.", "--min-relevance"),
    ] = None,
    lower_is_positive: Annotated[
        bool, flag(_RANKING, None, "Low scores come first, as ranks do.", "--lower-is-positive")
    ] = False,
    query: Annotated[str | None, flag(_COLUMNS, "COL", "The query or user.", "--query")] = None,
    item: Annotated[str | None, flag(_COLUMNS, "COL", "The document or item.", "--item")] = None,
    score: Annotated[
        list[str] | None, flag(_COLUMNS, "COL", "A model's scores; repeat for more.", "--score")
    ] = None,
    relevance: Annotated[
        str | None, flag(_COLUMNS, "COL", "The item's grade.", "--relevance")
    ] = None,
    encoding: Annotated[
        str | None, flag(READING, "NAME", "Such as gbk or cp1252.", "--encoding")
    ] = None,
    sheet: Annotated[
        str | None, flag(READING, "NAME", "The sheet of a workbook.", "--sheet")
    ] = None,
    require: Annotated[
        list[str] | None,
        flag(OUTPUT, "EXPR", "Exit with 1 unless this holds; repeat for more.", "--require"),
    ] = None,
    level: Annotated[
        str, flag(OUTPUT, "P", "The confidence level; 0.95 by default.", "--level")
    ] = "0.95",
    form: delivery.FormatFlag = Format.text,
    table: Annotated[
        str | None,
        flag(OUTPUT, "NAME", "For csv: metrics (the default), comparisons or queries.", "--table"),
    ] = None,
    html: delivery.HtmlFlag = None,
    metrics: delivery.MetricsFlag = None,
    brief: delivery.BriefFlag = False,
    lang: LangFlag = "en",
) -> None:
    """Judge search runs or recommenders: MAP, MRR, NDCG, precision, recall and hit rate.

    - `bm25.run dense.run --qrels qrels.txt`: each TREC run is a model.

    - `recs.csv`: a table with query, item, score and relevance, in any format that `report` reads.

    Gates are such as `ndcg(k=10)>=0.4` or `mrr(model=dense, minus=bm25).low>0`.
    """
    from rocsolid.cli.targets import check_targets
    from rocsolid.results.files import write_text
    from rocsolid.retrieval.evaluate import evaluate_runs
    from rocsolid.retrieval.report import TABLES

    delivery.check_table(table, [*TABLES], form, None)
    delivery.check_brief(brief, form)
    check_targets([*files, *filter(None, [qrels])], html)
    named = {"query": query, "item": item, "relevance": relevance}
    columns = {role: [name] for role, name in named.items() if name}
    columns["score"] = [*dict.fromkeys(score or ())]
    try:
        with spelling({**(current_spelling() or {}), **_FLAGS}), Bar() as progress:
            result = evaluate_runs(
                files,
                qrels,
                k=k or [10],
                columns=columns,
                lower_is_positive=lower_is_positive,
                complete=complete,
                min_relevance=min_relevance,
                metrics=metrics or [],
                lang=cast("Language", lang),
                require=require or [],
                level=level,
                encoding=encoding,
                sheet=sheet,
                progress=progress,
            )
    except MemoryError:  # The usual advice, to spill to disk, is not for this command.
        raise InputError("There is not enough memory. Keep fewer items for each query.") from None
    if html is not None:
        write_text(html, result.page())
        tell(f"Wrote {html}.")
    if form == Format.csv:
        delivery.show_table(result.table(table or "metrics"), result.preamble(), result.lang)
    else:
        with in_language(result.lang):
            delivery.show_document(
                form, result.in_brief if brief else result.sections, result.to_dict
            )
    delivery.exit_by_gates(result.as_report)
