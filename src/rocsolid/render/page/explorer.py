"""The exact counts that the page's threshold control works from."""

from typing import Any

import numpy as np

from rocsolid.analysis.curves import thinned
from rocsolid.plot.series import Series
from rocsolid.render.plain_data import strict
from rocsolid.results.rule import Rule
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.summary import state_of


def offered(series: Series, rule: Rule) -> dict[str, Any]:
    """Thresholds from flagging nothing to everything: the report's own, every corner of the hull,
    so that the cheapest is always among them, and enough others to move smoothly."""
    some = thinned(series.curve, 300, hull=True)
    some = some.take(np.append(some.scores[:-1] != some.scores[1:], True))  # Log odds may saturate.
    nothing = Rule("given", *some.threshold(-1, False), some.lower_is_positive)
    rules = [nothing, *(nothing._replace(threshold=t, strict=False) for t in some.scores.tolist())]
    tp, fp = [0, *some.tp.tolist()], [0, *some.fp.tolist()]
    assert isinstance(series.matrix, Confusion)
    matrix = state_of(series.matrix)
    own_tp, own_fp, _, _ = (cell[matrix.schema.positive].item() for cell in matrix.observed)
    gaps = np.add(tp, fp) - (own_tp + own_fp)
    start = int(np.abs(gaps).argmin())
    if rule.threshold is not None:
        # The report's own takes the place of the same threshold, or else goes between two.
        same = bool(abs(gaps[start]) <= 1e-12 * sum(some.total))
        start += not same and bool(gaps[start] < 0)
        at = slice(start, start + same)
        rules[at] = [rule]
        tp[at], fp[at] = (tp[at], fp[at]) if same else ([own_tp], [own_fp])
    return {
        "name": series.name,
        "rules": [one.comparison for one in rules],
        "scores": strict([float(one.threshold or 0) for one in rules]),
        "tp": tp,
        "fp": fp,
        "start": start,
        "lower": some.lower_is_positive,
    }
