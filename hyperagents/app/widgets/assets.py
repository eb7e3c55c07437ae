"""The scripts and styles of the widgets. There is no bundler: files are joined in order."""

from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def static(*names: str) -> str:
    folder = files("hyperagents.app") / "static"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def packed(values: ArrayLike, dtype: DTypeLike) -> bytes:
    """An array as the browser gets it."""
    return np.asarray(values).astype(dtype).tobytes()
