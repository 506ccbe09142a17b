"""What the user says of how their scores and labels are written."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.classes import check_labels
from rocsolid.inputs.labels import is_missing, plain_label
from rocsolid.results.errors import InputError, check_choice, listed, option
from rocsolid.results.types import Label

MOST_MARKS = 1000


class Conventions(NamedTuple):
    """The keywords of `evaluate` that say so, checked. Among values, None is a missing one.

    Attributes:
        invalid: Whether an answer that is no class counts as wrong.
        named: The classes that the user named, whose spelling `normalize` keeps.
    """

    softmax: bool = False
    logits: bool = False
    ignore: tuple[Any, ...] = ()
    abstain: tuple[Any, ...] = ()
    invalid: bool = False
    normalize: bool = False
    named: tuple[Label, ...] = ()

    @classmethod
    def of(cls, given: Any) -> "Conventions":
        """Those among the attributes of some Options."""
        if given.softmax and given.logits:
            raise InputError(
                f"{option('logits', True)} takes the softmax of class scores itself. Leave "
                f"{option('softmax', True)} out."
            )
        if given.invalid is not None:
            check_choice("invalid", given.invalid, ["wrong"])
        named = [] if given.labels is None or not given.normalize else [*check_labels(given.labels)]
        named += [] if given.pos_label is None else [plain_label(given.pos_label)]
        found = cls(
            bool(given.softmax),
            bool(given.logits),
            marks_of("ignore", given.ignore),
            marks_of("abstain", given.abstain),
            given.invalid is not None,
            bool(given.normalize),
            tuple(named),
        )
        classes = check_labels(given.labels) if found.abstain and given.labels is not None else ()
        positive = named[-1:] if given.pos_label is not None else []
        # An ignored class may still have a column of scores.
        for name, own in (("ignore", positive), ("abstain", [*classes, *positive])):
            if both := [label for label in own if label in getattr(found, name)]:
                raise InputError(
                    f"{listed(both[:1])} is given to {option(name)} and is also named as a class. "
                    "Leave it out of one of the two."
                )
        return found

    def refuse_for_multilabel(self) -> None:
        """Refuse those that are for one label a row."""
        for name in ("abstain", "invalid", "normalize"):
            if getattr(self, name):
                raise InputError(
                    f"{option(name)} is for one label a row, and these rows are multilabel. "
                    "Leave it out."
                )

    @property
    def of_answers(self) -> bool:
        """Whether a predicted label may be something other than a class."""
        return self.invalid or bool(self.abstain)

    @property
    def of_labels(self) -> bool:
        """Whether labels are anything but classes as they stand."""
        return self.of_answers or self.normalize or bool(self.ignore)


PLAIN = Conventions()


def marks_of(name: str, given: Any) -> tuple[Any, ...]:
    """One value or several, each as a plain label, or as None if it is a missing value."""
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    values = [*given] if several and getattr(given, "ndim", None) != 0 else [given]
    if len(values) > MOST_MARKS or any(isinstance(v, bool | np.bool_ | list) for v in values):
        example = -100 if name == "ignore" else "unsure"
        raise InputError(
            f"{option(name)} takes the value that marks a row, as in {option(name, example)}, or a "
            f"list of up to {MOST_MARKS:,} of them."
        )
    return tuple(dict.fromkeys(None if is_missing(one) else plain_label(one) for one in values))
