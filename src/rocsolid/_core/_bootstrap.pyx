"""Draw rows with replacement."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t


cdef inline uint64_t mixed(uint64_t state) noexcept nogil:
    """The output function of SplitMix64, by Steele, Lea and Flood."""
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ state >> 27) * 0x94D049BB133111EBULL
    return state ^ state >> 31


def add_draws(const uint32_t[::1] cells, uint64_t seed, uint8_t[::1] times, int64_t[::1] out):
    """Draw as many rows as there are, fewer than 2³², and count each in `out[cells[row]]`.

    32 random bits times the number of rows has a row in its high word. Products whose low word is
    under 2³² mod rows are passed over, which leaves every row exactly as likely (Lemire).

    `times` has a zero for each row. The draws are first counted there, which fits the cache far
    better than `out` does. The chance that a given row is drawn 256 times is below 1e-500.
    """
    cdef uint64_t rows = cells.shape[0], left = rows, bits, product, row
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
                    times[product >> 32] += 1
                    left -= 1
        for row in range(rows):
            out[cells[row]] += times[row]
