"""A distribution sort of keys: each is put near its place by arithmetic, with no comparison."""

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from rocsolid._core.common cimport BATCH, key_t

cdef enum:
    FEW = 16  # Keys that are sorted by insertion.
    STRIDE = FEW // 2


cdef inline uint64_t cell_of(uint64_t key, uint64_t low, uint64_t high, int shift) noexcept nogil:
    return (min(max(key, low), high) - low) >> shift


def deal(
    const key_t[::1] keys, uint64_t low, uint64_t high, int shift, const uint16_t[::1] buckets,
    int64_t[::1] places, key_t[::1] out,
):
    """Write each key at its bucket's next place. With no `out`, that only counts them.

    Keys from `low` to `high` fall in cells of 2 ** shift, and `buckets` has that of each cell.
    """
    cdef Py_ssize_t number, at, size, count = keys.shape[0]
    cdef key_t batch[BATCH]
    cdef Py_ssize_t bucket[BATCH]
    cdef int64_t place[BATCH]
    cdef bint writes = out is not None
    memset(place, 0, sizeof(place))
    with nogil:
        for number in range((count + BATCH - 1) // BATCH):
            size = min(BATCH, count - number * BATCH)
            for at in range(BATCH):
                batch[at] = keys[min(number * BATCH + at, count - 1)]
                bucket[at] = buckets[cell_of(batch[at], low, high, shift)]
            for at in range(BATCH):
                if at < size:
                    place[at] = places[bucket[at]]
                    places[bucket[at]] = place[at] + 1
            for at in range(BATCH):
                if writes and at < size:
                    out[place[at]] = batch[at]


def sort(key_t[::1] keys, const int64_t[::1] edges, key_t[::1] spare, uint32_t[::1] slots):
    """Sort each stretch between two edges. None is longer than `spare`; `slots` is scratch too."""
    cdef Py_ssize_t at, count
    with nogil:
        for at in range(edges.shape[0] - 1):
            count = edges[at + 1] - edges[at]
            if count:
                sort_in_place(&keys[edges[at]], &spare[0], count, &slots[0], slots.shape[0])


cdef void sort_in_place(
    key_t* keys, key_t* spare, Py_ssize_t count, uint32_t* slots, uint64_t room
) noexcept nogil:
    """Spread the keys over even slots of their range, and sort any crowded slot likewise.

    Every key is then fewer than FEW places from its own. A slot spans at most a quarter of the
    range, so the depth is bounded.
    """
    cdef key_t low = keys[0], high = keys[0]
    cdef Py_ssize_t at, start, stop
    cdef int shift = 0
    cdef uint64_t most = min(room, <uint64_t>(3 * count))
    if count <= FEW:
        insert(keys, keys, count)
        return
    for at in range(count):
        low, high = min(low, keys[at]), max(high, keys[at])
    if low == high:
        return
    while (high - low) >> shift >= most:
        shift += 1
    if spread(keys, spare, count, slots, ((high - low) >> shift) + 1, low, shift) >= FEW and shift:
        at = 0
        while at + STRIDE < count:
            start, stop = at, at + STRIDE
            at = stop
            if (spare[start] - low) >> shift == (spare[stop] - low) >> shift:
                most = (spare[start] - low) >> shift
                while start and (spare[start - 1] - low) >> shift == most:
                    start -= 1
                while stop < count and (spare[stop] - low) >> shift == most:
                    stop += 1
                sort_in_place(spare + start, keys + start, stop - start, slots, room)
                at = stop
    if shift:
        insert(spare, keys, count)
    else:
        memcpy(keys, spare, count * sizeof(key_t))


cdef inline uint32_t spread(
    const key_t* keys, key_t* out, Py_ssize_t count, uint32_t* slots, Py_ssize_t used, key_t low,
    int shift,
) noexcept nogil:
    """Copy the keys in the order of their slots, and give the size of the fullest."""
    cdef Py_ssize_t number, at, whole = count // BATCH * BATCH
    cdef uint32_t total = 0, size, fullest = 0
    cdef key_t batch[BATCH]
    cdef uint32_t place[BATCH]
    memset(slots, 0, used * sizeof(uint32_t))
    for number in range(count // BATCH):
        for at in range(BATCH):
            batch[at] = keys[number * BATCH + at]
        for at in range(BATCH):
            slots[(batch[at] - low) >> shift] += 1
    for at in range(whole, count):
        slots[(keys[at] - low) >> shift] += 1
    for at in range(used):
        size = slots[at]
        total, fullest = total + size, max(fullest, size)
        slots[at] = total
    for at in range(whole, count):
        slots[(keys[at] - low) >> shift] -= 1
        out[slots[(keys[at] - low) >> shift]] = keys[at]
    for number in range(count // BATCH):
        for at in range(BATCH):
            batch[at] = keys[number * BATCH + at]
        for at in range(BATCH):
            place[at] = slots[(batch[at] - low) >> shift] - 1
            slots[(batch[at] - low) >> shift] = place[at]
        for at in range(BATCH):
            out[place[at]] = batch[at]
    return fullest


cdef inline void insert(const key_t* keys, key_t* out, Py_ssize_t count) noexcept nogil:
    """Insertion sort into `out`, which may be `keys`.

    The three greatest so far are kept in registers, where a key finds its place with no branch.
    """
    cdef key_t first = 0, second = 0, third = 0, key, least, settled = 0
    cdef Py_ssize_t at, to
    for at in range(count):
        key = keys[at]
        least, first = min(first, key), max(first, key)
        first, key = min(second, first), max(second, first)
        second, third = min(third, key), max(third, key)
        if at < 3:
            continue
        if least >= settled:
            out[at - 3] = settled = least
            continue
        to = at - 3
        while to and out[to - 1] > least:
            out[to] = out[to - 1]
            to -= 1
        out[to] = least
    out[count - 1] = third
    if count > 1:
        out[count - 2] = second
    if count > 2:
        out[count - 3] = first
