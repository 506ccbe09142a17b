"""Sums over rows in any order, by group.

Each adds to `out`. A missing `weight` stands for ones, a missing `square` for the weights, and
missing `groups` for a single group.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from rocsolid._core.common cimport BATCH, weight_t

ctypedef fused code_t:
    uint8_t
    uint16_t
    uint32_t
    int64_t

ctypedef fused score_t:
    float
    double
    int64_t
    uint64_t


def add_by_code(const code_t[::1] codes, weight_t[::1] out, const weight_t[::1] weight):
    """Add each row's weight to `out[code]`."""
    cdef Py_ssize_t number, start, at, last = codes.shape[0] - 1
    cdef uint64_t batch[BATCH]
    cdef bint weighted = weight is not None
    with nogil:
        for number in range((last + BATCH) // BATCH):
            start = number * BATCH
            for at in range(BATCH):
                batch[at] = codes[min(start + at, last)]
                if batch[at] >= <uint64_t>out.shape[0]:
                    with gil:
                        raise IndexError("A code is out of range.")
            for at in range(BATCH):
                if start + at <= last:
                    out[batch[at]] += weight[start + at] if weighted else 1


def add_moments(
    const double[::1] values, const double[::1] weight, const double[::1] square,
    const uint32_t[::1] groups, double[:, ::1] out,
):
    """Add the five Moments of some values to `out[group]`."""
    cdef Py_ssize_t row, at, group, done = 0, last = values.shape[0] - 1
    cdef Py_ssize_t following = groups[0] if groups is not None and last >= 0 else 0
    cdef double w, q, x
    cdef double terms[5]
    cdef double total[5]
    cdef double lanes[2][BATCH]
    cdef bint weighted = weight is not None, sampling = square is not None
    cdef bint grouped = groups is not None
    total[:] = [0, 0, 0, 0, 0]  # One group's sums stay in registers.
    memset(lanes, 0, sizeof(lanes))
    with nogil:
        if not (weighted or grouped):  # The usual case has just two sums, taken in several lanes.
            for _ in range((last + 1) // BATCH):
                for at in range(BATCH):
                    x = values[done + at]
                    lanes[0][at] += x
                    lanes[1][at] += x * x
                done += BATCH
            for at in range(BATCH):
                total[1] += lanes[0][at]
                total[4] += lanes[1][at]
            total[0], total[2], total[3] = done, done, total[1]
        for row in range(done, last + 1):
            x, w = values[row], weight[row] if weighted else 1
            q = square[row] if sampling else w
            terms[0], terms[1], terms[2], terms[3], terms[4] = w, w * x, q, q * x, q * x * x
            if grouped:
                group, following = following, groups[min(row + 1, last)]
                for at in range(5):
                    out[group, at] += terms[at]
            else:
                for at in range(5):
                    total[at] += terms[at]
        for at in range(5):
            out[0, at] += total[at]


def add_squared_gaps(
    const double[:] first, const double[:] second, const double[::1] square,
    const uint32_t[::1] groups, double[::1] out,
):
    """Add each row's `square * (first - second)²` to `out[group]`. No `second` stands for zeros."""
    cdef Py_ssize_t row
    cdef double gap, total = 0
    cdef bint paired = second is not None, weighted = square is not None
    cdef bint grouped = groups is not None
    with nogil:
        for row in range(first.shape[0]):
            gap = first[row] - second[row] if paired else first[row]
            gap *= gap * square[row] if weighted else gap
            if grouped:
                out[groups[row]] += gap
            else:
                total += gap
        out[0] += total


cdef inline Py_ssize_t bin_of(double p, const double* edges, int count) noexcept nogil:
    """A bin holds its upper edge. The outer `edges` are infinite, and `p` is from 0 to 1."""
    cdef int middle, high = count - 1, place = min(<int>(p * count), high)
    if edges[place] < p <= edges[place + 1]:  # Nearly always so, for even bins.
        return place
    place = 0
    while place < high:
        middle = (place + high) // 2
        if edges[middle + 1] < p:
            place = middle + 1
        else:
            high = middle
    return place


def number_bins(const double[::1] forecasts, const double[::1] edges, int64_t[::1] out):
    """Write each forecast's bin."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(forecasts.shape[0]):
            out[row] = bin_of(forecasts[row], &edges[0], edges.shape[0] - 1)


def add_bins(
    const double[::1] forecasts, const uint8_t[::1] outcomes, const double[::1] edges,
    const double[::1] weight, const double[::1] square, const uint32_t[::1] groups,
    double[:, :, :, ::1] out,
):
    """Add each forecast to `out[group, outcome, bin]`, as the three sums of Bins."""
    cdef Py_ssize_t row, place, count = edges.shape[0] - 1
    cdef double w, q, p, error
    cdef double* sums
    cdef bint weighted = weight is not None, sampling = square is not None
    cdef bint grouped = groups is not None
    with nogil:
        for row in range(forecasts.shape[0]):
            p, w = forecasts[row], weight[row] if weighted else 1
            q, error = square[row] if sampling else w, p - outcomes[row]
            place = bin_of(p, &edges[0], count)
            sums = &out[groups[row] if grouped else 0, outcomes[row], place, 0]
            sums[0] += w
            sums[1] += w * p
            sums[2] += q * error * error


def distances(const double[::1] values, const uint8_t[::1] targets, double[::1] out):
    """Write how far each value is from its target."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(values.shape[0]):
            out[row] = abs(values[row] - targets[row])


def rank_own_scores(const score_t[:, ::1] scores, const score_t[::1] own, int64_t[:, ::1] out):
    """Write for each row how many of its scores exceed its `own`, and how many equal that."""
    cdef Py_ssize_t row, column
    cdef int64_t above, level
    with nogil:
        for row in range(scores.shape[0]):
            above = level = 0
            for column in range(scores.shape[1]):
                above += scores[row, column] > own[row]
                level += scores[row, column] >= own[row]
            out[0, row], out[1, row] = above, level - above
