"""Where one ROC curve lies above another.

A curve is given as its pieces that are not upright, in order. Each runs from its own start to the
next one's.
"""

from rocsolid._core.common cimport GAP, POS, TIED, weight_t

cdef enum:
    START
    HEIGHT
    SLOPE


def sloping_pieces(
    const weight_t[:, ::1] cells, double tp, double fp, double pos, double neg, double[:, ::1] out,
):
    """Write the pieces of cells that lie below `tp` of `pos` and `fp` of `neg`, and count them."""
    cdef Py_ssize_t line, count = 0
    cdef double per_pos = 1 / pos, per_neg = 1 / neg
    with nogil:
        for line in range(cells.shape[0]):
            out[count, START], out[count, HEIGHT], out[count, SLOPE] = fp * per_neg, tp * per_pos, 0
            count += cells[line, GAP] > 0
            fp += cells[line, GAP]
            if cells[line, TIED] > 0:
                out[count, START], out[count, HEIGHT] = fp * per_neg, tp * per_pos
                out[count, SLOPE] = cells[line, POS] * per_pos / (cells[line, TIED] * per_neg)
                count += 1
                fp += cells[line, TIED]
            tp += cells[line, POS]
    return count


cdef inline double height(const double* piece, double fpr) noexcept nogil:
    return piece[HEIGHT] + piece[SLOPE] * (fpr - piece[START])


def leads(
    const double[:, ::1] first, const double[:, ::1] second, double low, double end,
    double rounding,
):
    """The stretches of FPR from `low` to `end` in which the same curve stays ahead.

    Each is (low, high, area), the area being positive where the first curve leads. Between
    neighbouring starts both curves are straight, so the gaps at the two ends tell everything.
    Widths and gaps within `rounding` count as none.
    """
    cdef Py_ssize_t a = 0, b = 0, part
    cdef double a_end, b_end, high, left, right, area, lead_low = 0, lead_high = 0, lead_area = 0
    cdef double cuts[3]
    cdef double areas[2]
    found = []
    with nogil:
        while low < end:
            a_end = first[a + 1, START] if a + 1 < first.shape[0] else end
            b_end = second[b + 1, START] if b + 1 < second.shape[0] else end
            high = max(min(a_end, b_end, end), low)
            if high - low > rounding:
                left = height(&first[a, 0], low) - height(&second[b, 0], low)
                right = height(&first[a, 0], high) - height(&second[b, 0], high)
                left, right = left * (abs(left) > rounding), right * (abs(right) > rounding)
                cuts[0], cuts[1], cuts[2] = low, high, high
                areas[0] = (left + right) * (high - low) / 2
                if left * right < 0:
                    cuts[1] = low + (high - low) * left / (left - right)
                    areas[0], areas[1] = left * (cuts[1] - low) / 2, right * (high - cuts[1]) / 2
                for part in range(1 + (left * right < 0)):
                    area = areas[part]
                    if area * lead_area < 0:
                        with gil:
                            found.append((lead_low, lead_high, lead_area))
                        lead_area = 0
                    if area:
                        lead_low = lead_low if lead_area else cuts[part]
                        lead_high = cuts[part + 1]
                        lead_area += area
            a += a_end <= high
            b += b_end <= high
            low = high
    if lead_area:
        found.append((lead_low, lead_high, lead_area))
    return found
