"""The command's entry point, and the one place where a failure becomes an exit status."""

import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from rocsolid.cli import commands, flags
from rocsolid.cli.flags import FLAGS
from rocsolid.cli.output import emit, tell
from rocsolid.results.errors import InputError, UnattainableError, spelling
from rocsolid.results.version import __version__

NOT_MET, BAD_INPUT, OUR_FAULT, INTERRUPTED = 1, 2, 3, 130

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


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    status, typed = 0, shlex.join(["rocsolid", *(sys.argv[1:] if arguments is None else arguments)])
    try:
        with spelling(FLAGS | {"": typed}), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(str(message))
            app(arguments, prog_name="rocsolid")
    except InputError as error:
        tell(str(error))
        status = NOT_MET if isinstance(error, UnattainableError) else BAD_INPUT
    except OSError as error:
        tell(f"{error.filename or 'Cannot go on'}: {error.strerror or error}.")
        status = BAD_INPUT
    except MemoryError:
        tell("There is not enough memory for this input.")
        status = BAD_INPUT
    except KeyboardInterrupt:
        tell("Interrupted.")
        status = INTERRUPTED
    except Exception as error:
        if os.environ.get("ROCSOLID_DEBUG"):
            raise
        tell(
            f"A fault in rocsolid, not in your input: {type(error).__name__}: {error}\n"
            "Set ROCSOLID_DEBUG=1 to see where, and please report it."
        )
        status = OUR_FAULT
    sys.exit(status)
