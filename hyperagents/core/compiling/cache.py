"""Machine code on disk, a file for each key. A cache that fails costs time and nothing else."""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

from hyperagents.core.files import replacing

_SUFFIX = ".nbc"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MOST_FILES = 400  # every edit of a user's rule leaves one behind


def folders() -> list[Path]:
    """Where code is looked for. It is written to the first that allows it."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "hyperagents")]
    beside_package = Path(__file__).parents[2] / "__pycache__"
    return [place / "compiled" for place in (beside_package, _users_cache())]


def load(key: str) -> bytes | None:
    """None if there is no whole file. Damaged machine code could crash the process."""
    for folder in folders():
        with contextlib.suppress(OSError):
            contents = (folder / f"{key}{_SUFFIX}").read_bytes()
            checksum, code = contents[:_CHECKSUM_BYTES], contents[_CHECKSUM_BYTES:]
            if checksum == _checksum(key, code):
                return code
    return None


def save(key: str, code: bytes) -> bool:
    for folder in folders():
        with contextlib.suppress(OSError):
            with replacing(folder / f"{key}{_SUFFIX}") as draft:
                draft.write_bytes(_checksum(key, code) + code)
            _remove_oldest(folder)
            return True
    return False


def is_writable() -> bool:
    for folder in folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return True
    return False


def _users_cache() -> Path:
    return platformdirs.user_cache_path("hyperagents", appauthor=False)


def _checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def _remove_oldest(folder: Path) -> None:
    with contextlib.suppress(OSError):  # another process may be doing the same
        files = sorted(folder.glob(f"*{_SUFFIX}"), key=lambda file: file.stat().st_atime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
