"""The command's entry point, and the one place where a failure becomes an exit status."""

import contextlib
import os
import shlex
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from threading import current_thread, main_thread
from typing import Annotated, NoReturn

import typer

from rocsolid.cli import commands, flags
from rocsolid.cli.flags import FLAGS
from rocsolid.cli.output import emit, tell
from rocsolid.results.errors import InputError, UnattainableError, spelling
from rocsolid.results.version import __version__

NOT_MET, BAD_INPUT, OUR_FAULT = 1, 2, 3

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (commands.report, commands.threshold, commands.curve):
    app.command()(flags.with_input_flags(_command))


def _show_version(wanted: bool) -> None:
    if wanted:
        emit(f"rocsolid {__version__}")
        raise typer.Exit


@app.callback()
def _rocsolid(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Evaluate classifiers: how good, how sure that is, and where to set the threshold.

    Exit status: 0 done, 1 a --require gate failed, 2 bad input or usage, 3 a fault in rocsolid.
    """


class _Stopped(BaseException):
    """A signal asked the command to stop. Typer would swallow a KeyboardInterrupt in silence."""


@contextlib.contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Unwind on Ctrl-C and SIGTERM, so that temporary files are removed."""

    def stop(number: int, _: object) -> NoReturn:
        raise _Stopped(number)

    with contextlib.ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM):
            # One that the caller ignores stays ignored, and only the main thread has any.
            if signal.getsignal(number) != signal.SIG_IGN and current_thread() is main_thread():
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    status = 0
    typed = shlex.join(["rocsolid", *(sys.argv[1:] if arguments is None else arguments)])
    try:
        with _stopping_on_signals(), spelling(FLAGS | {"": typed}), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(str(message))
            app(arguments, prog_name="rocsolid")
    except InputError as error:
        tell(str(error))
        status = NOT_MET if isinstance(error, UnattainableError) else BAD_INPUT
    except OSError as error:
        tell(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.")
        status = BAD_INPUT
    except MemoryError:
        tell(
            "There is not enough memory. Give a smaller --memory, such as 512MB, to spill to disk."
        )
        status = BAD_INPUT
    except _Stopped as stopped:
        cause = "Interrupted" if stopped.args[0] == signal.SIGINT else "Terminated"
        tell(f"{cause}. No temporary file is left.")
        status = 128 + stopped.args[0]
    except Exception as error:
        if os.environ.get("ROCSOLID_DEBUG"):
            raise
        tell(
            f"A fault in rocsolid, not in your input: {type(error).__name__}: {error}\n"
            "Set ROCSOLID_DEBUG=1 to see where, and please report it."
        )
        status = OUR_FAULT
    sys.exit(status)
