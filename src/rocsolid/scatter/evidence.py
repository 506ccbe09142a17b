"""One model's summaries of rows in blocks."""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from rocsolid.analysis import outcomes
from rocsolid.analysis.design import Design
from rocsolid.analysis.paired import Differences
from rocsolid.inputs.classes import Rest, place_of
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.placement import Scored
from rocsolid.report.dataset import Dataset
from rocsolid.report.evidence import Evidence
from rocsolid.report.options import Options
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Rule
from rocsolid.results.types import Array, Label
from rocsolid.scatter.classes import ScatteredClassFit
from rocsolid.scatter.design import ScatteredDesign
from rocsolid.scatter.shards import Shards
from rocsolid.scatter.sorting import Lane, Sorting
from rocsolid.scatter.sweeps import ScatteredSweep, scattered_sweeps
from rocsolid.scatter.weighed import ScatteredWeighed
from rocsolid.summaries.class_sweeps import Areas, ClassSweeps
from rocsolid.summaries.confusion import Confusion, Predictions
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.registry import Counts, Measure
from rocsolid.summaries.sweep import Sweep

NO_BOOTSTRAP = "it needs the bootstrap, which works only on rows in memory"
# Where the figures cut probabilities: at the histogram's edges, and the decision curve's risks.
_PROBABILITY_MARKS = np.union1d(np.linspace(0, 1, 41), np.arange(1, 100) / 100)


class ScatteredEvidence(Evidence):
    """A model on blocks of rows. `data` is their outline, and `design` has them in one group."""

    def __init__(
        self,
        data: Dataset,
        name: str,
        options: Options,
        datasets: Shards[Dataset],
        ids: Shards[object] | None,
        design: ScatteredDesign,
    ) -> None:
        super().__init__(data, name, options)
        self._datasets, self._ids, self.design = datasets, ids, design
        self._sortings: dict[Design, Sorting] = {}
        self._class_fits: dict[Design, ScatteredClassFit] = {}
        self._sweeps: dict[Sorting, list[ScatteredSweep]] = {}
        threshold = options.threshold_of(name)
        self._cuts = [(0.5 if threshold is None else threshold, options.strict)]

    def use(self, rule: Rule) -> None:
        super().use(rule)
        if rule.threshold is not None:  # The curve is thinned anew, so that the page has this cut.
            self._cuts.append((rule.threshold, rule.strict))
            self._sweeps.clear()
            del self.ranking

    def _blocks_of(self, datasets: Shards[Dataset], rule: Rule | None) -> Shards[Evidence]:
        return datasets.map(partial(_evidence, name=self.name, options=self.options, rule=rule))

    @property
    def blocks(self) -> Shards[Evidence]:
        return self._blocks_of(self._datasets, self.rule)

    def _named_blocks(self) -> Shards[Evidence]:
        if self._ids is None:
            return self.blocks
        named = self._datasets.map(lambda data, ids: replace(data, ids=ids), self._ids)
        return self._blocks_of(named, self.rule)

    @cached_property
    def confusion(self) -> Confusion | MultilabelConfusion:
        data = self.data
        rows = self.blocks.map(lambda block: block.predictions)
        if data.task == "multilabel":
            made = MultilabelConfusion(Predictions(data.truth, data.truth, Sample()), data.labels)
            made._observed = Counts(*rows.sum(partial(outcomes.label_counts, squared=False))[:, 0])
            return made
        count = partial(outcomes.cells_of, classes=len(data.labels))
        cells = rows.reduce(count, outcomes.merged_cells)
        matrix = Confusion._of_cells(cells, data.labels, data.positive, data.sampling)
        return self._at_prevalence(matrix)

    def _sorting(self, design: Design) -> Sorting:
        """The rows by group and by their one score."""
        if design not in self._sortings:
            lanes = self._blocks_of(self._datasets, None).map(_lane, design.samples)
            traced = self.aligned or design.groups > 1
            lower = self.options.lower(self.name)
            self._sortings[design] = Sorting(lanes, self.design.rows, lower, traced)
        return self._sortings[design]

    def weighed(self, design: Design) -> Scored:
        return ScatteredWeighed.of(self._sorting(design), design.groups)

    def class_fit(self, design: Design) -> ScatteredClassFit:
        assert isinstance(self.ranking, ClassSweeps) and isinstance(design, ScatteredDesign)
        if design not in self._class_fits:
            sweeps: Shards[ClassSweeps] = self._blocks_of(self._datasets, None).rows(
                lambda block: block.ranking
            )
            self._class_fits[design] = ScatteredClassFit(sweeps, self.ranking, design)
        return self._class_fits[design]

    def sweeps(self, sorting: Sorting, labels: list[tuple[Label, Label]]) -> list[ScatteredSweep]:
        """The Sweep of each group of a Sorting, given each one's pair of labels."""
        if sorting not in self._sweeps:
            assert self.model.scores is not None
            marks = _PROBABILITY_MARKS[: 200 * (len(labels) == 1 and self.model.probabilities)]
            independent = not self.design.clustered
            self._sweeps[sorting] = scattered_sweeps(
                sorting, labels, marks, self._cuts, independent
            )
        return self._sweeps[sorting]

    def group_sweeps(self, design: Design, label: Label | None = None) -> list[ScatteredSweep]:
        """The Sweep of each group: of the one score, or of a class's."""
        data, groups = self.data, design.groups
        if data.positive is not None:
            return self.sweeps(self._sorting(design), [data.pair] * groups)
        pairs: list[tuple[Label, Label]] = [
            (Rest(f"not {one}"), one) for one in data.labels for _ in range(groups)
        ]
        first = place_of(label, data.labels) * groups
        return self.sweeps(self.class_fit(design).by_class_sorting, pairs)[first : first + groups]

    def _summarised(self, rows: Array | slice, sample: Sample) -> Sweep | ClassSweeps:
        if self.data.positive is None:
            return ScatteredClassSweeps(self)
        return self._restated(self.group_sweeps(self.design)[0])

    def _values(self, measure: Measure, design: Design) -> Array:
        if measure.metric.name == "roc_auc_ovo":
            return np.full(design.groups, math.nan)
        return np.array([one._value(measure) for one in self.group_sweeps(design, measure.label)])

    def resampled(self, measure: Measure, design: Design) -> list[Estimate]:
        known = measure.metric.name != "roc_auc_ovo"
        return [
            Estimate(
                value, reason=measure.metric.undefined if known and value != value else NO_BOOTSTRAP
            )
            for value in self._values(measure, design).tolist()
        ]

    def resampled_difference(
        self, other: Evidence, measure: Measure, design: Design
    ) -> Differences:
        assert isinstance(other, ScatteredEvidence)
        value = self._values(measure, design) - other._values(measure, design)
        unknown = np.full(design.groups, math.nan)
        return Differences(value, unknown, unknown, unknown, "bootstrap")


class ScatteredClassSweeps(ClassSweeps):
    """What the figures draw of class scores in blocks."""

    def __init__(self, evidence: ScatteredEvidence) -> None:
        data, scores = evidence.data, evidence.model.scores
        assert scores is not None
        lower = evidence.options.lower(evidence.name)
        super().__init__(data.truth.T, scores, data.sample, data.labels, lower)
        self._evidence = evidence

    def _sweep(self, place: int, aligned: bool = False) -> Sweep:
        return self._evidence.group_sweeps(self._evidence.design, self._labels[place])[0]

    def micro(self) -> Sweep:
        """The Sweep of every (row, class) score."""
        sorting = self._evidence.class_fit(self._evidence.design).pooled_sorting
        return self._evidence.sweeps(sorting, [(False, True)])[0]

    @cached_property
    def _areas(self) -> Areas:
        fit = self._evidence.class_fit(self._evidence.design)
        auc, precision = (fit.by_class(name).value[0] for name in Areas._fields[:2])
        return Areas(auc, precision, fit._all.support[0])

    @property
    def _weight(self) -> float:
        return float(self._evidence.confusion._observed.total[0])


def _evidence(data: Dataset, name: str, options: Options, rule: Rule | None) -> Evidence:
    evidence = Evidence(data, name, options)
    if rule is not None:
        evidence.use(rule)
    return evidence


def _lane(block: Evidence, sample: Sample) -> Lane:
    assert block.model.scores is not None
    return Lane(block.positive, block.model.scores, sample)
