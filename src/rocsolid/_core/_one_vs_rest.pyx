"""Place each score of a matrix among the sorted scores of the positives, with no sort of the rest.

`codes` has a line for each line of the table of cells: the positives' distinct codes, rising, and
at the end of each segment the greatest code there is. A cell's number is 3 × its line + its column.
"""

from libc.stdint cimport UINT64_MAX, int64_t, uint32_t, uint64_t

from rocsolid._core.common cimport BATCH, Codec, bits_t, code_of, codec_from, weight_t

# The columns of `grids`. A segment's buckets are even stretches of codes from its LEAST one on.
cdef enum:
    LEAST
    SHIFT
    FIRST_BUCKET
    LAST_BUCKET


def index_positives(
    const bits_t[::1] scores, const int64_t[::1] stops, tuple words, int density,
    uint64_t[::1] codes, uint64_t[:, ::1] grids, uint32_t[::1] buckets,
):
    """Fill `codes`, and for each bucket the first line that is in it or beyond.

    `scores` are the distinct ones in order, and a segment gets `density` buckets for each line.
    Its last bucket holds no positive, so a score beyond them all is placed at once.
    """
    cdef Codec codec = codec_from(words)
    cdef Py_ssize_t segment, line, last, bucket, count, start = 0
    cdef int shift
    with nogil:
        for segment in range(stops.shape[0]):
            last, count = stops[segment] - 1, density * (stops[segment] - start)
            for line in range(start, last):
                codes[line] = code_of(scores[line - segment], codec)
            codes[last], shift = UINT64_MAX, 0
            while last > start and (codes[last - 1] - codes[start]) >> shift >= <uint64_t>count - 2:
                shift += 1
            grids[segment, LEAST], grids[segment, SHIFT] = codes[start], shift
            grids[segment, FIRST_BUCKET], grids[segment, LAST_BUCKET] = density * start, count - 2
            line = start
            for bucket in range(count):
                while line < last and (codes[line] - codes[start]) >> shift < <uint64_t>bucket:
                    line += 1
                buckets[density * start + bucket] = <uint32_t>line
            start = stops[segment]


def place(
    const bits_t[:, ::1] scores, const uint32_t[::1] groups, bint pooled, tuple words,
    const uint64_t[::1] codes, const uint64_t[:, ::1] grids, const uint32_t[::1] buckets,
    uint64_t[::1] own, uint32_t[::1] own_buckets, uint32_t[:, ::1] out,
):
    """Write the cell that each score would have as a negative.

    Its segment is its row's group if the columns are `pooled`, and else its (group, column).
    `own` and `own_buckets` are room for one row.
    """
    cdef Codec codec = codec_from(words)
    cdef Py_ssize_t row, column, segment, line, high, middle, columns = scores.shape[1]
    cdef Py_ssize_t first = 0, step = not pooled
    cdef uint64_t code, least, bucket
    with nogil:
        for row in range(scores.shape[0]):
            if groups is not None:
                first = groups[row] * (1 if pooled else columns)
            # Short loops with no branch let the processor fetch for many scores at once.
            for column in range(columns):
                segment, code = first + step * column, code_of(scores[row, column], codec)
                least = grids[segment, LEAST]
                bucket = (max(code, least) - least) >> grids[segment, SHIFT]
                bucket = min(bucket, grids[segment, LAST_BUCKET]) + grids[segment, FIRST_BUCKET]
                own[column], own_buckets[column] = code, <uint32_t>bucket
            for column in range(columns):
                line = buckets[own_buckets[column]]
                out[row, column] = <uint32_t>(line + (codes[line] < own[column]))
            for column in range(columns):
                line, code = out[row, column], own[column]
                if codes[line] < code:  # Rare: the bucket holds several positives.
                    high = buckets[own_buckets[column] + 1]
                    while line < high:
                        middle = (line + high) // 2
                        if codes[middle] < code:
                            line = middle + 1
                        else:
                            high = middle
                out[row, column] = <uint32_t>(3 * line + (codes[line] == code))


def add_to_cells(weight_t[::1] out, const uint32_t[:, ::1] cells, const weight_t[::1] weight):
    """Add each row's weight to the cell of each of its scores. With no `weight`, rows count 1."""
    cdef Py_ssize_t row, number, start, at, last = cells.shape[1] - 1
    cdef uint32_t batch[BATCH]
    cdef weight_t own = 1
    with nogil:
        for row in range(cells.shape[0]):
            if weight is not None:
                own = weight[row]
            for number in range((last + BATCH) // BATCH):
                start = number * BATCH
                for at in range(BATCH):
                    batch[at] = cells[row, min(start + at, last)]
                for at in range(BATCH):
                    if start + at <= last:
                        out[batch[at]] += own


def sum_over_columns(
    const uint32_t[:, ::1] cells, const double[:, ::1] values, const uint32_t[::1] groups,
    const double[:, ::1] factors, double[:, :, ::1] out,
):
    """Write the sums of each row's cells' values: plain, then times `factors[group, column]`."""
    cdef Py_ssize_t row, column, area, group = 0
    cdef double plain[2]
    cdef double scaled[2]
    with nogil:
        for row in range(cells.shape[0]):
            if groups is not None:
                group = groups[row]
            for area in range(2):
                plain[area] = scaled[area] = 0
            for column in range(cells.shape[1]):
                for area in range(2):
                    plain[area] += values[cells[row, column], area]
                    scaled[area] += values[cells[row, column], area] * factors[group, column]
            for area in range(2):
                out[row, 0, area], out[row, 1, area] = plain[area], scaled[area]
