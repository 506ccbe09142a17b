"""The command's entry point. It imports nothing slow, so that it is there for an early Ctrl-C."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


def main(arguments: "Sequence[str] | None" = None) -> "NoReturn":
    """Run the command and exit. With no arguments it takes the process's, and is its last act."""
    try:
        from rocsolid.cli.status import run

        status = run(sys.argv[1:] if arguments is None else arguments, last=arguments is None)
    except KeyboardInterrupt:  # `run` was not yet listening, and nothing has been done.
        status = 130
    sys.exit(status)
