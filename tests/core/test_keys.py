import brute
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocsolid._core.keys import USUAL_CODECS, Codec, Scores, order_rows, packed_keys


def check_order(scores, groups, lower_is_positive=True):
    order, last = order_rows(Scores.of(scores), lower_is_positive, groups)
    assert sorted(order) == list(range(len(scores)))
    sign = 1 if lower_is_positive else -1
    pairs = [(g, sign * s) for g, s in zip(groups[order], scores[order].tolist(), strict=True)]
    assert pairs == sorted(pairs)
    assert last.tolist() == [a != b for a, b in zip(pairs, [*pairs[1:], None], strict=True)]


@given(brute.rows(weights=False), st.booleans())
def test_rows_are_ordered_within_groups(blocks, rows, lower):
    check_order(rows.s, np.unique(rows.y, return_inverse=True)[1], lower)


@pytest.mark.parametrize("run", [2, 24, 25, 3000])
def test_scores_that_differ_only_in_bits_that_the_keys_lack(blocks, run):
    rng = np.random.default_rng(run)
    steps = rng.integers(0, run, run) << rng.choice([0, 9], run)
    close = (np.float64(0.7).view(np.int64) + steps).view(np.float64)
    scores = rng.permutation([*close, *-close, 1e300, -1e300, 5e-324, 0.0, -0.0, np.inf])
    check_order(scores, np.arange(len(scores)) % 2)
    check_order(scores, np.zeros(len(scores), int), False)


@given(brute.rows(weights=False), st.booleans())
def test_packed_keys_give_back_each_score_with_its_label(blocks, rows, lower):
    codec = Codec.of(Scores.of(rows.s), lower)
    if codec.span >> 63:
        assert rows.s.itemsize == 8
        return
    keys = packed_keys(rows.y.astype(np.uint8), rows.s, codec)
    found = list(zip(codec.decode(keys >> 1).tolist(), (keys & 1).tolist(), strict=True))
    given = zip(rows.s.tolist(), rows.y.tolist(), strict=True)
    assert found == sorted(given, key=lambda row: (row[0] if lower else -row[0], row[1]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("lower", [False, True])
def test_the_usual_codecs_refuse_what_they_cannot_hold(blocks, dtype, lower):
    (unsigned, signed), limits = USUAL_CODECS[np.dtype(dtype), lower], np.finfo(dtype)
    tiny = limits.tiny, limits.smallest_subnormal
    far = [sign * odd for odd in (np.inf, limits.max, *tiny) for sign in (1, -1)]
    labels = np.arange(20) % 2
    for codec, least, misfits in ((unsigned, 0, [-0.0, -1, np.inf, *far[1::2]]), (signed, -3, far)):
        scores = np.linspace(least, 3, 20, dtype=dtype)
        assert packed_keys(labels, scores, codec) is not None
        for here in np.arange(20) == np.array([[0], [11], [19]]):
            for odd in (np.nan, -np.nan, *misfits):
                assert packed_keys(labels, np.where(here, dtype(odd), scores), codec) is None
            for label in (2, -1, 256, 1 << 62):
                assert packed_keys(np.where(here, label, labels), scores, codec) is None
