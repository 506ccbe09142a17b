# What the loops share: their types, the code of a score, and the layout of a table of cells.

from libc.stdint cimport int64_t, uint32_t, uint64_t

ctypedef fused bits_t:  # A score's bits.
    uint32_t
    uint64_t

ctypedef fused key_t:
    uint32_t
    uint64_t

ctypedef fused weight_t:
    int64_t
    double

# A key's lowest bits. Only a key that holds its row's number has room for LAST.
cdef enum:
    POSITIVE = 1
    LAST = 2
    FLAG_BITS = 2

# The columns of a table of cells, which `cells.py` describes.
cdef enum:
    GAP
    TIED
    POS

cdef extern from *:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    #define prefetch(address) ((void) 0)
    static int lowest_bit(unsigned __int64 word) {
        unsigned long place;
        _BitScanForward64(&place, word);
        return (int) place;
    }
    #else
    #define prefetch(address) __builtin_prefetch(address)
    #define lowest_bit(word) __builtin_ctzll(word)
    #endif
    """
    void prefetch(const void* address) nogil
    int lowest_bit(uint64_t word) nogil

# A processor may hold back every load until it knows where the stores before it go. So a loop whose
# stores go where its data says first reads a BATCH of that data, and only then writes.
cdef enum:
    BATCH = 8
    PREFETCH_AHEAD = 128

# `keys.Codec` says what these mean.
cdef struct Codec:
    uint64_t magnitude
    uint64_t sign
    uint64_t gap
    uint64_t best
    uint64_t flip
    uint64_t width
    uint64_t span


cdef inline Codec codec_from(tuple words):
    return Codec(words[0], words[1], words[2], words[3], words[4], words[5], words[6])


cdef inline uint64_t code_of(uint64_t bits, Codec codec) noexcept nogil:
    # With a mask m of all ones or all zeros, (x ^ m) - m is -x or x.
    cdef uint64_t negative, level = bits & codec.magnitude
    if codec.sign:
        negative = -<uint64_t>((bits & codec.sign) != 0)
        level = ((max(level, codec.gap) - codec.gap) ^ negative) - negative
    return (((level - codec.best) ^ codec.flip) - codec.flip) & codec.width
