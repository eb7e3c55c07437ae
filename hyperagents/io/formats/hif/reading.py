"""Reading any HIF file, ours or another program's."""

from pathlib import Path

from msgspec import UNSET

from hyperagents.io.departures import DEPARTED_NOTE
from hyperagents.io.formats.header import KEY, parse_header
from hyperagents.io.formats.hif.attribute_times import add_times
from hyperagents.io.formats.hif.document import Document, Item, read_document
from hyperagents.io.formats.hif.items import untimed_records
from hyperagents.io.formats.hif.saved import read_saved
from hyperagents.io.limits import check_nesting
from hyperagents.io.options import Options
from hyperagents.io.records import (
    DIRECTION_NOTE,
    WEIGHTS_NOTE,
    Records,
)


def read_hif(path: Path, options: Options) -> Records:
    document, source = read_document(path, options), path.name
    items: list[Item] = [*document.nodes, *document.edges, *document.incidences]
    notes = _set_aside(document, items)
    if options.timed and KEY in document.metadata and "time" not in options.named:
        # Popped, so that its many dicts are freed once they are parsed.
        records = read_saved(source, items, parse_header(source, document.metadata.pop(KEY)))
    else:
        records = _read_foreign(source, document, items, options)
    records.notes[:0] = notes
    return records


def _read_foreign(source: str, document: Document, items: list[Item], options: Options) -> Records:
    saved = document.metadata.pop(KEY, None)  # it describes another reading
    check_nesting(source, document.metadata)
    records = untimed_records(source, items)
    records.metadata = {"layout": "HIF", "hif": document.metadata}
    if isinstance(saved, dict) and saved.get("departed"):
        records.notes.append(DEPARTED_NOTE)
    if options.timed:
        add_times(source, records, document, options)
    return records


def _set_aside(document: Document, items: list[Item]) -> list[str]:
    notes = []
    directions = {item.direction for item in document.incidences} - {UNSET}
    if directions or document.network_type == "directed":
        notes.append(DIRECTION_NOTE)
    weighted = [attrs for item in items if (attrs := item.attrs) and "weight" in attrs]
    weights = {item.weight for item in items} - {UNSET, 1}
    if weights or any(attrs["weight"] != 1 for attrs in weighted):
        notes.append(WEIGHTS_NOTE)
    if document.network_type == "asc":
        notes.append("Only the listed faces of the simplicial complex become hyperedges.")
    return notes
