"""Put a Report together from a Study."""

from rocsolid.report import comparisons, slices
from rocsolid.report.contents import model_results
from rocsolid.report.findings import find, is_reversed
from rocsolid.report.gates import check_gates
from rocsolid.report.report import Report
from rocsolid.report.study import Study
from rocsolid.results.errors import joined
from rocsolid.results.report import Frozen, Source
from rocsolid.results.text import decimal


def assemble(study: Study, source: Source | None = None) -> Report:
    """The report."""
    data, options = study.data, study.options
    models = Frozen({name: model_results(study, name)[0] for name in data.models})
    support = study.measured(next(iter(models))).counts.counts.positives[0]
    prevalence = None if data.positive is None else float(support[data.positive] / support.sum())
    expected = options.prevalence or prevalence
    compared = comparisons.compare(study)
    main = comparisons.headline(study, expected)
    sliced = [slices.slice_results(study, by) for by in data.slices]
    weak = [f for by in data.slices for name in models for f in slices.weak_slices(study, by, name)]
    shows_ap = main.name == "average_precision" and expected
    guessing = f" Guessing would earn {decimal(expected or 0)}." if shows_ap else ""
    turned = [name for name, model in models.items() if len(models) > 1 and is_reversed(model)]
    caveat = f" But {joined(turned)} may be reversed, which would change that." * bool(turned)
    report = Report(
        task=data.task,
        rows=data.rows,
        level=options.level,
        labels=data.labels,
        positive=None if data.positive is None else data.labels[data.positive],
        prevalence=prevalence,
        restated_prevalence=options.prevalence,
        weights=options.weight_kind if data.weighted else None,
        clusters=data.clusters or None,
        verdict=comparisons.verdict(main, models, compared) + guessing + caveat,
        headline=main.name,
        models=models,
        comparisons=tuple(compared),
        crossings=tuple(comparisons.crossings(study)),
        slices=tuple(part for parts in sliced for part in parts),
        slice_summaries=tuple(summary for parts in sliced for summary in slices.summaries(parts)),
        findings=(*find(study, models, expected), *weak),
        gates=tuple(gate for c in options.conditions for gate in check_gates(study, c)),
        source=source,
        _study=study,
    )
    study.release()
    return report
