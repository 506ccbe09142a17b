import brute
from hypothesis import given

from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordering import order_rows


@given(brute.rows(weights=False))
def test_rows_are_ordered_within_groups(blocks, rows):
    codec = codec_for(rows.s, rows.s.min(), rows.s.max(), True)
    order, last = order_rows(rows.s, codec, rows.y)
    pairs = list(zip(rows.y[order].tolist(), rows.s[order].tolist(), strict=True))
    assert pairs == sorted(pairs)
    assert last.tolist() == [a != b for a, b in zip(pairs, [*pairs[1:], None], strict=True)]
