"""An interval for any metric of any summary."""

from typing import Any

from rocsolid.analysis import area_fit, bounds, resamplings
from rocsolid.analysis.area_fit import AreaFit
from rocsolid.analysis.bootstrap import RESAMPLES
from rocsolid.analysis.class_fit import ClassFit, ClassFitInMemory
from rocsolid.analysis.count_fit import CountFit
from rocsolid.analysis.design import Design
from rocsolid.analysis.mean_fit import MeanFit
from rocsolid.inputs.classes import place_of
from rocsolid.results.errors import InputError, check_share, joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.types import Average
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.registry import Measure, measure, named
from rocsolid.summaries.sweep import Sweep

Summary = Sweep | ClassSweeps | Confusion | MultilabelConfusion


def interval(
    summary: Summary,
    metric: str,
    *,
    method: str | None = None,
    level: float = 0.95,
    n_resamples: int = RESAMPLES,
    rng: Any = 0,
    label: Any = None,
    average: Average | None = None,
    **options: float,
) -> Estimate:
    """A metric with its confidence interval, honouring the summary's weights and clusters.

    Args:
        summary: A Sweep, ClassSweeps or confusion matrix.
        metric: A metric's name, with any qualifiers: "f1_macro", "fbeta(beta=2)".
        method: "delong-logit" or "delong" for the AUC, "influence-logit" for average precision,
            "wilson" or "clopper-pearson" for a rate, "delta" for any count metric, or "bootstrap"
            for anything. The default is the first that applies.
        level: The confidence level.
        n_resamples, rng: The size of the bootstrap, and its seed or generator.
        label, average, options: The same as qualifiers in `metric`.

    >>> from rocsolid import Confusion
    >>> interval(Confusion([[60, 12], [15, 26]]), "recall")
    0.634 (95% CI 0.481 to 0.764, wilson)
    """
    if not isinstance(summary, Summary):
        raise InputError(
            "interval takes a summary. Make one with sweep, class_sweeps or confusion."
        )
    if (refusal := getattr(summary, "_no_interval", None)) is not None:
        raise InputError(f"There is no interval for this summary: {refusal}.")
    level = check_share("level", level)
    expression = parse_expression(metric)
    if expression.end:
        raise InputError(
            f"interval gives both ends. Leave .{expression.end} out, and read it off the result."
        )
    given: dict[str, Any] = {"label": label, "average": average, **expression.qualifiers, **options}
    if given["label"] is not None:
        given["label"] = named(given["label"], summary.labels, "class")
    wanted = measure(expression.metric, **given)
    methods = [*_closed_forms(summary, wanted), "bootstrap"]
    if (method := method or methods[0]) not in methods:
        choices = joined([repr(name) for name in methods], "or")
        raise InputError(f"method={method!r} does not apply to {wanted.name}. Use {choices}.")
    if method != "bootstrap":
        return _closed_form(summary, wanted, level, method).each()[0]
    found = resampled(summary, wanted, level, n_resamples, rng)
    if found.method == bounds.UNSEEN and len(methods) > 1:  # The resamples showed no spread.
        return _closed_form(summary, wanted, level, methods[0]).each()[0]
    return found


def _closed_forms(summary: Summary, wanted: Measure) -> tuple[str, ...]:
    """The methods other than the bootstrap that apply, the default first."""
    metric = wanted.metric
    if isinstance(summary, Sweep):
        return area_fit.METHODS.get(summary._checked(wanted).metric.name, ())
    if isinstance(summary, ClassSweeps):
        summary._check(wanted)
        if metric.name == "roc_auc_ovo":
            return () if wanted.average == "weighted" else area_fit.METHODS["roc_auc"]
        return (
            ("delta",) if metric.name == "top_k_accuracy" else area_fit.METHODS.get(metric.name, ())
        )
    single = isinstance(summary, Confusion)
    is_rate = metric.rate and (wanted.average is None or (wanted.average == "micro" and single))
    return ("wilson", "clopper-pearson", "delta") if is_rate else ("delta",)


def _closed_form(summary: Summary, wanted: Measure, level: float, method: str) -> bounds.Estimates:
    metric = wanted.metric
    if isinstance(summary, Sweep):
        fit, z = sweep_fit(summary, area_of(wanted), level)
        return fit.estimates(metric, level, z, method)
    if isinstance(summary, ClassSweeps):
        sample = summary._sample
        if metric.name == "top_k_accuracy":
            mean = summary._top_k(int(wanted.options["k"]), sample)
            return MeanFit.of(mean).estimates(metric, level)
        design = Design.of(sample, summary._truth.shape[-1])
        fit = class_area(ClassFitInMemory(summary, design), summary, wanted)
        return fit.estimates(metric, level, design.critical(level), method)
    if isinstance(summary, MultilabelConfusion) and (by_row := summary._row_mean(wanted)):
        return MeanFit.of(by_row).estimates(metric, level, method)
    return CountFit.of(summary).estimates(wanted, level, method)


def area_of(wanted: Measure) -> str:
    """The area that a metric is, or is a rescaling of."""
    return "roc_auc" if wanted.metric.name == "gini" else wanted.metric.name


def class_area(fit: ClassFit, sweeps: ClassSweeps, wanted: Measure) -> AreaFit:
    """The fit of one class's area, or of an average."""
    if wanted.label is not None:
        return fit.of_class(area_of(wanted), place_of(wanted.label, sweeps.labels))
    return fit.average(area_of(wanted), wanted.average or "macro")


def sweep_fit(sweep: Sweep, name: str, level: float) -> tuple[AreaFit, Any]:
    """An area of a Sweep with its variance, and the critical value that goes with it."""
    if sweep._cluster is None:
        fit = area_fit.from_sums(name, sweep._area_sums(), sweep._ranges.total, sweep._prevalence)
        return fit, bounds.critical(level)
    weighed, positive, sample = sweep._aligned()
    design = Design.of(sample, len(positive))
    units = area_fit.class_units(weighed, positive, design)
    return area_fit.from_rows(name, weighed, units, design, sweep._prevalence), design.critical(
        level
    )


def resampled(summary: Summary, wanted: Measure, level: float, count: int, rng: Any) -> Estimate:
    """A metric with its bootstrap interval."""
    if isinstance(summary, Sweep):
        resampling = resamplings.of_sweep(summary, wanted)
    elif isinstance(summary, ClassSweeps):
        resampling = resamplings.of_class_sweeps(summary, wanted)
    else:
        resampling = resamplings.of_confusion(summary, wanted)
    return resampling.estimate(wanted, summary._value(wanted), level, count, rng)
