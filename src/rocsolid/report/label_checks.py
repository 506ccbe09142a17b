"""The checks of the labels: what they were taken for, and how many rows each has."""

from collections.abc import Iterator

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inputs.padding import on_padding, suspect_of
from rocsolid.inputs.spelling import folded
from rocsolid.measures.outcomes import OUTCOMES
from rocsolid.report.checks import finding
from rocsolid.report.contents import RARE
from rocsolid.results.errors import counted, listed, option, quoted
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.report import Finding, Frozen, ModelResult, warning
from rocsolid.results.text import percent

_FEW = 20
_MOSTLY = 0.5  # So many invalid answers are likelier a fault in reading them.


def on_the_classes(evaluation: Evaluation) -> Iterator[Finding]:
    """Labels that may not mean what they were taken for."""
    schema = evaluation.schema
    if schema.merged and schema.positive is not None:
        predicts = any(own.predicts and not own.top_class for own in schema.models.values())
        predicts = predicts and not evaluation.options.conventions.of_answers
        yield finding(
            "one-vs-rest",
            sentences(
                tr(
                    "{label} is set against the rest: {others} all count as negative. Check that "
                    "none is a misspelling of it.",
                    label=quoted(schema.labels[schema.positive]),
                    others=listed(schema.merged),
                ),
                _other_readings() if predicts else None,
            ),
            labels=list(schema.merged),
        )
    spellings: dict[str, list[str]] = {}
    for label in schema.labels + schema.merged:
        if isinstance(label, str):
            spellings.setdefault(folded(label.strip()), []).append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        yield finding(
            "labels-differ-in-case",
            tr(
                "{labels} differ only in letter case, Unicode form or spaces, and are kept as "
                "separate classes. If they mean the same, spell them the same, or set {option}.",
                labels=listed(alike),
                option=option("normalize", True),
            ),
            labels=alike,
        )
    if evaluation.options.logits:
        yield from on_one_hot_logits(evaluation)
    elif (design := evaluation.design()).rows[0] > 20 and design.one_label_each:
        yield finding(
            "one-hot-truth",
            tr(
                "Every row has exactly one label, but the truth is a matrix and so was read as "
                "multilabel. For a multiclass report, give the truth as one label per row, or give "
                "scores that add up to 1, as {option} makes them, and no threshold.",
                option=option("softmax", True),
            ),
        )


def on_one_hot_logits(evaluation: Evaluation) -> Iterator[Finding]:
    """Logits that got a sigmoid, beside truth that may be one class a row."""
    if (
        evaluation.options.logits
        and evaluation.schema.multilabel
        and evaluation.design().one_label_each
    ):
        yield warning(
            "one-hot-truth",
            tr(
                "Every row has exactly one label, but the truth is a matrix, so each logit was "
                "given a sigmoid. If the classes exclude one another, give the truth as one label "
                "per row, or set {softmax} in place of {logits}.",
                softmax=option("softmax", True),
                logits=option("logits", True),
            ),
        )


def _other_readings() -> str:
    return tr(
        "Count an answer that is no class as a miss with {invalid}, or name one that declines to "
        "answer with {abstain}.",
        invalid=option("invalid", "wrong"),
        abstain=option("abstain"),
    )


def on_unknown_answers(evaluation: Evaluation, model: str) -> Iterator[Finding]:
    """Predicted labels that no row truly has, and that the user did not list as classes."""
    schema, known = evaluation.schema, evaluation.options.labels_listed
    if known or schema.models[model].scored or schema.multilabel or schema.positive is not None:
        return
    predicted = evaluation.get(OUTCOMES, model).counts.fp[0] > 0
    unknown = predicted & (evaluation.design().support[0] == 0)
    if labels := [
        schema.labels[at] for at in unknown.nonzero()[0] if schema.labels[at] not in schema.ignored
    ]:
        yield Finding(
            "unknown-answers",
            sentences(
                tr(
                    "No row is truly {labels}, but some are predicted so. Each such answer counts "
                    "as a class with an F1 of 0, which lowers every macro average.",
                    labels=listed(labels, 3),
                ),
                _other_readings(),
                tr("If these are classes, list all in {option}.", option=option("labels")),
            ),
            model,
            Frozen({"labels": list(labels)}),
        )


def on_the_answers(evaluation: Evaluation, result: ModelResult) -> Iterator[Finding]:
    """The shares of the answers that are no class."""
    schema, name = evaluation.schema, result.name
    model = schema.models[name]
    if model.invalid and (share := result.metrics["invalid_rate"].value):
        advice = None
        if share >= _MOSTLY and not evaluation.options.normalize:
            advice = tr(
                "If they differ only in how they are written, set {option}.",
                option=option("normalize", True),
            )
        yield Finding(
            "invalid-answers",
            sentences(
                tr(
                    "{share} of the answers are missing or are no class. Each counts as a miss of "
                    "its true class, and as no class's false alarm.",
                    share=percent(share),
                ),
                advice,
            ),
            name,
            Frozen({"share": share}),
            share >= _MOSTLY,
        )
    if model.abstains:
        share = result.metrics["coverage"].value
        yield finding(
            "abstentions",
            tr(
                "{share} of the rows are answered, and the other metrics are of those rows alone. "
                "A model that answers fewer may look better for it.",
                share=percent(share),
            ),
            name,
            coverage=share,
        )


def on_padded_rows(evaluation: Evaluation) -> list[Finding]:
    """A label that looks like padding, unless the user listed the classes."""
    schema = evaluation.schema
    if schema.multilabel or evaluation.options.labels_listed:
        return []
    if schema.merged:  # The rows of each class are not known, only that it has some.
        classes = sorted((*schema.merged, schema.pair[1]))
        each = np.arange(len(classes))
        return on_padding(classes, each, each, None)
    if suspect_of(schema.labels) is None:
        return []
    for name in schema.models:
        cells = evaluation.get(OUTCOMES, name).cells
        if cells and (found := on_padding(schema.labels, *cells[:3])):
            return found
    return []


def on_their_sizes(evaluation: Evaluation, prevalence: float | None) -> Iterator[Finding]:
    """Classes that are absent, small or rare."""
    schema = evaluation.schema
    sizes = dict(zip(schema.labels, evaluation.design().class_rows[0].tolist(), strict=True))
    if absent := [
        label for label, size in sizes.items() if not size and label not in schema.ignored
    ]:
        effect = (
            tr("Metrics that need both classes are undefined.")
            if schema.positive is not None
            else tr(
                "Averages of ROC AUC and average precision leave such a class out; where it is "
                "predicted, averages of recall count it as 0."
            )
        )
        message = sentences(
            tr("No row is truly {labels}.", labels=listed(absent)),
            effect,
            tr("Add rows of every class to judge it."),
        )
        yield finding("class-never-present", message, labels=absent)
    if few := sorted(
        (label for label, size in sizes.items() if 0 < size < _FEW - 0.5), key=sizes.__getitem__
    ):
        fewest = counted(round(sizes[few[0]]), "row")
        if schema.sampling:
            fewest = tr("{rows} in effect", rows=fewest)
        small = trn(
            "{labels} has under {least} rows ({fewest}), too few to conclude much.",
            "{labels} each have under {least} rows (as few as {fewest}), too few to conclude much.",
            len(few),
            labels=listed(few, 3),
            least=_FEW,
            fewest=fewest,
        )
        advice = tr("Go by the intervals, not the values, and add rows if you can.")
        yield finding(
            "too-few-rows",
            sentences(small, advice),
            labels=few,
            rows=[sizes[label] for label in few],
        )
    if schema.positive is not None and prevalence and all(sizes.values()):
        positives = sizes[schema.labels[schema.positive]]
        heavier = (1 - prevalence) / prevalence * positives / (sum(sizes.values()) - positives)
        if heavier > 50:
            yield finding(
                "heavy-negatives",
                tr(
                    "One negative row stands for {times:,.0f} times as much as a positive, so "
                    "precision and average precision hang on a few rows, and tend to be too high. "
                    "Go by the lower ends of their intervals, or keep more negatives.",
                    times=heavier,
                ),
                ratio=heavier,
            )
    if prevalence is not None and 0 < prevalence < RARE:
        yield finding(
            "rare-positives",
            tr(
                "At a prevalence of only {share}, accuracy and ROC AUC can look good while most "
                "flags are false. Read precision and average precision.",
                share=percent(prevalence),
            ),
            prevalence=prevalence,
        )
