"""Writing a file so that an interruption leaves the old one whole."""

import contextlib
import errno
import functools
import hashlib
import os
import platform
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

_MACHINE = hashlib.sha256(platform.node().encode()).hexdigest()[:8]
_DRAFT_FOLDER = re.compile(r"\.partial\.(?:([0-9a-f]{8})\.(\d{1,9})\.)?\w{8}")
_ABANDONED_AFTER = 24 * 3600  # seconds without a write, where we can't ask after the process


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft file of the same name, which takes the place of `path` once it is whole.

    As after an ordinary write, a file keeps its permissions, and a link its target.
    """
    if path.exists() and not path.is_file():  # such as a pipe, which must not be replaced
        yield path
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(target.parent)
    # Not a temporary folder: on Windows the file would keep that folder's private permissions.
    folder = target.parent / f".partial.{_MACHINE}.{os.getpid()}.{secrets.token_hex(4)}"
    try:
        folder.mkdir()
        draft = folder / path.name
        if target.exists():
            _inherit_permissions(draft, target)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _inherit_permissions(draft: Path, target: Path) -> None:
    """Before anything is written, so that a private file's draft is private too."""
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", str(target))
    draft.touch(0o600)
    if hasattr(os, "chown"):
        status = target.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):  # only root may give a file away
                os.chown(draft, *owner)
    with contextlib.suppress(OSError):  # some file systems have no permissions
        shutil.copystat(target, draft)


@functools.lru_cache(256)  # once for each folder, which may hold a million files
def _remove_abandoned_drafts(parent: Path) -> None:
    """A process that is killed leaves its draft behind."""
    for folder in parent.glob(".partial.*"):
        with contextlib.suppress(OSError):
            if name := _DRAFT_FOLDER.fullmatch(folder.name):
                has_died = name[1] == _MACHINE and not psutil.pid_exists(int(name[2]))
                written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
                if has_died or time.time() > written + _ABANDONED_AFTER:
                    shutil.rmtree(folder)
