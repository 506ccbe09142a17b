"""Write a file whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from typing import IO

from rocsolid.results.errors import InputError, option


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is complete, and vanishes if it is not."""
    special = os.path.exists(path) and not os.path.isfile(path)  # A pipe or device is written to.
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".rocsolid-{secrets.token_hex(6)}.tmp")
    try:
        with open(path if special else draft, "wb" if special else "xb") as file:
            yield file
            if not special:
                file.flush()
                os.fsync(file.fileno())
        if not special:
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        raise InputError(
            f"Cannot write {os.fspath(path)}: {error.strerror or error}. "
            "Choose a file in a folder that exists, is writable and has room."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a file in UTF-8, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def check_writable(target: str, path: str) -> None:
    """Refuse a path where no file can be written. The `target` is the option as given."""
    if not path or os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"{target} is not a file in a folder that exists. Choose another.")


def check_target(name: str, path: str | os.PathLike[str], inputs: Iterable[str]) -> None:
    """Refuse an option's file if it cannot be written or is an input, before a long read."""
    check_writable(target := option(name, os.fspath(path)), os.fspath(path))
    for own in inputs if os.path.isfile(path) else ():
        if os.path.isfile(own) and os.path.samefile(own, path):
            raise InputError(f"{target} would overwrite the input {own}. Write somewhere else.")
