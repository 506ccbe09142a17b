"""Quantile bins that are the same in every fold and data set."""

from collections.abc import Sequence

from rocsolid.comparison.folds import cells_of
from rocsolid.comparison.plans import Piece, grouped
from rocsolid.comparison.reading import PieceReader
from rocsolid.comparison.samples import Sample
from rocsolid.engines.quantiles import ValueCounts, edges_of
from rocsolid.evaluation.executor import InMemory
from rocsolid.evaluation.partitions import Partitions
from rocsolid.tables.cells.bins import Bins
from rocsolid.tables.roles.plan import Edges

_HELD_SHARE = 4  # Of the memory, one part in so many may hold the binned values.


def common_edges(reader: PieceReader, pieces: Sequence[Piece]) -> Edges:
    """The quantiles of all the test sets together, which takes one more reading of each. One test
    set needs none, since its runs and models are all given the slices of its first table."""
    workspace, planner = reader.workspace, reader.planner
    if not any(":" in text for text in planner.named.by):
        return {}
    samples = _test_sets(pieces)
    if len(samples) == 1 or not any(
        spec.bins and spec.bins.quantiles for spec in planner.first(samples[0])[1].sliced
    ):
        return {}
    trial = PieceReader(
        workspace, planner, reader.options
    )  # Its account of the reading is not wanted.
    pooled: dict[Bins, list[Partitions[ValueCounts]]] = {}
    room = workspace.size / _HELD_SHARE
    for sample in samples:
        for bins, (own,) in Sample(trial, sample, 1).first.tallies.items():
            if isinstance(own.executor, InMemory):
                room -= sum(own.collect(lambda tally: tally.keys.nbytes + tally.below.nbytes))
                own = own if room >= 0 else own.on(workspace.spill)
            pooled.setdefault(bins, []).append(own)
    return edges_of(pooled)


def _test_sets(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The pieces in groups that share their rows."""
    return [
        sample
        for own in grouped(pieces, lambda key: key.dataset).values()
        for sample in (cells_of(own).values() if len({p.key.fold for p in own}) > 1 else [own])
    ]
