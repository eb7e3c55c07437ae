"""Running code in a process that can't take much memory or time."""

import os
import subprocess
import sys

import pytest

# Address space that these libraries only reserve would count against the cap.
_RESERVING_LITTLE = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({memory}, {memory}))
resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds}))
import hyperagents as ha
for statement in {statements!r}:
    try:
        exec(statement)
    except ValueError as error:
        print(repr(str(error)))
    else:
        raise SystemExit(f"not refused: {{statement}}")
"""


def refusals(*statements, cwd=None, memory_gb=1.5, seconds=60):
    """The message of the ValueError that each statement raises under the caps.

    Importing and compiling count against the caps, so they stop hangs and don't time anything.
    """
    pytest.importorskip("resource")
    code = _CAPPED.format(memory=int(memory_gb * 1e9), seconds=seconds, statements=statements)
    done = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | _RESERVING_LITTLE,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout.splitlines()
