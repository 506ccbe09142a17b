"""From a table of cells to the two areas, and to each cell's influence on them.

`stops` has the end of each segment in the table. Axes of length 2 are (AUC, average precision)
for areas, and (positives, negatives) for classes.
"""

from libc.float cimport DBL_MIN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from rocsolid._core.common cimport GAP, POS, TIED, weight_t

# The columns of `context`, which has a line for each segment. `areas.Layout` fills them.
cdef enum:
    POS_ABOVE
    NEG_ABOVE
    POS_BELOW
    POS_TOTAL
    NEG_TOTAL
    ODDS
    ROW_WEIGHT

cdef enum:
    AUC
    AP

cdef struct Moments:  # As in moments.py.
    double weight
    double summed
    double square
    double first
    double second

cdef struct Wide:  # A 128-bit count, which MSVC has no type for.
    uint64_t high
    uint64_t low


cdef inline Wide plus_product(Wide total, uint64_t a, uint64_t b) noexcept nogil:
    cdef uint64_t half = 0xFFFFFFFFU, product = a * b, middle
    if (a | b) >> 32:
        middle = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32)
        total.high += (a >> 32) * (b >> 32) + (middle >> 32)
        total.high += ((a & half) * (b >> 32) + (middle & half)) >> 32
    total.low += product
    total.high += total.low < product
    return total


cdef inline double share_of(double part, double tp, double fp, double odds) noexcept nogil:
    """A part of the flagged weight as a share of it. Nothing of nothing is 0."""
    return part / max(tp + odds * fp, DBL_MIN)


def areas(
    const weight_t[:, ::1] cells, const int64_t[::1] stops, const double[:, ::1] context,
    double[:, ::1] sums, uint64_t[:, ::1] exact,
):
    """Write for each segment: its discordant pairs, its sum of precision, and its positives.

    Pairs are those within the segment, doubled so that a tied pair counts 1. For whole weights
    they also go to `exact`, as a high and a low word.
    """
    cdef Py_ssize_t segment, line, start = 0
    cdef weight_t tp, fp, pos, outranking
    cdef double discordant, precision, pos_above, neg_above, odds
    cdef Wide pairs
    with nogil:
        for segment in range(stops.shape[0]):
            pos_above, neg_above = context[segment, POS_ABOVE], context[segment, NEG_ABOVE]
            odds = context[segment, ODDS]
            tp = fp = 0
            discordant = precision = 0
            pairs.high = pairs.low = 0
            for line in range(start, stops[segment]):
                pos = cells[line, POS]
                fp += cells[line, GAP]
                outranking = 2 * fp + cells[line, TIED]
                fp += cells[line, TIED]
                tp += pos
                if weight_t is int64_t:
                    pairs = plus_product(pairs, pos, outranking)
                else:
                    discordant += pos * outranking
                precision += pos * share_of(pos_above + tp, pos_above + tp, neg_above + fp, odds)
            sums[segment, 0] = discordant + pairs.high * 18446744073709551616.0 + pairs.low
            sums[segment, 1], sums[segment, 2] = precision, tp
            exact[segment, 0], exact[segment, 1] = pairs.high, pairs.low
            start = stops[segment]


def influences(
    const weight_t[:, ::1] cells, const int64_t[::1] stops, const double[:, ::1] context,
    double[:, :, ::1] values, double[:, ::1] effects,
):
    """Write `values[line, cell, area]`, the raw influence of a row in each cell.

    For the AUC that is its placement value: the share of the other class that it is ranked wrongly
    against. For average precision it is the derivative of the summed precision by the row's weight,
    as far as this segment goes: a row moves the precision at its own score and at all below, and a
    positive adds its own. `effects` gets the segment's part in that for a positive above it and for
    a negative, and then what the sum gains because a positive of ROW_WEIGHT counts itself.
    """
    cdef Py_ssize_t segment, line, start = 0
    cdef double tp, fp, pos, odds, own, per_pos, per_neg, below, up, down, bias, precision, reach
    with nogil:
        for segment in range(stops.shape[0]):
            tp, fp = context[segment, POS_ABOVE], context[segment, NEG_ABOVE]
            odds, own = context[segment, ODDS], context[segment, ROW_WEIGHT]
            per_pos = 1 / (context[segment, POS_TOTAL] or 1.0)
            per_neg = 1 / (context[segment, NEG_TOTAL] or 1.0)
            up = down = bias = 0
            for line in range(start, stops[segment]):
                pos = cells[line, POS]
                fp += cells[line, GAP]
                values[line, POS, AUC] = (fp + 0.5 * cells[line, TIED]) * per_neg
                fp += cells[line, TIED]
                tp += pos
                values[line, POS, AP] = share_of(tp, tp, fp, odds)
                values[line, TIED, AP] = share_of(pos, tp, fp, odds)
                if own:
                    bias += pos * share_of(fp, tp, fp, 1) * own / max(
                        tp + fp - own, own, (tp + fp) / 2
                    )
            below = context[segment, POS_BELOW]
            for line in range(stops[segment] - 1, start - 1, -1):
                precision, reach = values[line, POS, AP], values[line, TIED, AP]
                up += reach * (1 - precision)
                down -= odds * reach * precision
                values[line, POS, AP] = precision + up
                values[line, GAP, AP] = values[line, TIED, AP] = down
                values[line, TIED, AUC] = (below + 0.5 * cells[line, POS]) * per_pos
                below += cells[line, POS]
                values[line, GAP, AUC] = below * per_pos
            effects[segment, 0], effects[segment, 1], effects[segment, 2] = up, down, bias
            start = stops[segment]


cdef inline Moments plus_cell(Moments sums, double w, double q, double x) noexcept nogil:
    return Moments(
        sums.weight + w, sums.summed + w * x, sums.square + q, sums.first + q * x,
        sums.second + q * x * x,
    )


def moments(
    const weight_t[:, ::1] cells, const double[:, ::1] squares, const int64_t[::1] stops,
    const double[:, :, ::1] values, double[:, :, :, ::1] out,
):
    """Write `out[segment, class, area]`: the five Moments of the values of the cells."""
    cdef Py_ssize_t segment, line, cell, area, side, start = 0
    cdef double w, q, x
    cdef Moments sums[2][2]
    cdef bint sampling = squares is not None
    with nogil:
        for segment in range(stops.shape[0]):
            sums[0][0] = sums[0][1] = sums[1][0] = sums[1][1] = Moments(0, 0, 0, 0, 0)
            for line in range(start, stops[segment]):
                for cell in range(3):
                    w, side = cells[line, cell], cell != POS
                    if cell == TIED and not w:
                        continue
                    q = squares[line, cell] if sampling else w
                    for area in range(2):
                        x = values[line, cell, area]
                        sums[side][area] = plus_cell(sums[side][area], w, q, x)
            memcpy(&out[segment, 0, 0, 0], sums, sizeof(sums))
            start = stops[segment]


def standardize(
    double[:, :, ::1] values, const int64_t[::1] stops, const double[:, :, ::1] centre,
    const double[:, :, ::1] scale,
):
    """Make each value `(value - centre) * scale`, both being by [segment, class, area]."""
    cdef Py_ssize_t segment, line, cell, area, start = 0
    cdef double middle[3][2]
    cdef double factor[3][2]
    with nogil:
        for segment in range(stops.shape[0]):
            for cell in range(3):
                for area in range(2):
                    middle[cell][area] = centre[segment, <int>(cell != POS), area]
                    factor[cell][area] = scale[segment, <int>(cell != POS), area]
            for line in range(start, stops[segment]):
                for cell in range(3):
                    for area in range(2):
                        values[line, cell, area] -= middle[cell][area]
                        values[line, cell, area] *= factor[cell][area]
            start = stops[segment]
