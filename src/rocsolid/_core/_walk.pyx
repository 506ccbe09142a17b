"""Walks over sorted keys, a tie at a time.

Keys are `numbered` if they hold their row's number and the flag LAST. Otherwise two keys tie when
they differ in the label at most. `stops` has the end of each segment, and no tie crosses one.
"""

from libc.stdint cimport UINT64_MAX, int64_t, uint64_t

from rocsolid._core.common cimport (
    FLAG_BITS, GAP, LAST, POS, POSITIVE, PREFETCH_AHEAD, TIED, key_t, lowest_bit, prefetch,
    weight_t,
)

cdef enum:
    WORD = 64


cdef inline bint ends_tie(uint64_t key, uint64_t following, bint numbered) noexcept nogil:
    return key & LAST != 0 if numbered else key ^ following > POSITIVE


cdef inline int64_t bits_set(uint64_t word) noexcept nogil:
    # Sums of 2, 4 and 8 bits side by side; the product then adds up the bytes.
    word -= word >> 1 & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL)
    return ((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


def end_of_tie(const key_t[::1] keys, bint numbered, Py_ssize_t row):
    """The place after the last key that ties with this one."""
    with nogil:
        while row + 1 < keys.shape[0] and not ends_tie(keys[row], keys[row + 1], numbered):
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
    const key_t[::1] keys, int64_t[:, ::1] cells, bint numbered, const int64_t[::1] stops,
    int64_t[::1] cell_stops, int64_t[::1] last_rows=None,
):
    """Write the table of cells, and the end of each segment in it. Returns its length.

    With `last_rows` every tie gets a line, positives or not, and its last row is written there.
    Rows are taken a WORD at a time, as two sets of bits: the positives, and the ends of ties.
    """
    cdef Py_ssize_t segment, size, at, end, row = 0, tie_start = 0, line = 0
    cdef uint64_t positives, ends, through
    cdef int64_t gap, pos, kept
    cdef bint every_tie = last_rows is not None
    with nogil:
        for segment in range(stops.shape[0]):
            gap = pos = 0
            while row < stops[segment]:
                size, positives, ends = min(stops[segment] - row, WORD), 0, 0
                end = min(row + size, stops[segment] - 1)
                for at in range(row, end):
                    positives = positives >> 1 | <uint64_t>keys[at] << 63
                    ends = ends >> 1 | <uint64_t>ends_tie(keys[at], keys[at + 1], numbered) << 63
                if end < row + size:
                    positives = positives >> 1 | <uint64_t>keys[end] << 63
                    ends = ends >> 1 | <uint64_t>1 << 63
                positives, ends = positives >> (WORD - size), ends >> (WORD - size)
                if ends == UINT64_MAX and tie_start == row and not every_tie:
                    while positives:  # No rows tie, so only the positives need a visit.
                        end = row + lowest_bit(positives)
                        cells[line, GAP] = gap + end - tie_start
                        cells[line, TIED], cells[line, POS] = 0, 1
                        tie_start, gap, line = end + 1, 0, line + 1
                        positives &= positives - 1
                    gap, tie_start, ends = gap + row + WORD - tie_start, row + WORD, 0
                while ends:
                    end, through = row + lowest_bit(ends), ends ^ (ends - 1)
                    pos += bits_set(positives & through)
                    # A line is written for each tie and kept only if it counts: no branch.
                    cells[line, GAP], cells[line, TIED] = gap, end + 1 - tie_start - pos
                    cells[line, POS], kept = pos, (pos > 0) | every_tie
                    if every_tie:
                        last_rows[line] = end
                    gap = (gap + end + 1 - tie_start) & (kept - 1)
                    tie_start, pos, line = end + 1, 0, line + kept
                    positives, ends = positives & ~through, ends & ~through
                pos, row = pos + bits_set(positives), row + size
            cells[line, GAP], cells[line, TIED], cells[line, POS] = gap, 0, 0
            line += 1
            cell_stops[segment] = line
    return line


def weigh_cells(
    const uint64_t[::1] keys, weight_t[:, ::1] cells, const weight_t[::1] weight,
    const int64_t[::1] stops, int64_t[::1] cell_stops, int64_t[::1] last_rows=None,
):
    """`count_cells` for numbered keys that have weights."""
    cdef Py_ssize_t segment, row = 0, line = 0
    cdef weight_t gap, tied, pos
    cdef int64_t label, kept
    cdef bint every_tie = last_rows is not None
    with nogil:
        for segment in range(stops.shape[0]):
            gap = 0
            while row < stops[segment]:
                tied = pos = 0
                kept = every_tie
                while True:
                    label = keys[row] & POSITIVE
                    pos += weight[row] * label
                    tied += weight[row] * (1 - label)
                    kept |= label
                    if keys[row] & LAST:
                        break
                    row += 1
                cells[line, GAP], cells[line, TIED], cells[line, POS] = gap, tied, pos
                if every_tie:
                    last_rows[line] = row
                gap = (gap + tied) * (1 - kept)
                row, line = row + 1, line + kept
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
