"""Refuse the small files that tools leave in place of data."""

import re

from rocsolid.results.errors import InputError

_DOWNLOAD = "Download the raw file again, and check that it needs no login."
_STAND_INS = {
    r"version https://(git-lfs\.github|hawser\.github)\.com/spec/": (
        "a Git LFS pointer",
        "Fetch the file with git lfs pull.",
    ),
    r"/annex/objects/\S+\s*\Z": ("a git-annex pointer", "Fetch the file with git annex get."),
    r"(\w++:.*+\s++)*outs:\s+- (md5|hash|etag|path):": (
        "a DVC pointer",
        "Fetch the file with dvc pull.",
    ),
    r"(?i:(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html|head|body)[\s>])": (
        "a web page",
        f"{_DOWNLOAD} If the page shows the table, save that as CSV.",
    ),
    r"(<\?xml[^>]*>\s*)?<Error>|([45]\d\d:? [A-Za-z ]+|(\w+ )?[Nn]ot [Ff]ound)\s*\Z": (
        "a server's error message",
        _DOWNLOAD,
    ),
}


def refuse_stand_in(name: str, start: str) -> None:
    """Refuse a text that starts as one of them does."""
    for pattern, (what, fix) in _STAND_INS.items():
        if re.match(pattern, start.lstrip()[:2000]):
            raise InputError(f"{name} is {what}, not the data. {fix}")
