"""How much a file may hold."""

from typing import Any

from hyperagents.io.options import Options, option

MOST_COLUMNS = 1000
MOST_NESTING = 100
TOO_DEEP = f"is nested over the limit of {MOST_NESTING} levels."
_BYTES_A_CELL = 8


def check_size(source: str, unpacked_bytes: float, options: Options) -> None:
    if unpacked_bytes > options.max_gb * 1e9:
        raise ValueError(
            f"{source} holds more than the limit of {options.max_gb:g} GB when unpacked. "
            f"If you have the memory, raise {option('max_gb')}."
        )


def check_cells(source: str, cells: int, options: Options) -> None:
    """Empty and repeated values take next to no room in a file, but do in memory."""
    check_size(source, cells * _BYTES_A_CELL, options)


def check_shape(source: str, rows: int, columns: int, options: Options) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(f"{source} has {columns:,} columns, over the limit of {MOST_COLUMNS:,}.")
    check_cells(source, rows * columns, options)


def check_nesting(source: str, metadata: dict[str, Any]) -> None:
    """A history keeps its metadata, which must not overflow the stack when it is copied."""
    level: list[Any] = [metadata]
    for _ in range(MOST_NESTING):
        inner = (part.values() if isinstance(part, dict) else part for part in level)
        level = [part for parts in inner for part in parts if isinstance(part, dict | list)]
    if level:
        raise ValueError(f"{source} {TOO_DEEP}")
