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

# Columns are taken a TILE at a time, so that their part of each table stays in cache.
cdef enum:
    TILE = 512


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


cdef inline uint32_t bucket_of(uint64_t code, const uint64_t* grid) noexcept nogil:
    cdef uint64_t bucket = (max(code, grid[LEAST]) - grid[LEAST]) >> grid[SHIFT]
    return <uint32_t>(min(bucket, grid[LAST_BUCKET]) + grid[FIRST_BUCKET])


def place(
    const bits_t[:, ::1] scores, const uint32_t[::1] groups, bint pooled, tuple words,
    const uint64_t[::1] codes, const uint64_t[:, ::1] grids, const uint32_t[::1] buckets,
    uint32_t[:, ::1] out,
):
    """Write the cell that each score would have as a negative.

    Its segment is its row's group if the columns are `pooled`, and else its (group, column).
    """
    cdef Codec codec = codec_from(words)
    cdef Py_ssize_t tile, row, at, start, size, high, middle, first = 0, columns = scores.shape[1]
    cdef uint64_t own[TILE]
    cdef uint32_t bucket[TILE]
    cdef uint32_t lines[TILE]
    cdef uint64_t grid[4]
    cdef Py_ssize_t line
    with nogil:
        for tile in range((columns + TILE - 1) // TILE):
            start = tile * TILE
            size = min(columns - start, TILE)
            for row in range(scores.shape[0]):
                if groups is not None:
                    first = groups[row]
                # Short loops with no branch let the processor fetch for many scores at once.
                for at in range(size):
                    own[at] = code_of(scores[row, start + at], codec)
                if pooled:
                    for at in range(4):
                        grid[at] = grids[first, at]
                    for at in range(size):
                        bucket[at] = bucket_of(own[at], grid)
                else:
                    for at in range(size):
                        bucket[at] = bucket_of(own[at], &grids[first * columns + start + at, 0])
                for at in range(size):
                    lines[at] = buckets[bucket[at]]
                for at in range(size):
                    line = lines[at] + (codes[lines[at]] < own[at])
                    if codes[line] < own[at]:  # Rare: the bucket holds several positives.
                        high = buckets[bucket[at] + 1]
                        while line < high:
                            middle = (line + high) // 2
                            if codes[middle] < own[at]:
                                line = middle + 1
                            else:
                                high = middle
                    out[row, start + at] = <uint32_t>(3 * line + (codes[line] == own[at]))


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
