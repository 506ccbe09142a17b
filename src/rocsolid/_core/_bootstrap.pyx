"""Draw rows with replacement."""

from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef inline uint64_t mixed(uint64_t state) noexcept nogil:
    """The output function of SplitMix64, by Steele, Lea and Flood."""
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ state >> 27) * 0x94D049BB133111EBULL
    return state ^ state >> 31


def add_draws(const uint32_t[::1] cells, uint64_t seed, int64_t[::1] out):
    """Draw as many rows as there are, fewer than 2³², and count each in `out[cells[row]]`.

    32 random bits times the number of rows has a row in its high word. Products whose low word is
    under 2³² mod rows are passed over, which leaves every row exactly as likely (Lemire).
    """
    cdef uint64_t rows = cells.shape[0], left = rows, bits, product
    cdef uint32_t unfair = <uint32_t>((<uint64_t>1 << 32) % rows)
    cdef int _half
    with nogil:
        while left:
            seed += 0x9E3779B97F4A7C15ULL
            bits = mixed(seed)
            for _half in range(2):
                product = (bits & 0xFFFFFFFFU) * rows
                bits >>= 32
                if left and <uint32_t>product >= unfair:
                    out[cells[product >> 32]] += 1
                    left -= 1
