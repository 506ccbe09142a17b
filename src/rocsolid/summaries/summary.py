"""A public summary is a thin face on plain data, which the layers above read."""

from typing import Any, Generic, Self, TypeVar

State = TypeVar("State")
Kind = TypeVar("Kind", bound="Summary[Any]")


class Summary(Generic[State]):
    """What users get. Its state is no part of the public interface."""

    _state: State

    def __radd__(self, other: object) -> Self:
        # `sum` starts from 0.
        return self if isinstance(other, int) and other == 0 else NotImplemented


def state_of(summary: Summary[State]) -> State:
    """The data behind a summary."""
    return summary._state  # noqa: SLF001


def wrap(kind: type[Kind], state: object) -> Kind:
    """The summary of some data."""
    made = kind.__new__(kind)
    made._state = state  # noqa: SLF001
    return made
