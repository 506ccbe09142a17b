"""What the sampled cells of two columns show of how those go together."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from rocsolid._core.areas import AUC, table_areas
from rocsolid._core.keys import Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.results.types import Array
from rocsolid.tables.roles.profile import Profile

ENOUGH_ROWS = 20  # With fewer, chance alone could make any two columns agree.
_SURE = 2.5  # Standard deviations.
_ROUNDING = 0.02


def one_to_one(first: Array, second: Array) -> bool:
    """Whether two columns of codes only rename the same two or more classes."""
    pairs = len(set(zip(first.tolist(), second.tolist(), strict=True)))
    return pairs == len(set(first.tolist())) == len(set(second.tolist())) > 1


def are_one_column(first: Profile, second: Profile) -> bool:
    """Whether two columns say the same, perhaps in other spellings.

    The same spellings in other rows are no renaming: one column is then the other's opposite.
    """
    shared = not first.classes.isdisjoint(second.classes)
    return one_to_one(first.codes, second.codes) and (not shared or agreement(first, second) == 1)


def agreement(first: Profile, second: Profile) -> float:
    """The share of rows in which two columns name the same class."""
    same = sum(a == b for a, b in zip(first.labels, second.labels, strict=True))
    return same / max(len(first.labels), 1)


def is_cut(codes: Array, scores: Array) -> bool:
    """Whether two classes are just the scores above a threshold and those below it."""
    known = (codes >= 0) & ~np.isnan(scores)
    sides = [scores[known & (codes == code)] for code in range(2)]
    if codes.max(initial=0) != 1 or min(map(len, sides)) < 2 or known.sum() < ENOUGH_ROWS:
        return False
    low, high = sorted(sides, key=np.min)
    return bool(low.max() <= high.min() and low.min() < low.max() and high.min() < high.max())


def parting(codes: Array, values: Array) -> float:
    """How well numbers part two classes: their AUC, in whichever direction is the greater."""
    cells = SortedScores.of(codes == 1, Scores.of(values), False).all_cells()
    return 0.5 + abs(table_areas(cells)[AUC] - 0.5)


def bears_on(codes: Array, values: Array) -> bool:
    """Whether numbers differ between classes beyond chance, by Kruskal and Wallis's test."""
    known = (codes >= 0) & ~np.isnan(values)
    _, place, ties = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(ties) < 2:
        return False
    ranks = (ties.cumsum() - ties / 2)[place] - len(place) / 2
    _, group, sizes = np.unique(codes[known], return_inverse=True, return_counts=True)
    explained = (np.bincount(group, ranks) ** 2 / sizes).sum() / (ranks**2).sum()
    return _is_large((len(ranks) - 1) * explained, len(sizes) - 1)


def are_associated(first: Array, second: Array) -> bool:
    """Whether two columns of codes depend on each other beyond chance, by Pearson's test."""
    known = (first >= 0) & (second >= 0)
    if not known.any():
        return False
    (a, b), both = np.unique([first[known], second[known]], axis=1, return_counts=True)
    rows, columns = np.bincount(a, both), np.bincount(b, both)
    statistic = both.sum() * ((both**2 / rows[a] / columns[b]).sum() - 1)
    return _is_large(statistic, (len(np.unique(a)) - 1) * (len(np.unique(b)) - 1))


def _is_large(chi_squared: float, degrees: float) -> bool:
    if degrees < 1:
        return False
    variance = 2 / (9 * degrees)  # Wilson and Hilferty: the cube root is nearly normal.
    return math.cbrt(chi_squared / degrees) > 1 - variance + _SURE * math.sqrt(variance)


def side_by_side(columns: Iterable[Profile]) -> Array:
    """Columns of numbers as a matrix."""
    return np.array([column.numbers for column in columns]).T


def add_up_to_one(scores: Array) -> bool:
    """Whether nearly every row is a distribution: as shares, percentages or logarithms."""
    rows = scores[~np.isnan(scores).any(axis=1)].clip(-1e100, 1e100)
    totals = rows.sum(axis=1), rows.sum(axis=1) / 100, np.exp(rows.clip(max=1)).sum(axis=1)
    return bool(len(rows)) and any(np.mean(abs(own - 1) <= _ROUNDING) > 0.95 for own in totals)


def correlation(first: Array, second: Array) -> float:
    """Pearson's correlation over the rows where both are finite; 0 where there is none."""
    known = (abs(first) < 1e100) & (abs(second) < 1e100)
    if not known.any():
        return 0.0
    a, b = (column[known] - column[known].mean() for column in (first, second))
    scale = math.sqrt((a * a).sum()) * math.sqrt((b * b).sum())
    return float((a * b).sum() / scale) if scale else 0.0


def pull_apart(classes: Array, first: Array, second: Array) -> bool:
    """Whether, with the other held fixed, one score speaks for a class and one against it.

    Two classes' scores do so even where a shared offset makes them rise together. Two models'
    scores do not, nor does a random baseline.
    """
    between = correlation(first, second)
    own = [correlation(classes, scores) for scores in (first, second)]
    partial = [
        (mine - other * between) / math.sqrt(max((1 - other**2) * (1 - between**2), 1e-12))
        for mine, other in (own, own[::-1])
    ]
    least = _SURE / math.sqrt(max(len(classes), 1))
    return min(partial) < -least and max(partial) > least


def fit_in_order(classes: Array, scores: Array) -> bool:
    """Whether each column of scores is highest, on average, in the rows of its own class."""
    known = (classes >= 0) & (abs(scores) < 1e100).all(axis=1)
    present: Sequence[int] = np.unique(classes[known]).tolist()
    means = np.array([scores[known & (classes == code)].mean(axis=0) for code in present])
    return len(present) > 1 and means[:, present].argmax(axis=0).tolist() == [*range(len(present))]
