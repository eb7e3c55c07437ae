"""Reading and writing histories.

Each reader turns its format into `Records`, and `records.assemble` makes the `History`.
"""

from hyperagents.io.reading import ReadWarning, read
from hyperagents.io.saving import save
from hyperagents.io.spreadsheet import write_csv

__all__ = ["ReadWarning", "read", "save", "write_csv"]
