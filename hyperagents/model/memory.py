"""Freeing the arrays of models that nobody holds any more.

A Mesa model refers to itself, so only Python's cycle collector frees it. That counts objects and
not bytes, and a loop over large models would fill the memory before it ran.
"""

import gc
import weakref

_WORTH_TRACKING, _WORTH_COLLECTING = 8e6, 500e6

_bytes_by_owner: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
_in_use = 0  # by others, after the last collection


def before_allocating(owner: object, size: int) -> None:
    """Say that `owner` is about to hold this many bytes. Collects if others' have piled up."""
    global _in_use
    if size < _WORTH_TRACKING:
        return
    _bytes_by_owner[owner] = size
    others = sum(_bytes_by_owner.values()) - size
    _in_use = min(_in_use, others)
    if others > _in_use + _WORTH_COLLECTING:
        gc.collect()
        _in_use = sum(_bytes_by_owner.values()) - size
