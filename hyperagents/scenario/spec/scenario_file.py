"""From a scenario's file to its table."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from hyperagents.core.parameters import show

MOST_TOML_BYTES = 1_000_000
MOST_RECORD_BYTES = 50_000_000  # it may list each value of the largest sweep on a line
TOO_DEEP = "Its lists or tables are nested too deeply."

# tomllib's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){40}""")


def read_table(path: Path) -> dict[str, Any]:
    """The contents of a TOML file, or the scenario in a result folder's `record.json`."""
    table: dict[str, Any] = read_file(path)["scenario"]
    return table


def read_file(path: Path) -> dict[str, Any]:
    """A `record.json`, or a TOML file as the record `{"scenario": its table}`."""
    is_record = path.suffix == ".json"
    if path.stat().st_size > (most := MOST_RECORD_BYTES if is_record else MOST_TOML_BYTES):
        raise ValueError(f"The file is over the limit of {most:,} bytes.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _parse_record(text) if is_record else {"scenario": _parse_toml(text)}
    except UnicodeError as error:
        raise ValueError("This is not UTF-8 text, as TOML must be.") from error
    except RecursionError as error:
        raise ValueError(TOO_DEEP) from error


def read_value(text: str) -> Any:
    """A TOML value from the command line. Text needs no quotes, which a shell would eat."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith("[") and text.endswith("]"):
            with suppress(tomllib.TOMLDecodeError, RecursionError):  # lists in a row: [1,1],[3,1]
                return tomllib.loads(f"value = [{text}]")["value"]
            return [read_value(part) for part in text[1:-1].split(",")]
        return text.strip()
    except RecursionError as error:
        raise ValueError(f"{show(text)}: {TOO_DEEP}") from error


def _parse_record(text: str) -> dict[str, Any]:
    match json.loads(text):
        case {"scenario": dict()} as record:
            return dict(record)
    raise ValueError("This is not the record.json of a result folder.")


def _parse_toml(text: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):
        raise ValueError(TOO_DEEP)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if not (place := re.search(r"at line (\d+)", str(error))):
            raise
        # Quoted, the line shows what an editor hides, such as a no-break space.
        line = text.split("\n")[int(place[1]) - 1]
        raise ValueError(f"{error}: {show(line)}") from error
