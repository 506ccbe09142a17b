"""Walks over sorted keys, a tie at a time.

Keys are `numbered` if they hold their row's number and the flag LAST. Otherwise two keys tie when
they differ in the label at most. `stops` has the end of each segment, and no tie crosses one.
"""

from libc.stdint cimport int64_t, uint64_t

from rocsolid._core.common cimport (
    FLAG_BITS, GAP, LAST, POS, POSITIVE, PREFETCH_AHEAD, TIED, key_t, lowest_bit, prefetch,
    weight_t,
)

cdef enum:
    WORD = 64


cdef inline bint ties_with_next(uint64_t key, uint64_t following, bint numbered) noexcept nogil:
    return not key & LAST if numbered else key ^ following <= POSITIVE


def end_of_tie(const key_t[::1] keys, bint numbered, Py_ssize_t row):
    """The place after the last key that ties with this one."""
    with nogil:
        while row + 1 < keys.shape[0] and ties_with_next(keys[row], keys[row + 1], numbered):
            row += 1
    return row + 1


def class_totals(
    const key_t[::1] keys, weight_t[:, ::1] out, const weight_t[::1] weight,
    const int64_t[::1] stops,
):
    """Write each segment's positive and negative weight. With no `weight`, rows count 1."""
    cdef Py_ssize_t segment, row, start = 0
    cdef weight_t pos, neg
    cdef int64_t count
    with nogil:
        for segment in range(stops.shape[0]):
            pos = neg = count = 0
            if weight is None:
                for row in range(start, stops[segment]):
                    count += keys[row] & POSITIVE
                pos, neg = count, stops[segment] - start - count
            else:
                for row in range(start, stops[segment]):
                    count = keys[row] & POSITIVE
                    pos += weight[row] * count
                    neg += weight[row] * (1 - count)
            out[segment, 0], out[segment, 1] = pos, neg
            start = stops[segment]


def count_cells(
    const key_t[::1] keys, weight_t[:, ::1] cells, const weight_t[::1] weight, bint numbered,
    const int64_t[::1] stops, int64_t[::1] cell_stops, int64_t[::1] last_rows=None,
):
    """Write the table of cells, and the end of each segment in it. Returns its length.

    With `last_rows` every tie gets a line, positives or not, and its last row is written there.
    """
    cdef Py_ssize_t segment, last, at, until, row = 0, line = 0
    cdef weight_t gap, tied, pos, own
    cdef uint64_t positives
    cdef int64_t label, kept
    cdef bint weighted = weight is not None, every_tie = last_rows is not None, any_tie
    with nogil:
        for segment in range(stops.shape[0]):
            gap, last, until = 0, stops[segment] - 1, row
            while row <= last:
                if row >= until and row + WORD <= last and not (weighted or every_tie):
                    # Where no rows tie, their labels as the bits of one word say everything.
                    positives, any_tie, until = 0, False, row + WORD
                    for at in range(until - 1, row - 1, -1):
                        positives = 2 * positives + (keys[at] & POSITIVE)
                        any_tie |= ties_with_next(keys[at], keys[at + 1], numbered)
                    if not any_tie:
                        at = row
                        while positives:
                            gap += row + lowest_bit(positives) - at
                            cells[line, GAP], cells[line, TIED], cells[line, POS] = gap, 0, 1
                            at, gap, line = row + lowest_bit(positives) + 1, 0, line + 1
                            positives &= positives - 1
                        gap, row = gap + until - at, until
                        continue
                tied = pos = 0
                kept = every_tie
                while True:
                    label, own = keys[row] & POSITIVE, weight[row] if weighted else 1
                    pos += own * label
                    tied += own * (1 - label)
                    kept |= label
                    if row == last or not ties_with_next(keys[row], keys[row + 1], numbered):
                        break
                    row += 1
                # A line is written for each tie and kept only if it counts, which needs no branch.
                cells[line, GAP], cells[line, TIED], cells[line, POS] = gap, tied, pos
                if every_tie:
                    last_rows[line] = row
                gap = (gap + tied) * (1 - kept)
                line += kept
                row += 1
            cells[line, GAP], cells[line, TIED], cells[line, POS] = gap, 0, 0
            line += 1
            cell_stops[segment] = line
    return line


def return_to_rows(
    const uint64_t[::1] keys, int row_bits, const int64_t[::1] stops,
    const double[:, :, ::1] values, double[:, ::1] out,
):
    """Give each numbered key's row the two values of its cell, in `count_cells`' table."""
    cdef uint64_t rows = (<uint64_t>1 << row_bits) - 1, key, has_positive = 0
    cdef Py_ssize_t segment, at, kind, start = 0, tie_end = -1, line = 0, last = keys.shape[0] - 1
    cdef double auc, ap
    with nogil:
        for segment in range(stops.shape[0]):
            for at in range(start, stops[segment]):
                key = keys[at]
                if at > tie_end:
                    tie_end, has_positive = at, key & POSITIVE
                    while not keys[tie_end] & LAST:
                        tie_end += 1
                        has_positive |= keys[tie_end] & POSITIVE
                kind = has_positive + (key & POSITIVE)
                auc, ap = values[line, kind, 0], values[line, kind, 1]
                prefetch(&out[keys[min(at + PREFETCH_AHEAD, last)] >> FLAG_BITS & rows, 0])
                out[key >> FLAG_BITS & rows, 0], out[key >> FLAG_BITS & rows, 1] = auc, ap
                line += has_positive * (at == tie_end)
            start, line = stops[segment], line + 1
