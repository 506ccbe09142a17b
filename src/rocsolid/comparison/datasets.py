"""Models over data sets: means and ranks where every model has a value, and tests on the ranks."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rocsolid.comparison.questions import DATASET, Questions
from rocsolid.comparison.repeats import (
    NOT_ASKED,
    Place,
    Repeat,
    Repeats,
    added,
    plain_mean,
    sizes_of,
    with_arms,
)
from rocsolid.evaluation.answers import Answers, Test, untested
from rocsolid.inference import ranks
from rocsolid.inference.bounds import critical
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure
from rocsolid.measures.statistics import Pair
from rocsolid.report.checks import finding
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import InputError, counted, joined, listed, option, quoted
from rocsolid.results.estimate import Estimate, MeanEstimate, as_mean
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.leaderboard import Ranks
from rocsolid.results.report import Finding, Frozen, warning
from rocsolid.results.types import Label

MISSING = tr("there are no predictions of this model for this data set")
TOO_FEW = tr("there are too few data sets for a rank test to find a difference")


class Datasets(Repeats):
    """`answers_for` gives each data set's own answers, which are let go of in turn."""

    over = "datasets"

    def __init__(
        self, names: Sequence[Label], answers_for: Callable[[Label], Answers], questions: Questions
    ) -> None:
        records, sizes, self.names = [], [], names
        self._tests: dict[tuple[Pair, Measure, Label], Test] = {}
        for name in names:
            answers = answers_for(name)
            if DATASET in answers.schema.slices:
                raise InputError(
                    f"The data sets are shown apart. Leave out {option('by', DATASET)}."
                )
            records.append(self._record(answers, name, questions))
            sizes.append(own := sizes_of(answers))
            sizes.append({(DATASET, name): own[None, None]})
            del answers
        if any(record.schema.positive is None for record in records):
            records = [*map(_as_one_of_many, records)]
        super().__init__(records, questions.options)
        self.schema = replace(self.schema, slices={DATASET: names, **self.schema.slices})
        self.sizes = added(sizes, self.schema)
        self._complete: dict[Place, list[int]] = {}

    def _record(self, answers: Answers, name: Label, questions: Questions) -> Repeat:
        record, schema = Repeat.of(answers, questions), answers.schema
        asked = {model: questions.paired(schema, model) for model in schema.models}
        for a, b in itertools.permutations(asked, 2):
            for one in (one for one, by in asked[a] if by is None and (one, by) in asked[b]):
                self._tests[(a, b), one, name] = answers.differences([(a, b)], one)[0][0]
        return record

    def _cell(self, at: int, model: str, place: Place) -> Estimate:
        if (own := self.records[at].estimates.get(model)) is None:
            return MeanEstimate(math.nan, reason=MISSING, runs=0)
        lacking = Estimate(math.nan, reason=tr("this data set's predictions do not give it"))
        return as_mean(own.get(place, lacking))

    def complete(self, place: Place) -> list[int]:
        """The places of the data sets on which every model that gives a metric has a value."""
        if place not in self._complete:
            models = self._giving(place[0])
            self._complete[place] = [
                at
                for at in range(len(self.names))
                if all(math.isfinite(self._cell(at, model, place).value) for model in models)
            ]
        return self._complete[place]

    def _giving(self, one: Measure) -> list[str]:
        return [model for model in self.schema.models if self.has(model, one)]

    def _values(self, model: str, place: Place) -> list[float]:
        return [self._cell(at, model, place).value for at in self.complete(place)]

    def _mean(self, model: str, place: Place) -> Estimate:
        one, by, name = place
        if by == DATASET:
            return self._cell(self.names.index(name), model, (one, None, None))
        if not (values := self._values(model, place)):
            return MeanEstimate(
                math.nan, reason=tr("on no data set has every model a value"), runs=0
            )
        mean, level = plain_mean([*map(Estimate, values)], self.over), self.options.level
        if not mean.sd > 0:
            return replace(mean, reason=tr("the data sets show no spread to measure"))
        half = float(critical(level, np.array(mean.runs - 1))) * mean.sd / math.sqrt(mean.runs)
        return with_arms(mean, one, [half, half], level, "student")

    def _test(self, pair: Pair, place: Place) -> Test:
        (one, by, name), level = place, self.options.level
        a, b = (self.mean(model, place) for model in pair)
        if by == DATASET:
            return self._tests.get((pair, one, name)) or untested(a, b, NOT_ASKED)
        gaps = np.subtract(self._values(pair[0], place), self._values(pair[1], place))
        low, high, p_value = ranks.signed_rank_test(gaps, level)
        reason = TOO_FEW if math.isnan(low) else None
        return Estimate(a.value - b.value, low, high, level, "wilcoxon", reason), p_value

    def ranks(self, one: Measure, comparisons: Sequence[Comparison]) -> Ranks | None:
        """The models' ranks on a metric; None if there is nothing to rank."""
        place, models = (one, None, None), self._giving(one)
        if len(models) < 2 or not (complete := self.complete(place)):
            return None
        table = np.array([self._values(model, place) for model in models]).T
        ranked = ranks.midranks(-one.metric.direction * table)
        means = dict(zip(models, ranked.mean(axis=0).tolist(), strict=True))
        order = sorted(models, key=means.__getitem__)
        differ = {frozenset((c.a, c.b)) for c in comparisons if c.metric == one.name and c.better}
        used = tuple(self.names[at] for at in complete)
        return Ranks(
            one.name,
            Frozen({model: means[model] for model in order}),
            used,
            tuple(name for name in self.names if name not in used),
            *ranks.friedman(ranked),
            tuple(ranks.undivided_runs(order, differ)),
        )

    def on_too_few(self, one: Measure) -> Iterator[Finding]:
        """A finding if even a model that wins on every data set could not be called better."""
        models, count = len(self._giving(one)), len(self.complete((one, None, None)))
        pairs = math.comb(models, 2)
        needed = math.floor(math.log2(2 * (pairs or 1) / (1 - self.options.level))) + 1
        if pairs and count < needed:
            yield finding(
                "too-few-datasets",
                sentences(
                    tr(
                        "On {datasets}, a rank test cannot part {models} models, even if one wins "
                        "on all. That takes {needed} data sets.",
                        datasets=counted(count, "data set"),
                        models=models,
                        needed=needed,
                    ),
                    tr("Add some, or compare fewer models; or compare on each alone.")
                    if models > 2
                    else tr("Add some; or compare on each alone."),
                ),
                datasets=count,
                needed=needed,
            )

    def on_missing_cells(self, measures: Sequence[Measure]) -> Iterator[Finding]:
        """The data sets that are left out of the means and ranks, and why."""
        by_cells: dict[tuple[tuple[Label, str], ...], list[Measure]] = {}
        for one in measures:
            cells = tuple(
                (name, model)
                for at, name in enumerate(self.names)
                for model in self._giving(one)
                if not math.isfinite(self._cell(at, model, (one, None, None)).value)
            )
            by_cells.setdefault(cells, []).append(one)
        for cells, own in by_cells.items():
            if names := list(dict.fromkeys(name for name, _ in cells)):
                name, model = cells[0]
                cell = self._cell(self.names.index(name), model, (own[0], None, None))
                left_out = trn(
                    "{datasets} is left out of every model's mean and rank in {metrics}, for lack "
                    "of {values}.",
                    "{datasets} are left out of every model's mean and rank in {metrics}, for lack "
                    "of {values}.",
                    len(names),
                    datasets=listed(names),
                    metrics=joined([one.in_prose for one in own]),
                    values=counted(len(cells), "value"),
                )
                why = tr(
                    "For {model} on {dataset}: {reason}.",
                    model=quoted(model),
                    dataset=quoted(name),
                    reason=cell.reason or tr("the value is infinite"),
                )
                yield warning(
                    "missing-cells",
                    sentences(left_out, why),
                    metrics=[one.name for one in own],
                    cells=[list(cell) for cell in cells],
                )


def _as_one_of_many(record: Repeat) -> Repeat:
    """With two classes, each has the same AUC against the other, so that is their mean too."""
    if record.schema.positive is None:
        return record
    auc, macro = measure("roc_auc"), measure("roc_auc_macro")

    def renamed(own: Mapping[Place, Estimate]) -> dict[Place, Estimate]:
        return {**own, **{(macro, *at[1:]): e for at, e in own.items() if at[0] == auc}}

    return replace(record, estimates={m: renamed(own) for m, own in record.estimates.items()})
