"""What in a report deserves attention. Each check says nothing unless it is sure."""

from collections.abc import Iterator, Mapping
from typing import Any

from rocsolid.report.dataset import Dataset
from rocsolid.report.evidence import Evidence
from rocsolid.results.errors import counted, listed, option, quoted
from rocsolid.results.report import Finding, Frozen, ModelResult


def finding(code: str, message: str, model: str | None = None, **numbers: Any) -> Finding:
    """A Finding with its numbers frozen."""
    return Finding(code, message, model, Frozen(numbers))


def find(evidence: Mapping[str, Evidence], results: Mapping[str, ModelResult]) -> list[Finding]:
    """The findings on the rows, then those on each model."""
    first = next(iter(results))
    found = list(_on_the_rows(evidence[first].data, results[first]))
    for name, result in results.items():
        found += _on_a_model(evidence[name], result)
    return found


def _on_the_rows(data: Dataset, result: ModelResult) -> Iterator[Finding]:
    if data.merged and data.positive is not None:
        yield finding(
            "one-vs-rest",
            f"{quoted(data.labels[data.positive])} is set against the rest: "
            f"{listed(data.merged)} all count as negative. Check that none is a misspelling of it.",
            labels=list(data.merged),
        )
    if absent := [row.label for row in result.classes if row.support == 0]:
        effect = (
            "Metrics that need both classes are undefined."
            if data.positive is not None
            else "Averages of ROC AUC and average precision leave such a class out; where it is "
            "predicted, averages of recall count it as 0."
        )
        yield finding(
            "class-never-present",
            f"No row is truly {listed(absent)}. {effect} Add rows of every class to judge it.",
            labels=absent,
        )
    if data.task == "multilabel" and len(data.truth) > 20 and (data.truth.sum(axis=1) == 1).all():
        yield finding(
            "one-hot-truth",
            "Every row has exactly one label, but the truth is a matrix and so was read as "
            "multilabel. For a multiclass report, give the truth as one label per row.",
        )


def _on_a_model(evidence: Evidence, result: ModelResult) -> Iterator[Finding]:
    name, scores = result.name, evidence.model.scores
    if result.rule.source == "tuned":
        yield finding(
            "tuned-threshold",
            f"The threshold ({result.rule.comparison}) was chosen on this same data, so the "
            "figures at it are optimistic. Check it on other rows, or set your own with "
            f"{option('threshold')}.",
            name,
            threshold=result.threshold,
        )
    if missed := [row.label for row in result.classes if row.support and not row.predicted]:
        fix = "Try another threshold." if result.threshold is not None else "Look at its rows."
        yield finding(
            "class-never-predicted",
            f"{counted(len(missed), 'class is', 'classes are')} never predicted: {listed(missed)}. "
            f"Precision is undefined there, and counts as 0 in averages. {fix}",
            name,
            labels=missed,
        )
    class_scores = evidence.model.top_class or evidence.data.task == "multiclass"
    if scores and class_scores and not scores.are_probabilities:
        yield finding(
            "looks-like-logits",
            f"The class scores run from {scores.low:.3g} to {scores.high:.3g}, so they look like "
            f"logits. They are ranked as given; {option('softmax', True)} turns each row into "
            "probabilities, which changes the one-vs-rest areas.",
            name,
            low=float(scores.low),
            high=float(scores.high),
        )
