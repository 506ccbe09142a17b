"""Find what in a stored report answers to a class, a slice, a model and a metric of this one."""

import contextlib
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from rocsolid.evaluation.baseline import StoredModel, StoredReport
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.results.errors import InputError, joined, listed, option, quoted, suggestion
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import tr


def matched(values: Collection[Any], stored: Collection[Any]) -> dict[Any, Any]:
    """Each class or slice with the stored one that it is, where there is one.

    A change of file format may turn 1 into "1" or true. Such a spelling counts only where it
    stands for one value on each side.

    >>> matched([0, 1, 2, "1.10"], ["true", "0", "1.1"])
    {0: '0', 1: 'true'}
    """
    exact, meant = {value: value for value in stored}, {_meaning(one): one for one in stored}
    ours, theirs = Counter(map(_meaning, values)), Counter(map(_meaning, stored))
    found = {}
    for value in values:
        if value in exact:
            found[value] = exact[value]
        elif ours[key := _meaning(value)] == theirs[key] == 1:
            found[value] = meant[key]
    return found


def _meaning(value: Any) -> Any:
    """The number that a value is the usual spelling of, or else its text."""
    text = str(value)
    if text.lower() in ("false", "true"):
        return int(text.lower() == "true")
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if str(number := kind(text)) == text and abs(number) < math.inf:
                return number
    return text


def check_alike(stored: StoredReport, schema: Schema) -> None:
    """Refuse a baseline of another task, other classes or another positive class."""
    if stored.task != schema.task:
        raise InputError(
            f"{stored.title} is of a {stored.task} task, with {listed(stored.labels)}, but these "
            f"rows are of a {schema.task} one, with {listed(schema.labels)}. Their metrics do not "
            "compare. Name a report of the same task."
        )
    classes = matched(schema.labels, stored.labels)
    known = set(classes.values())
    new = [label for label in schema.labels if label not in classes]
    gone = [label for label in stored.labels if label not in known]
    if new or gone:
        sides = (("the baseline has", gone), ("these rows have", new))
        odd = [f"only {side} {listed(labels)}" for side, labels in sides if labels]
        absent = f" If a class merely has no rows in one, list all in {option('labels')} for both."
        raise InputError(
            f"{stored.title} has other classes: {joined(odd)}. Name a report of the same classes."
            + ("" if new and gone else absent)
        )
    positive = None if schema.positive is None else schema.labels[schema.positive]
    if classes.get(positive) != stored.positive:
        ours = {theirs: own for own, theirs in classes.items()}
        was, now = (
            "no positive class" if label is None else f"the positive class {quoted(label)}"
            for label in (stored.positive, positive)
        )
        again = f"store the baseline again with {option('pos_label', classes.get(positive))}"
        fixes = [] if positive is None else [again]
        if stored.positive is not None:
            fixes.insert(0, f"give {option('pos_label', ours[stored.positive])} here")
        fix = ", or ".join(fixes)
        raise InputError(
            f"{stored.title} has {was}, but this report has {now}. {fix[0].upper()}{fix[1:]}."
        )
    if not any(counterpart(stored, model) is not None for model in schema.models):
        raise InputError(no_counterpart(stored, [*schema.models]))


def counterpart(stored: StoredReport, model: str) -> str | None:
    """The stored model of the same name, or else the only one."""
    if model in stored.models:
        return model
    return next(iter(stored.models)) if len(stored.models) == 1 else None


def no_counterpart(stored: StoredReport, models: Sequence[str]) -> str:
    """What to say of models that have none."""
    return (
        f"{stored.title} has the models {listed([*stored.models])}, so it is not plain which to "
        f"set {listed(models)} against. Use the same names in both, or store a report of one model."
    )


def stored_estimates(
    stored: StoredReport, schema: Schema, model: str, measures: Sequence[Measure], by: str | None
) -> list[list[Estimate]]:
    """A model's counterpart's estimate of each measure, for each slice that the schema has.

    An InputError says why the stored report has none. A slice that it lacks is undefined.
    """
    if (name := counterpart(stored, model)) is None:
        raise InputError(no_counterpart(stored, [model]))
    parts: list[StoredModel | None] = [stored.models[name]]
    if by is not None:
        if by not in stored.slices:
            raise InputError(
                f"{stored.title} has no slices by {quoted(by)}. Store it again with "
                f"{option('by', by)}." + suggestion(by, stored.slices)
            )
        slices, values = stored.slices[by], schema.slices[by]
        same = matched(values, slices)
        parts = [slices[same[value]].get(name) if value in same else None for value in values]
    classes, found = matched(schema.labels, stored.labels), []
    for one in measures:
        label = None if one.label is None else classes[one.label]
        names = [one.name, one.metric.applied(one, schema, model).name]
        if next(_held(stored, stored.models[name], names, label), None) is None:
            raise InputError(_not_held(stored, name, one, label))
        absent = Estimate(math.nan, reason=tr("the baseline does not have it for this slice"))
        found.append([next(_held(stored, part, names, label), absent) for part in parts])
    return found


def _held(
    stored: StoredReport, model: StoredModel | None, names: Sequence[str], label: Any
) -> Iterator[Estimate]:
    """The estimates under any of these names. Those that name no class are the positive one's."""
    if model is None:
        return
    tables = [model.classes[label].metrics] if label in model.classes else []
    tables += [model.metrics] if label in (None, stored.positive) else []
    yield from (table[name] for table in tables for name in names if name in table)


def _not_held(stored: StoredReport, name: str, one: Measure, label: Any) -> str:
    model = stored.models[name]
    held = model.metrics if label is None else getattr(model.classes.get(label), "metrics", {})
    of = "" if label is None else f" for the class {quoted(label)}"
    others = f" Use one that it holds: {joined([*held], 'or')}." if held else ""
    return f"{stored.title} does not hold {one.name} of {quoted(name)}{of}.{others}"
