"""Sums over rows in any order, by group.

Each adds to `out`. A missing `weight` stands for ones, a missing `square` for the weights, and
missing `groups` for a single group.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from rocsolid._core.common cimport BATCH, weight_t

cdef enum:
    CHUNK = 64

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
    cdef Py_ssize_t number, start, size, at
    cdef int count = edges.shape[0] - 1
    cdef double w, q, forecast, error, less = count * (1 - 1e-6), more = count * (1 + 1e-6)
    cdef const double* p
    cdef double* sums
    cdef double errors[CHUNK]
    cdef int places[CHUNK]
    cdef int doubts[CHUNK]
    cdef int doubt, uneven = 0
    cdef bint weighted = weight is not None, sampling = square is not None
    cdef bint grouped = groups is not None
    for at in range(1, count):
        uneven |= abs(edges[at] * count - at) > 5e-7 * at
    with nogil:
        for number in range((forecasts.shape[0] + CHUNK - 1) // CHUNK):
            start, doubt = number * CHUNK, 0
            p, size = &forecasts[start], min(CHUNK, forecasts.shape[0] - start)
            for at in range(size):  # Among even bins, only a forecast near an edge needs a search.
                places[at] = <int>(p[at] * less)
                doubts[at] = (places[at] ^ <int>(p[at] * more)) | uneven
                doubt |= doubts[at]
            for at in range(size if doubt else 0):
                if doubts[at]:
                    places[at] = bin_of(p[at], &edges[0], count)
            for at in range(size):
                errors[at] = p[at] - outcomes[start + at]
                places[at] += count & -<int>outcomes[start + at]
            if not (weighted or grouped):
                for at in range(size):
                    sums, forecast = &out[0, 0, 0, 0] + 3 * places[at], p[at]
                    sums[0] += 1
                    sums[1] += forecast
                    sums[2] += errors[at] * errors[at]
                continue
            for at in range(size):
                w, error = weight[start + at] if weighted else 1, errors[at]
                q = square[start + at] if sampling else w
                sums = &out[groups[start + at] if grouped else 0, 0, 0, 0] + 3 * places[at]
                sums[0] += w
                sums[1] += w * p[at]
                sums[2] += q * error * error


def squared_errors(const double[::1] forecasts, const uint8_t[::1] outcomes, double[::1] out):
    """Write the square of how far each forecast is from its outcome."""
    cdef Py_ssize_t row
    cdef double error
    with nogil:
        for row in range(forecasts.shape[0]):
            error = forecasts[row] - outcomes[row]
            out[row] = error * error


def likelihoods(
    const double[::1] forecasts, const uint8_t[::1] outcomes, double least, double[::1] out
):
    """Write the probability that each forecast gave its outcome, kept `least` from 0 and 1."""
    cdef Py_ssize_t row
    cdef double own, most = 1 - least
    with nogil:
        for row in range(forecasts.shape[0]):
            own = abs(forecasts[row] - (1 - outcomes[row]))
            own = max(own, least)
            out[row] = min(own, most)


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
