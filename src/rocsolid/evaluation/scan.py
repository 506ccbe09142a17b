"""Stage 3: scan the sorted ranges, each knowing the weight above it and below it."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocsolid._core import threads
from rocsolid._core.areas import AreaSums, Layout, SegmentSums, cell_influences
from rocsolid._core.arrays import defined
from rocsolid._core.cells import POS, TIED, Ranges, Totals, Vertices
from rocsolid._core.logits import expit
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.evaluation.curve_needs import Leads
from rocsolid.evaluation.ordering import Binarization, CellValues, SortedPart
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inference.areas import influence_terms
from rocsolid.measures.curve_metric import CurveMetric
from rocsolid.measures.one_vs_one import effect_terms
from rocsolid.measures.outline import Outline
from rocsolid.measures.statistics import Areas, CurveValue, Need, Pair, Statistics, ThresholdSum
from rocsolid.results.types import Array
from rocsolid.summaries.crossings import Lead, covering, joined_leads, leads, sloping_pieces
from rocsolid.summaries.thresholds import Ranked, Thresholds, range_thresholds

Finding: TypeAlias = tuple[Need[Any], int, Any]  # What a need finds in a segment of a group.
Scanned: TypeAlias = tuple[SegmentSums | None, list[Finding]]


class Located(NamedTuple):
    """Where all the segments of a binarization lie.

    Attributes:
        starts: For each part that has some, the number of its first.
        first_scores: The score that each starts with, where the rows were sorted.
    """

    layout: Layout
    starts: Mapping[int, int]
    first_scores: Array
    prevalence: float | None

    def segments(self, part: SortedPart, one: Binarization, number: int) -> slice:
        """The segments of one range of a part."""
        start, ranges = self.starts[part.number], part.ranges[one]
        first, stop, _ = ranges.spans[number].indices(len(ranges.groups))
        return slice(start + first, start + stop)

    def thresholds(self, part: SortedPart, one: Binarization, number: int) -> list[Thresholds]:
        """The thresholds of each segment of a range."""
        rows, start = part.ranges[one], self.starts[part.number]
        assert isinstance(rows, SortedScores)
        return range_thresholds(
            rows, number, self.layout, self.first_scores, start, self.prevalence
        )


def locate(parts: Partitions[SortedPart], statistics: Statistics) -> dict[Binarization, Located]:
    """Take every segment's class totals."""

    def totals(part: SortedPart) -> list[tuple[Any, ...]]:
        return [
            (one, part.number, own.groups, own.totals(), own.first_scores())
            for one, own in part.ranges.items()
        ]

    by_binarization: dict[Binarization, list[Any]] = {}
    for one, *found in (row for rows in parts.collect(totals) for row in rows):
        by_binarization.setdefault(one, []).append(found)
    located, (schema, design) = {}, (statistics.schema, statistics.design)
    for one, found in by_binarization.items():
        numbers, *columns = zip(*found, strict=True)
        groups, weights, scores = map(np.concatenate, columns)
        positives = None
        if schema.positive is None and one.scheme == "one-vs-rest":
            clusters = design.clusters
            positives = (
                design.class_rows if clusters is None else clusters.by_class[..., 0]
            ).ravel()
        starts = dict(zip(numbers, np.cumsum([0, *map(len, columns[0])]).tolist(), strict=False))
        layout = Layout.of(groups, weights, schema.prevalence, positives)
        located[one] = Located(layout, starts, scores, schema.prevalence)
    return located


def scan(
    parts: Partitions[SortedPart],
    located: Mapping[Binarization, Located],
    needs: Mapping[Binarization, Sequence[Need[Any]]],
    statistics: Statistics,
) -> dict[Binarization, SegmentSums]:
    """Add what the needs find to the statistics, and give the sums of the segments."""
    every = (need for own in needs.values() for need in own if isinstance(need, ThresholdSum))
    only = {need: need.only_group(statistics) for need in every}

    def of_range(part: SortedPart, one: Binarization, number: int) -> Scanned:
        where, ranges, own = located[one], part.ranges[one], needs.get(one, ())
        at, sums, findings = where.segments(part, one, number), None, list[Finding]()
        curves = [need for need in own if isinstance(need, CurveValue)]
        if curves or Areas(one.scheme) in own:
            cells = ranges.cells(number)
            sums = SegmentSums.of(cells, where.layout.context[at], ranges.cell_squares(number))
            for place, segment in enumerate(range(at.start, at.stop) if curves else ()):
                vertices = where.layout.vertices(cells.segment(place), segment)
                group = int(where.layout.groups[segment])
                findings += [
                    (n, group, _on_the_curve(n, vertices, where.prevalence)) for n in curves
                ]
        groups = where.layout.groups
        ends = (
            groups[at.start] not in groups[: at.start][-1:],
            groups[at.stop - 1] not in groups[at.stop :][:1],
        )
        readers = [need for need in own if isinstance(need, ThresholdSum) and need.reads(*ends)]
        readers = [need for need in readers if only[need] is None or only[need] in groups[at]]
        outlines = [need for need in own if isinstance(need, Outline)]
        if readers or outlines:
            tables, count = where.thresholds(part, one, number), len(where.layout.whole)
            squares = _squares(ranges, number) if outlines else ()
            logits = statistics.schema.models[one.model].logits
            for place, (group, table) in enumerate(zip(groups[at].tolist(), tables, strict=True)):
                wanted = (need for need in readers if only[need] in (None, group))
                findings += [
                    (need, group, need.of(_shown(table) if logits and need.shown else table, count))
                    for need in wanted
                ]
                findings += [(need, group, need.of(table, squares[place])) for need in outlines]
        return sums, findings

    def of_part(part: SortedPart) -> list[tuple[Binarization, Scanned]]:
        each = [(one, at) for one, own in part.ranges.items() for at in range(len(own.spans))]
        size = max(own.size for own in part.ranges.values())
        return threads.run(lambda item: (item[0], of_range(part, *item)), each, size)

    by_binarization: dict[Binarization, list[Scanned]] = {}
    for one, scanned in (row for rows in parts.collect(of_part) for row in rows):
        by_binarization.setdefault(one, []).append(scanned)
    segment_sums = {}
    for one, found in by_binarization.items():
        layout = located[one].layout
        if sums := [own for own, _ in found if own is not None]:
            segment_sums[one] = SegmentSums.joined(sums)
            statistics[Areas(one.scheme), one.model] = AreaSums.of(segment_sums[one], layout)
        by_need: dict[Need[Any], dict[int, list[Any]]] = {}
        for need, group, finding in (row for _, rows in found for row in rows):
            by_need.setdefault(need, {}).setdefault(group, []).append(finding)
        for need, by_group in by_need.items():
            statistics[need, one.model] = _finished(need, list(by_group.values()))
    return segment_sums


def _shown(some: Thresholds) -> Thresholds:
    """Thresholds on log odds as their probabilities, of which those near 1 may be equal."""
    return some._replace(scores=expit(some.scores), following=expit(some.following))


def _squares(rows: Ranges, number: int) -> list[Array]:
    """For each segment of a range: the positives' and negatives' squared weights at each score."""
    assert isinstance(rows, SortedScores)
    return [cells[:, [POS, TIED]] for _, cells in rows.ties(number, rows.weights.sampling)]


def _on_the_curve(need: CurveValue, vertices: Vertices, prevalence: float | None) -> Any:
    metric = need.measure.metric
    assert isinstance(metric, CurveMetric)
    return metric.finding(need.measure, vertices, prevalence) if all(vertices.total) else None


def _finished(need: Need[Any], by_group: list[list[Any]]) -> Any:
    if isinstance(need, ThresholdSum | Outline):
        return [need.finished(parts, len(by_group)) for parts in by_group]
    assert isinstance(need, CurveValue)
    metric, options = need.measure.metric, need.measure.options
    assert isinstance(metric, CurveMetric)
    return np.array(
        [math.nan if own[0] is None else metric.combine(own, **options) for own in by_group]
    )


def cell_values(
    located: Mapping[Binarization, Located],
    segment_sums: Mapping[Binarization, SegmentSums],
    traced: Sequence[Binarization],
    statistics: Statistics,
) -> CellValues:
    """What gives each cell its influences, now that the areas are known."""
    schema, terms = statistics.schema, {}
    for one in traced:
        sums, layout = statistics[Areas(one.scheme), one.model], located[one].layout
        units: Any = defined(sums.moments.effective_size[..., 0])
        if one.scheme == "micro":  # A row's entries are not independent of one another.
            units = np.minimum(units, statistics.design.units[:, None])
        if one.scheme == "one-vs-one":
            centre, scale = effect_terms(sums)
        else:
            units = None if schema.clustered else units
            centre, scale = influence_terms(sums, units, schema.prevalence)
        centre = centre[layout.groups] - segment_sums[one].effects_below(layout)
        terms[one] = centre, scale[layout.groups]

    def values(part: SortedPart, one: Binarization, number: int) -> Array:
        at, (centre, scale) = located[one].segments(part, one, number), terms[one]
        context = located[one].layout.context[at]
        return cell_influences(part.ranges[one].cells(number), context, centre[at], scale[at])

    return values


def compare_curves(
    parts: Partitions[SortedPart],
    located: Mapping[Binarization, Located],
    pairs: Sequence[Pair],
    statistics: Statistics,
) -> None:
    """Add each pair's Leads to the statistics.

    Between neighbouring ends of any parts, each curve lies within one of its own parts. So the
    curves are shuffled to those stretches of FPR, and compared there.
    """
    curves = {Binarization(model, "one-vs-rest") for pair in pairs for model in pair}
    if not located[next(iter(curves))].layout.whole.all():
        statistics.sums.setdefault(Leads(), {}).update(dict.fromkeys(pairs))
        return
    spans = {one: _fpr_spans(located[one]) for one in curves}
    ends = np.unique([span for own in spans.values() for span in own.values()])

    def split(part: SortedPart) -> dict[int, dict[str, list[Array]]]:
        sent: dict[int, dict[str, list[Array]]] = {}
        for one in curves & part.ranges.keys():
            where = located[one]
            pieces = sloping_pieces(part.ranges[one], where.layout, where.starts[part.number])
            targets = range(*ends.searchsorted(spans[one][part.number]))
            if len(targets) > 1:
                pieces = [np.concatenate(pieces)]
            for at in targets:
                own = [covering(pieces[0], *ends[at : at + 2])] if len(targets) > 1 else pieces
                sent.setdefault(at, {})[one.model] = own
        return sent

    def compare(inbox: Inbox, at: int) -> list[list[Lead]]:
        pieces = {model: own for sent in pieces_of(inbox) for model, own in sent.items()}
        low, high = ends[at : at + 2].tolist()
        return [leads(pieces[a], pieces[b], low, high) for a, b in pairs]

    inboxes = parts.shuffle(split, len(ends) - 1)
    found = zip(*inboxes.collect(compare, inboxes.numbers), strict=True)
    statistics.sums.setdefault(Leads(), {}).update(
        zip(pairs, map(joined_leads, found), strict=True)
    )


def _fpr_spans(where: Located) -> dict[int, tuple[float, float]]:
    """The false positive rate above each part, and above its end."""
    ends = np.append(
        where.layout.above[list(where.starts.values()), 1] / where.layout.whole[0, 1], 1
    )
    return dict(zip(where.starts, itertools.pairwise(ends), strict=True))


def ranked(parts: Partitions[SortedPart], one: Binarization, statistics: Statistics) -> Ranked:
    """Every threshold of one score."""
    located, schema = locate(parts, statistics), statistics.schema
    where, priced = located[one], one._replace(scheme="priced")
    total = Totals(*where.layout.whole[0].tolist())
    where = where if all(total) else where._replace(prevalence=None)

    def each(work: Callable[..., Any], views: Mapping[Binarization, Located]) -> list[Any]:
        def of_part(part: SortedPart) -> list[Any]:
            return part.ranges[one].each(
                lambda at: work(*(own.thresholds(part, key, at)[0] for key, own in views.items()))
            )

        return [result for results in parts.collect(of_part) for result in results]

    def in_turn() -> Iterator[Thresholds]:
        for part in parts.in_turn():
            yield from (
                where.thresholds(part, one, at)[0] for at in range(len(part.ranges[one].spans))
            )

    lower, counted = (
        schema.models[one.model].lower_is_positive,
        not (schema.sampling or schema.clustered),
    )
    plain = partial(each, views={one: where})
    both = partial(each, views={one: where, priced: located[priced]}) if priced in located else None
    return Ranked(plain, in_turn, total, lower, where.prevalence, counted, both)
