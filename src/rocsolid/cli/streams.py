"""Standard streams whose troubles cannot pass for a failed gate or for a fault in rocsolid."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from rocsolid.results.errors import InputError

_NO_READER = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)  # The last is how Windows says it.


class Outlet:
    """A stream that drops its text from the first failure on.

    Click and Rich would exit with 1 on a broken pipe, so they must never see one.

    Attributes:
        gone: Whether it has failed.
    """

    def __init__(self, stream: TextIO, has_results: bool) -> None:
        self._stream, self._has_results, self.gone = stream, has_results, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        """Write some text, or drop it."""
        with self._failing():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        """Send on what is written, or drop it."""
        with self._failing():
            self._stream.flush()

    @contextlib.contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.gone = True
            with open(os.devnull, "wb") as null:  # Python flushes once more as it exits.
                os.dup2(null.fileno(), self._stream.fileno())
            if self._has_results and error.errno not in _NO_READER:
                raise InputError(
                    f"Cannot write to standard output: {error.strerror}. The result there is "
                    "incomplete. Send it to a file that is writable and has room."
                ) from None


def reconfigure(stream: Any, **settings: str) -> None:
    """Have a stream escape what its encoding lacks, and change any other settings."""
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace", **settings)


@contextlib.contextmanager
def standard_streams() -> Iterator[None]:
    """Write through Outlets for a while. A stream that was closed becomes the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # It gets the lowest free descriptor, which is its own: no data file can take that.
            null = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(null, mode, closefd=False))
    reconfigure(sys.stdout)
    reconfigure(sys.stderr)
    with (
        contextlib.redirect_stdout(Outlet(sys.stdout, has_results=True)),
        contextlib.redirect_stderr(Outlet(sys.stderr, has_results=False)),
    ):
        yield
