"""Sums by bin of many binned columns at once, for the search for slices."""

from libc.stdint cimport int64_t, uint8_t

cdef enum:
    BINS = 128  # A code is masked to this, so that no input can write out of bounds.
    BLOCK = 2048


def add_histograms(
    const uint8_t[:, ::1] codes, const int64_t[::1] rows, const uint8_t[::1] side,
    const double[:, ::1] terms, double[:, :, :, ::1] out,
):
    """For each column and each of `rows`, add `terms[row]` to `out[column, side[row], code]`.

    Shapes: codes (columns, all rows), terms (all rows, 4), out (columns, 2, 128, 4). A block's
    terms are gathered once and stay in cache, beside one column's sums, while its codes are read.
    """
    cdef Py_ssize_t block, start, count, at, column, lane, size = rows.shape[0]
    cdef double own[BLOCK][4]
    cdef int64_t places[BLOCK]
    cdef int offsets[BLOCK]
    cdef const uint8_t* cells
    cdef double* sums
    cdef double* cell
    if out.shape[0] != codes.shape[0] or (out.shape[1], out.shape[2], out.shape[3]) != (2, BINS, 4):
        raise ValueError("The sums have another shape.")
    with nogil:
        for block in range((size + BLOCK - 1) // BLOCK):
            start = block * BLOCK
            count = min(<Py_ssize_t>BLOCK, size - start)
            for at in range(count):
                places[at] = rows[start + at]
                offsets[at] = (side[places[at]] & 1) * BINS
                for lane in range(4):
                    own[at][lane] = terms[places[at], lane]
            for column in range(codes.shape[0]):
                cells, sums = &codes[column, 0], &out[column, 0, 0, 0]
                for at in range(count):
                    cell = sums + 4 * (offsets[at] + (cells[places[at]] & (BINS - 1)))
                    for lane in range(4):
                        cell[lane] += own[at][lane]


def count_edges(const double[::1] values, const double[::1] edges, uint8_t[::1] out):
    """How many of 128 `edges` each value reaches. They rise, and end in one NaN or more.

    The binary search has no branch, and the searches of neighbours overlap in the processor.
    """
    cdef Py_ssize_t row, place, level
    if edges.shape[0] != BINS or out.shape[0] != values.shape[0]:
        raise ValueError("The arrays have other sizes.")
    with nogil:
        for row in range(values.shape[0]):
            place = 0
            for level in range(6, -1, -1):
                place += (values[row] >= edges[place + (1 << level) - 1]) << level
            out[row] = place
