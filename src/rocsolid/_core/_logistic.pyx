"""Logistic regression of an outcome on one logit."""

from libc.math cimport INFINITY, NAN, exp, fabs, log
from libc.stdint cimport int64_t, uint8_t

cdef enum:
    MOST_STEPS = 200


cdef struct Rows:  # One group's. A logit as far out as `certain` stands for an infinite one.
    const double* logit
    const uint8_t* outcome
    const double* weight
    Py_ssize_t count
    double certain


cdef double intercept_of(Rows rows, double* against) noexcept nogil:
    """The root of Σ w (y - expit(a + x)), by Newton's steps within a bracket.

    It keeps each row's odds `against`, so that a step needs only one exponential. Where those
    overflow or vanish, the risk is within exp(-400) of 0 or 1 unless `a` is beyond 300.
    """
    cdef Py_ssize_t row
    cdef double gap, information, p, step, shift, a = 0, low = -rows.certain, high = rows.certain
    cdef double surplus = 0, shortfall = 0  # The sum as `a` falls, and as it rises, without end.
    for row in range(rows.count):
        surplus += rows.weight[row] * (rows.outcome[row] - (rows.logit[row] >= rows.certain))
        shortfall += rows.weight[row] * (rows.outcome[row] - (rows.logit[row] > -rows.certain))
        against[row] = exp(-rows.logit[row])
    if not shortfall < 0 < surplus:
        return NAN
    for _ in range(MOST_STEPS):
        gap, information, shift = 0, 0, exp(-a)
        for row in range(rows.count):
            p = 1 / (1 + (shift * against[row] if fabs(a) < 300 else exp(-a - rows.logit[row])))
            gap += rows.weight[row] * (rows.outcome[row] - p)
            information += rows.weight[row] * p * (1 - p)
        step = gap / information if gap else 0
        if fabs(step) < 1e-7 or high - low < 1e-12:
            return a + step if fabs(step) < 1e-7 else a
        if gap > 0:
            low = a
        else:
            high = a
        step = max(min(step, 2 + fabs(a)), -2 - fabs(a))
        a = a + step if low < a + step < high else (low + high) / 2
    return NAN


cdef double newton_step(Rows rows, double centre, const double* line, double* step) noexcept nogil:
    """The loss of `line[0] + line[1] (x - centre)`. Writes the step, then the gain it promises."""
    cdef Py_ssize_t row
    cdef double x, w, sign, margin, odds, lesser, gap, v
    cdef double loss = 0, g0 = 0, g1 = 0, h0 = 0, h1 = 0, h2 = 0
    for row in range(rows.count):
        if fabs(rows.logit[row]) < rows.certain:
            x, w, sign = rows.logit[row] - centre, rows.weight[row], 2.0 * rows.outcome[row] - 1
            margin = sign * (line[0] + line[1] * x)
            odds = exp(-fabs(margin))
            lesser = odds / (1 + odds)
            loss += w * (log(1 + odds) + max(-margin, 0.0))
            gap, v = w * sign * (lesser if margin > 0 else 1 - lesser), w * lesser * (1 - lesser)
            g0, g1, h0, h1, h2 = g0 + gap, g1 + gap * x, h0 + v, h1 + v * x, h2 + v * x * x
    step[1] = (g1 - g0 * h1 / h0) / (h2 - h1 * h1 / h0)
    step[0] = (g0 - h1 * step[1]) / h0
    step[2] = g0 * step[0] + g1 * step[1]
    return loss


cdef int line_of(Rows rows, double shift, double* out) noexcept nogil:
    """Write the intercept and slope over the finite logits, and give the Fault."""
    cdef Py_ssize_t row
    cdef int y
    cdef double x, loss, tried, centre, share = 1
    cdef double[2] least = [INFINITY, INFINITY], most = [-INFINITY, -INFINITY], total = [0, 0]
    cdef double[2] line, trial
    cdef double[3] step, following
    cdef bint[2] seen = [False, False]
    cdef bint refuted = False
    for row in range(rows.count):
        x, y = rows.logit[row], rows.outcome[row]
        seen[y] = True
        if fabs(x) < rows.certain:
            least[y], most[y] = min(least[y], x), max(most[y], x)
            total[y] += rows.weight[row]
        elif (x > 0) != y:
            refuted = True
    if not (seen[0] and seen[1]):
        return 1
    if total[0] and total[1] and min(least[0], least[1]) == max(most[0], most[1]):
        return 3
    if most[0] <= least[1] or most[1] <= least[0]:
        return 2 if refuted else 4
    centre = (max(least[0], least[1]) + min(most[0], most[1])) / 2
    line[0], line[1] = shift + centre, 1
    loss = newton_step(rows, centre, line, step)
    x = total[1] / total[0]
    if not (loss < total[0] * log(1 + x) + total[1] * log(1 + 1 / x) and step[2] < loss):
        line[0], line[1] = log(x), 0  # No slope at all is a better start than a slope of 1.
        loss = newton_step(rows, centre, line, step)
    for _ in range(MOST_STEPS):
        trial[0], trial[1] = line[0] + share * step[0], line[1] + share * step[1]
        if 0 <= step[2] < 1e-12 * loss:
            out[0], out[1] = trial[0] - trial[1] * centre, trial[1]
            return 2 if refuted else 0
        tried = newton_step(rows, centre, trial, following)
        if tried <= loss * (1 + 1e-10) and 0 <= following[2] < INFINITY:
            line, step, loss, share = trial, following, tried, 1
        else:
            share /= 2
    return 4


def fit(
    const double[::1] logits, const uint8_t[::1] outcomes, const double[::1] weight,
    const int64_t[::1] starts, double certain, double[::1] scratch,
    double[:, ::1] out, uint8_t[::1] faults,
):
    """Write each group's intercept and slope, and then its intercept at a slope of 1.

    Group g has the rows from `starts[g]` to `starts[g + 1]`. `logits.Fault` names the `faults`.
    `scratch` has room for any group's rows.
    """
    cdef Py_ssize_t group, start
    cdef Rows rows
    with nogil:
        rows.certain = certain
        for group in range(out.shape[0]):
            start = starts[group]
            rows.logit, rows.outcome = &logits[0] + start, &outcomes[0] + start
            rows.weight, rows.count = &weight[0] + start, starts[group + 1] - start
            out[group, 0] = out[group, 1] = NAN
            out[group, 2] = intercept_of(rows, &scratch[0])
            faults[group] = line_of(rows, out[group, 2], &out[group, 0])
