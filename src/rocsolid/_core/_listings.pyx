"""Split the lines of a TREC file, and find the items that recur within a query."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp


def split_fields(
    const uint8_t[::1] text, const int64_t[::1] column_of, uint8_t[:, ::1] data,
    int64_t[:, ::1] offsets, int64_t[::1] lines,
):
    """Copy field f of each line to the Arrow column `column_of[f]`, unless that is -1.

    Spaces and control characters part the fields. Blank lines are passed over, and so are those
    that start with #. `lines` gets each row's line, from 0. It returns the rows, the comments, and
    the first line that has another number of fields, or -1.

    Shapes: data (columns, bytes), offsets (columns, rows + 1), lines (rows,), with room for one
    row more than `text` can hold whole. `text` ends in a line feed, which stops every inner loop.
    """
    cdef Py_ssize_t at = 0, size = text.shape[0], width = column_of.shape[0]
    cdef Py_ssize_t row = 0, line = 0, comments = 0, bad = -1, field, column, end
    cdef const uint8_t* source = &text[0]
    cdef uint8_t* cells
    if source[size - 1] != 10 or data.shape[1] < size or lines.shape[0] <= size // (2 * width):
        raise ValueError("The text does not end a line, or the columns are too short.")
    offsets[:, 0] = 0
    with nogil:
        while at < size:
            field = 0
            if source[at] == 35:
                comments += 1
                while source[at] != 10:
                    at += 1
            while source[at] != 10:
                if source[at] <= 32:
                    at += 1
                    continue
                column = column_of[field] if field < width else -1
                field += 1
                if column < 0:
                    while source[at] > 32:
                        at += 1
                    continue
                cells, end = &data[column, 0], offsets[column, row]
                while source[at] > 32:
                    cells[end] = source[at]
                    end += 1
                    at += 1
                offsets[column, row + 1] = end
            if field == width:
                lines[row] = line
                row += 1
            elif field:
                bad = line
                break
            at += 1
            line += 1
    return row, comments, bad


def group_rows(const uint32_t[::1] query, int32_t first, int64_t[::1] places, int32_t[::1] order):
    """A stable counting sort of rows numbered from `first`. `places` has each query's next one."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(query.shape[0]):
            order[places[query[row]]] = first + row
            places[query[row]] += 1


ctypedef struct Ids:  # Two Arrow columns end to end. The second starts at row `split`.
    const uint8_t* data[2]
    const int64_t* offsets[2]
    Py_ssize_t split


cdef inline const uint8_t* id_of(Ids* ids, Py_ssize_t row, Py_ssize_t* length) noexcept nogil:
    cdef int side = row >= ids.split
    cdef const int64_t* ends = ids.offsets[side] + (row - ids.split * side)
    length[0] = ends[1] - ends[0]
    return ids.data[side] + ends[0]


def link_equal(
    const uint8_t[::1] first_data, const int64_t[::1] first_offsets, const uint8_t[::1] data,
    const int64_t[::1] offsets, const int32_t[::1] order, const int64_t[::1] edges,
    int32_t[::1] slots, int32_t[::1] earlier,
):
    """Give each row of two columns the last earlier one of its group with the same bytes, or -1.

    Group g is `order[edges[g]:edges[g + 1]]`. Each has a hash table of its own, which stays in
    cache; `slots` has room for four times the largest. A hash only picks where to compare bytes.
    """
    cdef Py_ssize_t group, place, at, row, length, other_length, mask
    cdef const uint8_t* own
    cdef const uint8_t* other
    cdef uint64_t code
    cdef Ids ids
    ids.data[0], ids.offsets[0] = &first_data[0], &first_offsets[0]
    ids.data[1], ids.offsets[1] = &data[0], &offsets[0]
    ids.split = first_offsets.shape[0] - 1
    with nogil:
        for group in range(edges.shape[0] - 1):
            mask = 0
            while mask < 2 * (edges[group + 1] - edges[group]) - 1:
                mask = 2 * mask + 1
            for at in range(mask + 1):
                slots[at] = -1
            for place in range(edges[group], edges[group + 1]):
                row, code = order[place], 0
                own = id_of(&ids, row, &length)
                for at in range(length):
                    code = (code + own[at]) * 0x9E3779B97F4A7C15ULL
                at = (code >> 32) & mask
                while slots[at] >= 0:
                    other = id_of(&ids, slots[at], &other_length)
                    if other_length == length and not memcmp(own, other, length):
                        break
                    at = (at + 1) & mask
                earlier[row] = slots[at]
                slots[at] = row
