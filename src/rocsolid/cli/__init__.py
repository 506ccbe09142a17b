"""The `rocsolid` command: arguments in, output and an exit status out."""

from rocsolid.cli.main import main

__all__ = ["main"]
