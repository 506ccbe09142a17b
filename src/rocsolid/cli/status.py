"""The one place where a failure or a signal becomes a message and an exit status."""

import atexit
import contextlib
import gc
import os
import shlex
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from rocsolid.cli.output import tell
from rocsolid.cli.streams import standard_streams
from rocsolid.results.errors import InputError, UnattainableError, spelling

NOT_MET, BAD_INPUT, OUR_FAULT = 1, 2, 3


class _Stopped(BaseException):
    """A signal asked the command to stop. Typer would swallow a KeyboardInterrupt in silence."""


@contextlib.contextmanager
def _stopping_on_signals(last: bool) -> Iterator[None]:
    """Unwind on Ctrl-C and SIGTERM, so that temporary files are removed.

    If this is the `last` that the process does, a later signal just ends it.
    """
    received: list[int] = []
    usual_hook = sys.unraisablehook

    def stop(number: int, _: object) -> NoReturn:
        received.append(number)
        raise _Stopped(number)

    def send_again(lost: Any) -> None:
        """An exception cannot leave a finalizer, and each import runs some."""
        if lost.exc_type is _Stopped:
            threading.Timer(0.01, signal.raise_signal, received[-1:]).start()
        else:
            usual_hook(lost)

    with contextlib.ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM):
            # One that the caller ignores stays ignored, and only the main thread has any.
            usual = signal.getsignal(number)
            if usual != signal.SIG_IGN and threading.current_thread() is threading.main_thread():
                restore.callback(signal.signal, number, signal.SIG_DFL if last else usual)
                signal.signal(number, stop)
        restore.callback(setattr, sys, "unraisablehook", usual_hook)
        sys.unraisablehook = send_again
        try:
            yield
        finally:
            if received:  # A library that was loading may have made an ImportError of it.
                raise _Stopped(received[0])


def _tune_the_process() -> None:
    """Settings that are not a library's to make. They must come before the imports."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # See `budget.kept_to`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # It would start threads that get no work.
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    atexit.register(gc.freeze)  # Or the exit would search them all again.


def _command(arguments: Sequence[str]) -> None:
    from rocsolid.cli.app import app
    from rocsolid.cli.flags import FLAGS

    with spelling(FLAGS | {"": shlex.join(["rocsolid", *arguments])}), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: tell(str(message))
        # Left to fetch the arguments itself, Click would expand wildcards on Windows.
        app(list(arguments), prog_name="rocsolid")


@standard_streams()
def run(arguments: Sequence[str], last: bool) -> int:
    """Run the command. Typer itself exits once a command has ended, or its usage is wrong."""
    if last:
        _tune_the_process()
    try:
        with _stopping_on_signals(last):
            _command(arguments)
    except InputError as error:
        tell(str(error))
        return NOT_MET if isinstance(error, UnattainableError) else BAD_INPUT
    except OSError as error:
        tell(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.")
        return BAD_INPUT
    except MemoryError:
        tell(
            "There is not enough memory. Give a smaller --memory, such as 512MB, to spill to disk."
        )
        return BAD_INPUT
    except _Stopped as stopped:
        cause = "Interrupted" if stopped.args[0] == signal.SIGINT else "Terminated"
        tell(f"{cause}. No temporary file is left.")
        return 128 + int(stopped.args[0])
    except Exception as error:
        if os.environ.get("ROCSOLID_DEBUG"):
            raise
        tell(
            f"A fault in rocsolid, not in your input: {type(error).__name__}: {error}\n"
            "Set ROCSOLID_DEBUG=1 to see where, and please report it."
        )
        return OUR_FAULT
    return 0
