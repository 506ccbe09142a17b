"""Set the models of a report against one another."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from rocsolid.report.evidence import Evidence
from rocsolid.results.report import Crossing, Lead
from rocsolid.summaries.roc_shape import has_both, leads
from rocsolid.summaries.sweep import Sweep

_LEADS_KEPT = 6


def crossings(evidence: Mapping[str, Evidence]) -> Iterator[Crossing]:
    """For each pair of ROC curves, where each is the higher."""
    if len(evidence) < 2:
        return
    steps = {name: e.ranking._steps for name, e in evidence.items() if isinstance(e.ranking, Sweep)}
    for a, b in itertools.combinations(steps, 2):
        if has_both(steps[a]):
            low, high, area = leads(steps[a], steps[b])
            kept = np.sort(np.argsort(-np.abs(area), kind="stable")[:_LEADS_KEPT])
            stretches = zip(
                low[kept].tolist(), high[kept].tolist(), area[kept].tolist(), strict=True
            )
            found = [
                Lead(a if gap > 0 else b, start, stop, abs(gap)) for start, stop, gap in stretches
            ]
            yield Crossing(a, b, max(len(area) - 1, 0), tuple(found))
