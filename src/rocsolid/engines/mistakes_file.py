"""Write every row that a model got wrong, with all its cells."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

from rocsolid.engines.provenance import Evaluated
from rocsolid.engines.workspace import Workspace
from rocsolid.results.errors import InputError, option
from rocsolid.tables.formats.opening import Parts, is_path
from rocsolid.tables.roles.plan import ReadPlan


def check_target(path: Any, tables: Sequence[Parts], baseline: Any) -> None:
    """Refuse a file that cannot be written or is an input, before a long read."""
    if not is_path(path):
        raise InputError(f"{option('mistakes_file')} takes the path of a CSV file to write.")
    target = option("mistakes_file", path := os.fspath(path))
    if not path or os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"{target} is not a file in a folder that exists. Choose another.")
    inputs = [name for table in tables for name in table.files]
    inputs += [part.reader.path or "" for table in tables for part in table.parts]
    for name in [*inputs, baseline] if is_path(baseline) else inputs:
        if os.path.isfile(name) and os.path.isfile(path) and os.path.samefile(name, path):
            raise InputError(f"{target} would overwrite the input {name}. Write somewhere else.")


@contextlib.contextmanager
def written_after(
    path: Any, workspace: Workspace, plan: ReadPlan, evaluated: Evaluated
) -> Iterator[None]:
    """Write the file once the report is made, which settles the thresholds; not if that fails."""
    yield
    raise NotImplementedError
