"""The Hypergraph Interchange Format (Coll et al. 2025), which keeps times in attributes.

HIF can't say that something has ended. So its lists hold the living, and our metadata the departed.
"""

from hyperagents.io.formats.hif.reading import read_hif
from hyperagents.io.formats.hif.writing import hif_bytes

__all__ = ["hif_bytes", "read_hif"]
