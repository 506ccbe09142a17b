"""Narrow bins of the logit, and the two weighted rows that stand in for each."""

from libc.float cimport DBL_EPSILON
from libc.math cimport fabs, ldexp, sqrt
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from rocsolid._core.common cimport prefetch

cdef enum:
    CHUNK = 64


def odds(const double[::1] probabilities, double[::1] out):
    """Write the odds of each probability, and say whether any probability is 0 or 1."""
    cdef Py_ssize_t row
    cdef double p, variance
    cdef uint64_t code, borrowed = 0
    with nogil:
        for row in range(probabilities.shape[0]):
            p = probabilities[row]
            out[row], variance = p / (1 - p), fabs(p * (1 - p))
            memcpy(&code, &variance, 8)
            borrowed |= code - 1  # That sets the top bit only for 0, and needs no branch.
    return borrowed >> 63 == 1


cdef inline uint64_t bin_of(double gap, double scale, double farthest, int bits) noexcept nogil:
    """The bin of a negative that is `gap` from the centre. A positive's is the next."""
    cdef uint64_t code, sign
    cdef double far = 1 + fabs(gap) * scale
    far = min(far, farthest)
    memcpy(&code, &far, 8)
    memcpy(&sign, &gap, 8)
    return 4 * ((code - (<uint64_t>1023 << 52)) >> (52 - bits)) + 2 * (sign >> 63)


def add_powers(
    const double[::1] logits, const uint8_t[::1] outcomes, const double[:] weight,
    const uint32_t[::1] groups, const double[:, ::1] grids, int bits,
    int32_t[:, ::1] slots, double[:, ::1] sums,
):
    """Add each row to its bin's line of `sums`, and give the number of lines used.

    A group's grid is a centre and 1 / spread. A bin is an outcome, a side of the centre, and the
    exponent and leading `bits` of 1 + distance / spread. `slots[group, bin]` starts as -1, and
    becomes the bin's line. A line holds Σ w dᵏ for k from 0 to 3, and then the bin's first logit.
    The distance d is from that logit, so that a tie has no spread at all.
    """
    cdef Py_ssize_t number, at, start, size, group, used = 0, count = logits.shape[0]
    cdef uint64_t width = slots.shape[1]
    cdef double d, w, centre = grids[0, 0], scale = grids[0, 1]
    cdef double farthest = ldexp(1 - DBL_EPSILON, width >> (bits + 2))
    cdef const double* x
    cdef double* line
    cdef double* lines[CHUNK]
    cdef uint64_t bins[CHUNK]
    cdef int32_t* slot
    cdef bint grouped = groups is not None
    with nogil:
        for number in range((count + CHUNK - 1) // CHUNK):
            start = number * CHUNK
            x, size = &logits[start], min(CHUNK, count - start)
            if grouped:
                for at in range(size):
                    group = groups[start + at]
                    bins[at] = bin_of(x[at] - grids[group, 0], grids[group, 1], farthest, bits)
                    bins[at] += group * width
                    prefetch(&slots[0, 0] + bins[at])
            else:
                for at in range(size):
                    bins[at] = bin_of(x[at] - centre, scale, farthest, bits)
            for at in range(size):
                slot = &slots[0, 0] + bins[at] + (outcomes[start + at] != 0)
                if slot[0] < 0:
                    slot[0], line = used, &sums[used, 0]
                    line[0], line[1], line[2], line[3], line[4] = 0, 0, 0, 0, x[at]
                    used += 1
                lines[at] = &sums[0, 0] + 5 * <Py_ssize_t>slot[0]
                prefetch(lines[at])
            for at in range(size):
                line, w = lines[at], weight[start + at]
                d = x[at] - line[4]
                line[0] += w
                line[1] += w * d
                line[2] += w * (d * d)
                line[3] += w * d * (d * d)
    return used


def nodes(
    const double[:, ::1] sums, const int32_t[:, ::1] slots,
    double[::1] logits, double[::1] weight, uint32_t[::1] owned,
):
    """Write the one or two rows that have each line's four sums, and give their number.

    They come group by group, and each is `owned` by 2 × group + outcome.
    """
    cdef Py_ssize_t slot, line, owner, used = 0, width = slots.shape[1]
    cdef double total, mean, second, variance, shift, below, above
    with nogil:
        for slot in range(slots.shape[0] * width):
            line = (&slots[0, 0])[slot]
            if line < 0 or not sums[line, 0]:
                continue
            total, owner = sums[line, 0], 2 * (slot // width) + (slot & 1)
            mean, second = sums[line, 1] / total, sums[line, 2] / total
            variance = second - mean * mean
            logits[used], weight[used], owned[used] = sums[line, 4] + mean, total, owner
            if variance > 1e-10 * second:  # Anything less is rounding.
                shift = (sums[line, 3] / total - mean * (3 * variance + mean * mean)) / variance / 2
                above = fabs(shift) + sqrt(shift * shift + variance)
                below = variance / above
                if shift < 0:
                    below, above = above, below
                logits[used], logits[used + 1] = logits[used] - below, logits[used] + above
                weight[used] = total * above / (below + above)
                weight[used + 1], owned[used + 1] = total * below / (below + above), owner
                used += 1
            used += 1
    return used
