"""Sort rows so that each can be traced to its cell."""

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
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
    few = len(positive) > threads.PARALLEL_ROWS and 16 * np.count_nonzero(positive) < len(positive)
    if sample.group is None and few:
        return Weighed(Placement.among_few(positive, scores.values, codec), sample.weight)
    if sample.group is None:
        return weighed_ranges(OrderedRanges(positive, scores.values, codec, sample.weight))
    placement = Placement.in_groups(positive, scores.values, codec, sample.group)
    return Weighed.balanced(placement, sample.weight, sample.group)
