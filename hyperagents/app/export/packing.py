"""A track as compact text. `static/unpack.js` reads it.

An item differs little from the one before. So each array is stored as the bits in which it
differs from the last array in the same place, and those compress to almost nothing.
"""

import base64
import gzip
import json
from typing import Any

import numpy as np

_NAMES = ("names", "hyperedgeNames")  # long lists of text that change little


def packed(track: dict[str, Any]) -> str:
    slots: dict[tuple[Any, ...], int] = {}
    latest: dict[int, bytes] = {}
    differences: list[bytes] = []

    def stored(value: Any, path: tuple[Any, ...]) -> Any:
        if isinstance(value, bytes):
            slot = slots.setdefault(path, len(slots))
            differences.append(_difference(value, latest.get(slot, b"")))
            latest[slot] = value
            return [slot, len(value)]
        if isinstance(value, list) and path and path[-1] in _NAMES:
            value = {"array": "Json", "bytes": json.dumps(value).encode()}
        if isinstance(value, dict):
            return {key: stored(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [stored(item, (*path, place)) for place, item in enumerate(value)]
        return value

    outline = track | {"items": [stored(item, ()) for item in track["items"]]}
    text = json.dumps(outline, separators=(",", ":"), allow_nan=False).encode()
    content = b"".join([text, b"\n", *differences])
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _difference(now: bytes, before: bytes) -> bytes:
    bits, shared = np.frombuffer(now, np.uint8).copy(), min(len(now), len(before))
    bits[:shared] ^= np.frombuffer(before, np.uint8, shared)
    return bits.tobytes()
