"""Both ways to a table of cells, and the areas and influences of its rows, against brute force."""

from fractions import Fraction

import brute
import numpy as np
import pytest
from brute import close
from hypothesis import given

from rocsolid._core.areas import Layout, cell_influences, table_areas
from rocsolid._core.cells import GAP, POS, TIED, RocCells
from rocsolid._core.keys import Scores
from rocsolid._core.placed_scores import PlacedScores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights


def brute_cells(y, s, w):
    w = np.ones(len(y), int) if w is None else w
    cells, above = [], np.ones(len(y), bool)
    for score in np.unique(s[y])[::-1]:
        tie = s == score
        cells.append([w[above & (s > score)].sum(), w[tie & ~y].sum(), w[tie & y].sum()])
        above = s < score
    return np.array([*cells, [w[above].sum(), 0, 0]])


def check_cells(y, s, w):
    scores, weights, expected = Scores.of(s), Weights(w), brute_cells(y, s, w)
    for numbered in (False, True):
        ordered = SortedScores.of(y, scores, False, weights, numbered=numbered)
        assert ordered.all_cells() == close(expected)
    placed = PlacedScores(y[:, None].nonzero(), Scores.of(s[:, None]), False, weights)
    assert placed.cells(0).weight == close(expected)


@given(brute.rows())
def test_sorting_and_placing_give_the_same_cells(blocks, rows):
    check_cells(rows.y.astype(bool), rows.s, rows.w)


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 1])
def test_a_tie_anywhere_among_many_distinct_scores(share):
    y = np.random.default_rng(0).random(200) < share
    for place in range(0, 200, 1 if 0 < share < 1 else 9):
        scores = -np.arange(200.0)
        scores[place : place + 2 + place % 3] = -place
        check_cells(y, scores, None)


def test_pairs_beyond_64_bits():
    cells = np.array([[2**58 + 1, 2**33 + 3, 2**59 - 1], [5, 2**40, 2**32], [2**57, 0, 0]])
    (gap, tied, pos), (gap2, tied2, pos2), (below, _, _) = cells.tolist()
    right = pos * (Fraction(tied, 2) + gap2 + tied2 + below) + pos2 * (Fraction(tied2, 2) + below)
    pairs = (pos + pos2) * (gap + tied + gap2 + tied2 + below)
    assert table_areas(cells)[0] == float(right / pairs)


@pytest.mark.parametrize("seed", range(5))
def test_influences_are_derivatives_by_the_weights(seed):
    weight = np.random.default_rng(seed).uniform(0.5, 3, (6, 3))
    weight[-1, TIED:] = 0
    cells = RocCells.of(weight)
    layout = Layout.of(np.zeros(1, int), cells.totals())
    (auc, ap), (pos, neg) = table_areas(weight), layout.whole[0]
    centre = np.array([[[1 - auc, ap], [1 - auc, 0]]])
    scale = np.array([[[-1 / pos, 1 / pos], [-1 / neg, 1 / pos]]])
    found = cell_influences(cells, layout.context, centre, scale)
    for line, cell in [(5, GAP), *((line, cell) for line in range(5) for cell in (GAP, TIED, POS))]:
        step = np.zeros_like(weight)
        step[line, cell] = 1e-6
        slope = np.subtract(table_areas(weight + step), table_areas(weight - step)) / 2e-6
        assert found[line, cell] == pytest.approx(slope, abs=1e-8)
