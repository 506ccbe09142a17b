"""Labels to bytes, scores to sort keys, and the repair of keys too short for the whole score."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from rocsolid._core.common cimport (
    BATCH, FLAG_BITS, LAST, PREFETCH_AHEAD, Codec, bits_t, code_of, codec_from, key_t, prefetch,
)

ctypedef fused label_t:
    uint8_t
    int64_t

ctypedef fused wide_t:
    uint16_t
    uint32_t
    uint64_t

cdef enum:
    SHORT_RUN = 24


def narrow(const wide_t[::1] labels, uint8_t[::1] out):
    """Write each label's lowest byte, and say whether that is all of every label."""
    cdef Py_ssize_t row
    cdef wide_t seen = 0
    with nogil:
        for row in range(labels.shape[0]):
            seen |= labels[row]
            out[row] = <uint8_t>labels[row]
    return seen < 256


def pack(const bits_t[::1] scores, const label_t[::1] labels, tuple words, key_t[::1] out):
    """Write each row's code and label as one key.

    Returns whether every label is 0 or 1 and the codec holds every score.
    """
    cdef Codec codec = codec_from(words)
    cdef Py_ssize_t row
    cdef uint64_t code, magnitude, misfits = 0, labels_seen = 0
    with nogil:
        for row in range(scores.shape[0]):
            code, magnitude = code_of(scores[row], codec), scores[row] & codec.magnitude
            # A difference that is negative has its top bit set.
            misfits |= code | codec.span - code | (magnitude - 1 - codec.gap) & -magnitude
            labels_seen |= <uint64_t>labels[row]
            out[row] = <key_t>(code << 1 | <uint64_t>labels[row])
    return not misfits >> 63 and labels_seen <= 1


def pack_numbered(
    const bits_t[::1] scores, const uint8_t[::1] labels, const uint32_t[::1] groups, tuple words,
    uint64_t first_row, int row_bits, int code_bits, int dropped, uint64_t[::1] out,
):
    """Write keys of: the group, the code less its `dropped` bits, the row's number, the flags."""
    cdef Codec codec = codec_from(words)
    cdef Py_ssize_t row
    cdef uint64_t key
    cdef bint grouped = groups is not None
    with nogil:
        for row in range(scores.shape[0]):
            key = code_of(scores[row], codec) >> dropped
            if grouped:
                key |= <uint64_t>groups[row] << code_bits
            out[row] = (key << row_bits | (first_row + row)) << FLAG_BITS | labels[row]


def split(const key_t[::1] keys, uint64_t pivot, key_t[::1] out):
    """Copy the keys, those below `pivot` first, and say how many those are.

    A key is written at both ends and only one end moves on, so there is no branch to mispredict.
    """
    cdef Py_ssize_t number, start, at, is_low, last = keys.shape[0] - 1, low = 0, high = last
    cdef key_t batch[BATCH]
    with nogil:
        for number in range((last + BATCH) // BATCH):
            start = number * BATCH
            for at in range(BATCH):
                batch[at] = keys[min(start + at, last)]
            for at in range(BATCH):
                if start + at <= last:
                    out[low] = out[high] = batch[at]
                    is_low = batch[at] < pivot
                    low += is_low
                    high += is_low - 1
    return low


def mark_ties(uint64_t[::1] keys, const bits_t[::1] scores, tuple words, int row_bits, bint whole):
    """Set LAST on the last row of each tie, in sorted keys from `pack_numbered`.

    Unless the keys hold `whole` codes, a run of keys that agree above the row's number may hold
    several scores, and the scores themselves settle it. A long run of that kind gets keys with
    further bits of its codes. It is returned as (start, stop, whole), to be sorted and marked anew.
    """
    cdef Codec codec = codec_from(words)
    cdef int shift = row_bits + FLAG_BITS, dropped
    cdef uint64_t rows = (<uint64_t>1 << row_bits) - 1, code, least, most, key
    cdef uint64_t codes[SHORT_RUN]
    cdef Py_ssize_t start, stop = 0, at, to, count = keys.shape[0]
    unsettled = []
    with nogil:
        while stop < count:
            start = stop
            stop += 1
            while stop < count and not (keys[stop] ^ keys[start]) >> shift:
                stop += 1
            if whole or stop - start == 1:
                keys[stop - 1] |= LAST
            elif stop - start <= SHORT_RUN:
                for at in range(stop - start):  # An insertion sort.
                    key, to = keys[start + at], at
                    code = code_of(scores[key >> FLAG_BITS & rows], codec)
                    while to and codes[to - 1] > code:
                        codes[to], keys[start + to] = codes[to - 1], keys[start + to - 1]
                        to -= 1
                    codes[to], keys[start + to] = code, key
                for at in range(stop - start):
                    if start + at + 1 == stop or codes[at] != codes[at + 1]:
                        keys[start + at] |= LAST
            else:
                least, most = codec.span, 0
                for at in range(start, stop):
                    code = code_of(scores[keys[at] >> FLAG_BITS & rows], codec)
                    least, most = min(least, code), max(most, code)
                if least == most:
                    keys[stop - 1] |= LAST
                    continue
                dropped = 0
                while (most - least) >> dropped >> (64 - shift):
                    dropped += 1
                for at in range(start, stop):
                    code = code_of(scores[keys[at] >> FLAG_BITS & rows], codec) - least
                    keys[at] = code >> dropped << shift | keys[at] & ((<uint64_t>1 << shift) - 1)
                with gil:
                    unsettled.append((start, stop, dropped == 0))
    return unsettled


def gather(const uint64_t[::1] keys, int row_bits, const uint64_t[::1] values, uint64_t[::1] out):
    """Write the value, of any 8-byte type, of each key's row."""
    cdef uint64_t rows = (<uint64_t>1 << row_bits) - 1
    cdef Py_ssize_t at, last = keys.shape[0] - 1
    with nogil:
        for at in range(last + 1):
            prefetch(&values[keys[min(at + PREFETCH_AHEAD, last)] >> FLAG_BITS & rows])
            out[at] = values[keys[at] >> FLAG_BITS & rows]
