"""The checks of labels for the functions that give no report to lead with a warning."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from rocsolid.inputs.arrays import outside_the_package
from rocsolid.inputs.front_door import CheckedRows
from rocsolid.inputs.padding import refuse_padding
from rocsolid.inputs.spelling import slips_explained, slips_in
from rocsolid.results.report import Finding


@contextlib.contextmanager
def doubting(rows: CheckedRows, labels: Any = None) -> Iterator[list[Finding]]:
    """Check the labels while they are settled. The doubts, and any added, become warnings."""
    refuse_padding(rows, labels)
    doubts: list[Finding] = []
    with slips_explained(rows, labels):
        yield doubts
    warn_of(slips_in(rows, labels).warnings() + doubts)


def warn_of(doubts: Iterable[Finding]) -> None:
    """Raise each as a Python warning."""
    for doubt in doubts:
        warnings.warn(doubt.message, stacklevel=outside_the_package())
