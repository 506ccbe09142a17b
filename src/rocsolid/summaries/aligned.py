"""Sort rows so that each can be traced to its cell."""

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.placement import Placement, Weighed
from rocsolid.results.types import Array


def weighed_ranges(ranges: OrderedRanges) -> Weighed:
    """The cells of rows that are in order already."""
    steps, cells = ranges.placed()
    return Weighed(Placement(cells, len(steps.ends)), None, steps)


def weighed_rows(
    positive: Array, scores: Scores, sample: Sample, lower_is_positive: bool
) -> Weighed:
    """The cells of rows, within the groups of their sample if it has any."""
    codec = codec_for(*scores, lower_is_positive)
    if sample.group is None:
        return weighed_ranges(OrderedRanges(positive, scores.values, codec, sample.weight))
    placement = Placement.in_groups(positive, scores.values, codec, sample.group)
    if sample.weight is None or not sample.sampling:
        return Weighed(placement, sample.weight)
    # The groups share one running total, in which a light group would drown among heavy ones.
    totals = sample.sums(np.ones(len(positive)))
    return Weighed(placement, sample.weight / sample.at_rows(totals)).rescaled(totals)
