"""Running a program in a new process, as a user would: with the default policy on compiling."""

import os
import subprocess
import sys

from support.checks import ROOT


def run_python(*arguments, cwd, **settings):
    """Give the words that it printed, and its messages. A setting of "" is left unset."""
    defaults = {"PYTHONPATH": str(ROOT), "HYPERAGENTS_COMPILE": "", "PYTHONDONTWRITEBYTECODE": "1"}
    environment = {k: str(v) for k, v in {**os.environ, **defaults, **settings}.items() if v}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True
    )
    printed, messages = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    assert done.returncode == 0, messages
    return printed.split(), messages
