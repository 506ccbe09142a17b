"""Narrow bins of the logit, and the two weighted rows that stand in for each."""

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    CHUNK = 64


def add_powers(
    const double[::1] logits, const uint8_t[::1] outcomes, const double[:] weight,
    const uint32_t[::1] groups, const double[:, ::1] grids, int bits,
    int32_t[:, ::1] slots, double[:, ::1] sums, uint32_t[::1] owners,
):
    """Add each row to its bin's line of `sums`, and give the number of lines used.

    A group's grid is a centre and 1 / spread. A bin is an outcome, a side of the centre, and the
    exponent and leading `bits` of 1 + distance / spread. `slots[group, bin]` starts as -1, and
    becomes the bin's line. A line holds Σ w dᵏ for k from 0 to 3, and then the bin's first logit.
    The distance d is from that logit, so that a tie has no spread at all. A line's owner is
    2 × group + outcome.
    """
    cdef Py_ssize_t number, row, at, start, size, group, used = 0, count = logits.shape[0]
    cdef uint64_t code, sign, width = slots.shape[1], one = <uint64_t>1023 << bits
    cdef double d, w, far
    cdef double* line
    cdef double* lines[CHUNK]
    cdef uint64_t bins[CHUNK]
    cdef int32_t* slot
    cdef bint grouped = groups is not None
    with nogil:
        for number in range((count + CHUNK - 1) // CHUNK):
            start = number * CHUNK
            size = min(CHUNK, count - start)
            for at in range(size):
                group = groups[start + at] if grouped else 0
                d = logits[start + at] - grids[group, 0]
                far = 1 + fabs(d) * grids[group, 1]
                memcpy(&code, &far, 8)
                memcpy(&sign, &d, 8)
                code = min(4 * ((code >> (52 - bits)) - one), width - 4)
                bins[at] = group * width + code + 2 * (sign >> 63) + (outcomes[start + at] != 0)
            for at in range(size):
                slot = &slots[0, 0] + bins[at]
                if slot[0] < 0:
                    slot[0], sums[used, 4] = used, logits[start + at]
                    sums[used, 0] = sums[used, 1] = sums[used, 2] = sums[used, 3] = 0
                    owners[used] = 2 * (bins[at] // width) + (bins[at] & 1)
                    used += 1
                lines[at] = &sums[slot[0], 0]
            for at in range(size):
                line, row = lines[at], start + at
                w, d = weight[row], logits[row] - line[4]
                line[0] += w
                line[1] += w * d
                line[2] += w * (d * d)
                line[3] += w * d * (d * d)
    return used


def nodes(
    const double[:, ::1] sums, const uint32_t[::1] owners,
    double[::1] logits, double[::1] weight, uint32_t[::1] owned,
):
    """Write the one or two rows that have each line's four sums, and give their number."""
    cdef Py_ssize_t line, used = 0
    cdef double total, mean, second, variance, shift, below, above
    with nogil:
        for line in range(sums.shape[0]):
            total = sums[line, 0]
            if not total:
                continue
            mean, second = sums[line, 1] / total, sums[line, 2] / total
            variance = second - mean * mean
            logits[used], weight[used], owned[used] = sums[line, 4] + mean, total, owners[line]
            if variance > 1e-10 * second:  # Anything less is rounding.
                shift = (sums[line, 3] / total - mean * (3 * variance + mean * mean)) / variance / 2
                above = fabs(shift) + sqrt(shift * shift + variance)
                below = variance / above
                if shift < 0:
                    below, above = above, below
                logits[used], logits[used + 1] = logits[used] - below, logits[used] + above
                weight[used] = total * above / (below + above)
                weight[used + 1], owned[used + 1] = total * below / (below + above), owners[line]
                used += 1
            used += 1
    return used
