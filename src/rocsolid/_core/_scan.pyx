"""From a table of cells to the two areas, and to each cell's influence on them.

`stops` has the end of each segment in the table. Axes of length 2 are (AUC, average precision)
for areas, and (positives, negatives) for classes.
"""

from libc.float cimport DBL_MIN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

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

# What `look_up` notes.
cdef enum:
    PLACEMENT
    PRECISION
    REACH

cdef struct Below:
    double pos
    double up  # The effect on their precision of one more positive above them,
    double down  # and of one more negative.
    double per_pos
    double odds

cdef struct Line:
    double of[3][2]  # By cell and area.

cdef struct Moments:  # As in moments.py, for both areas.
    double weight
    double summed[2]
    double square
    double first[2]
    double second[2]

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
    they also go to `exact`, as a high and a low word. Returns the last segment's Totals.
    """
    cdef Py_ssize_t segment, line, start = 0
    cdef weight_t tp = 0, fp = 0, pos, outranking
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
    return tp, fp


# A row's raw influence on the AUC is its placement value: the share of the other class that it is
# ranked wrongly against. On average precision it is the derivative of the summed precision by the
# row's weight, as far as its segment goes: a row moves the precision at its own score and at all
# below, and a positive adds its own. That takes a walk down a segment, and then a walk back up.

cdef inline double look_up(
    const weight_t* cells, Py_ssize_t lines, const double* context, double* seen, int step,
) noexcept nogil:
    """Note for each line what the rows above it settle, in `seen`, whose lines are `step` apart.

    Returns what the summed precision gains because a positive of ROW_WEIGHT counts itself.
    """
    cdef double tp = context[POS_ABOVE], fp = context[NEG_ABOVE], odds = context[ODDS]
    cdef double own = context[ROW_WEIGHT], per_neg = 1 / (context[NEG_TOTAL] or 1.0), bias = 0
    for _ in range(lines):
        fp += cells[GAP]
        seen[PLACEMENT] = (fp + 0.5 * cells[TIED]) * per_neg
        fp += cells[TIED]
        tp += cells[POS]
        seen[PRECISION] = share_of(tp, tp, fp, odds)
        seen[REACH] = share_of(cells[POS], tp, fp, odds)
        if own:
            bias += (
                cells[POS] * share_of(fp, tp, fp, 1) * own / max(tp + fp - own, own, (tp + fp) / 2)
            )
        cells, seen = cells + 3, seen + step
    return bias


cdef inline Below below_segment(const double* context) noexcept nogil:
    return Below(context[POS_BELOW], 0, 0, 1 / (context[POS_TOTAL] or 1.0), context[ODDS])


cdef inline Line look_down(Below* below, const double* seen, double pos) noexcept nogil:
    """The raw influences of the next line up, which then joins those `below`."""
    cdef Line raw
    below.up += seen[REACH] * (1 - seen[PRECISION])
    below.down -= below.odds * seen[REACH] * seen[PRECISION]
    raw.of[POS][AUC], raw.of[POS][AP] = seen[PLACEMENT], seen[PRECISION] + below.up
    raw.of[TIED][AUC], raw.of[TIED][AP] = (below.pos + 0.5 * pos) * below.per_pos, below.down
    below.pos += pos
    raw.of[GAP][AUC], raw.of[GAP][AP] = below.pos * below.per_pos, below.down
    return raw


cdef inline void add_cell(
    Moments* sums, double weight, const double* squares, const Line* raw, int cell,
) noexcept nogil:
    cdef const double* values = raw.of[cell]
    cdef Py_ssize_t area
    sums.weight += weight
    for area in range(2):
        sums.summed[area] += weight * values[area]
    if squares:
        sums.square += squares[cell]
        for area in range(2):
            sums.first[area] += squares[cell] * values[area]
            sums.second[area] += squares[cell] * values[area] * values[area]
    else:
        for area in range(2):
            sums.second[area] += weight * values[area] * values[area]


cdef inline void write(Moments sums, double* out, bint sampling) noexcept nogil:
    """Write Moments by [area, sum]. For counts, the squares are the weights."""
    cdef Py_ssize_t area
    for area in range(2):
        out[0], out[1], out[4] = sums.weight, sums.summed[area], sums.second[area]
        out[2] = sums.square if sampling else out[0]
        out[3] = sums.first[area] if sampling else out[1]
        out += 5


def influences(
    const weight_t[:, ::1] cells, const int64_t[::1] stops, const double[:, ::1] context,
    double[:, :, ::1] values, const double[:, :, ::1] centre, const double[:, :, ::1] scale,
):
    """Write `values[line, cell, area]`: `(raw influence - centre) * scale` for a row in each cell.

    `centre` and `scale` are by [segment, class, area].
    """
    cdef Py_ssize_t segment, line, lines, cell, area, start = 0
    cdef Below below
    cdef Line raw
    cdef double middle[3][2]
    cdef double factor[3][2]
    with nogil:
        for segment in range(stops.shape[0]):
            for cell in range(3):
                for area in range(2):
                    middle[cell][area] = centre[segment, <int>(cell != POS), area]
                    factor[cell][area] = scale[segment, <int>(cell != POS), area]
            lines = stops[segment] - start
            look_up(&cells[start, 0], lines, &context[segment, 0], &values[start, 0, 0], 6)
            below = below_segment(&context[segment, 0])
            for line in range(stops[segment] - 1, start - 1, -1):
                raw = look_down(&below, &values[line, 0, 0], cells[line, POS])
                for cell in range(3):
                    for area in range(2):
                        values[line, cell, area] = (
                            (raw.of[cell][area] - middle[cell][area]) * factor[cell][area]
                        )
            start = stops[segment]


def moments(
    const weight_t[:, ::1] cells, const int64_t[::1] stops, const double[:, ::1] context,
    const double[:, ::1] squares, double[:, ::1] room, double[:, :, :, ::1] out,
    double[:, ::1] effects,
):
    """Write `out[segment, class, area]`, the five Moments of the rows' raw influences.

    `effects` gets each segment's part in the effect on average precision of a positive above it
    and of a negative, and then what `look_up` returns. `room` has the shape of `cells`.
    """
    cdef Py_ssize_t segment, line, start = 0
    cdef Below below
    cdef Line raw
    cdef Moments nothing, pos, neg
    cdef const double* square
    cdef bint sampling = squares is not None
    memset(&nothing, 0, sizeof(nothing))
    with nogil:
        for segment in range(stops.shape[0]):
            effects[segment, 2] = look_up(
                &cells[start, 0], stops[segment] - start, &context[segment, 0], &room[start, 0], 3
            )
            below = below_segment(&context[segment, 0])
            pos = neg = nothing
            for line in range(stops[segment] - 1, start - 1, -1):
                raw = look_down(&below, &room[line, 0], cells[line, POS])
                square = &squares[line, 0] if sampling else NULL
                add_cell(&pos, cells[line, POS], square, &raw, POS)
                add_cell(&neg, cells[line, GAP], square, &raw, GAP)
                if cells[line, TIED]:
                    add_cell(&neg, cells[line, TIED], square, &raw, TIED)
            write(pos, &out[segment, 0, 0, 0], sampling)
            write(neg, &out[segment, 1, 0, 0], sampling)
            effects[segment, 0], effects[segment, 1] = below.up, below.down
            start = stops[segment]
