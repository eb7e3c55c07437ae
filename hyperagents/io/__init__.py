"""Reading and writing histories."""

from hyperagents.io.spreadsheet import write_csv

__all__ = ["write_csv"]
