"""Write results to standard output and messages to standard error."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from typing import Any

from rocsolid.cli.streams import Outlet, reconfigure
from rocsolid.results.text import plain


def emit(pieces: str | Iterable[str]) -> None:
    """Write a result. No more of it is made once its reader has gone, as `head` does."""
    for piece in [f"{pieces}\n"] if isinstance(pieces, str) else pieces:
        sys.stdout.write(piece)
        sys.stdout.flush()
        if isinstance(sys.stdout, Outlet) and sys.stdout.gone:
            return


def emit_document(pieces: str | Iterable[str]) -> None:
    """Write CSV or Markdown. A file or a program gets UTF-8, whatever the locale."""
    if not sys.stdout.isatty():
        reconfigure(sys.stdout, encoding="utf-8")
    emit(pieces)


def emit_json(data: Any) -> None:
    """Write strict JSON, in ASCII so that no terminal or encoding can alter it."""
    emit(json.dumps(data, allow_nan=False, indent=2 if sys.stdout.isatty() else None))


def emphasis(line: str) -> str:
    """A heading in bold, on a terminal that wants it."""
    wanted = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[1m{line}\x1b[0m" if wanted else line


def terminal_width() -> int:
    """The columns of the terminal that results go to; 0 if they go elsewhere."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 0


def tell(message: str) -> None:
    """Write a message for the person at the terminal."""
    print("\n".join(map(plain, f"rocsolid: {message}".split("\n"))), file=sys.stderr)
