"""A file's bytes and text, within the limits."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hyperagents.io.limits import check_size
from hyperagents.io.options import Options, option

HIF_SUFFIXES = (".json", ".hif")
PARQUET_SUFFIXES = (".parquet", ".pq")


def suffix_of(path: Path) -> str:
    """The suffix that tells the format, in lower case and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_bytes(path: Path, options: Options) -> bytes:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    check_size(path.name, path.stat().st_size, options)
    if not is_gzipped(path):
        return path.read_bytes()
    try:
        with gzip.open(path) as file:
            # Seeking unpacks without keeping anything, so a huge file is refused in little memory.
            check_size(path.name, file.seek(int(options.max_gb * 1e9) + 1), options)
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path.name} is not a whole gzip file: {error}") from error


def read_text(path: Path, options: Options) -> str:
    try:
        text = read_bytes(path, options).decode(options.encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise ValueError(f"encoding = {options.encoding!r} is not a text encoding.") from error
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not {options.encoding} text. Save it as UTF-8, or give "
            f"{option('encoding')}, such as cp1252 or utf-16."
        ) from error
    if "\0" in text:
        raise ValueError(f"{path.name} holds NUL characters, so it is not plain text.")
    return text


def count_lines(text: str) -> int:
    return max(text.count("\n"), text.count("\r"))


@contextmanager
def damage_reported(name: str, kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, for which any exception may stand."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{name} can't be read as {kind}: {str(error)[:200]}") from error
