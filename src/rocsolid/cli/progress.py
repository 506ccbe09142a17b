"""A progress bar for long reads, on a terminal only."""

import contextlib
import sys
import time
from typing import Any

from rocsolid.results.text import plain, shorten

_PATIENCE = 0.4  # Seconds before the bar appears.


class Bar(contextlib.AbstractContextManager["Bar"]):
    """Call it with what is being done and the share of it that is. It leaves no trace."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, name: str, share: float) -> None:
        if self._bar is None:
            if time.monotonic() - self._start < _PATIENCE or not sys.stderr.isatty():
                return
            from rich import progress
            from rich.console import Console

            title = progress.TextColumn("{task.description}", markup=False)
            columns = (
                title,
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeElapsedColumn(),
            )
            self._bar = progress.Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task("", total=1)
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0], description=shorten(plain(name), 36), completed=min(share, 0.999)
        )

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
