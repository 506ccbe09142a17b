"""The exact counts that the page's threshold control works from."""

from typing import Any

import numpy as np

from rocsolid.analysis.curves import thinned
from rocsolid.plot.series import Series
from rocsolid.render.plain_data import strict
from rocsolid.results.report import Rule
from rocsolid.summaries.roc_shape import hull_points


def offered(series: Series, rule: Rule) -> dict[str, Any]:
    """Thresholds from flagging nothing to everything: the report's own, every corner of the hull,
    so that the cheapest is always among them, and enough others to move smoothly."""
    sweep = series.sweep
    own = None if rule.threshold is None else sweep._cut(rule.threshold, rule.strict)
    corners = sweep._steps.ends[hull_points(sweep._steps)] + 1
    scores, tp, fp = thinned(sweep, 300, [*corners.tolist(), own or 0])._levels()
    scores = scores.tolist()
    tp = np.append(0, tp)
    fp = np.append(0, fp)
    nothing = Rule("given", *sweep._threshold(0, False), sweep.lower_is_positive)
    rules = [
        nothing.comparison,
        *(nothing._replace(threshold=t, strict=False).comparison for t in scores),
    ]
    observed = series.matrix._observed
    start = int(np.abs(tp + fp - observed.flagged[series.matrix._positive]).argmin())
    places = [nothing.threshold, *scores]
    if rule.threshold is not None:
        rules[start], places[start] = rule.comparison, rule.threshold
    return {
        "name": series.name,
        "rules": rules,
        "scores": strict([float(place or 0) for place in places]),
        "tp": tp.tolist(),
        "fp": fp.tolist(),
        "start": start,
        "lower": sweep.lower_is_positive,
    }
