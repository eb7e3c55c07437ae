"""Starting the real server and a real browser, for the tests and the benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
BROWSER = os.environ.get("TEST_BROWSER", "chromium")
_PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
PROGRAM = os.environ.get(BROWSER.upper()) or next(
    filter(None, map(shutil.which, _PROGRAMS[BROWSER])), None
)

# Runs a module, and reports any attempt of the server to reach another host.
_WATCHED = """
import runpy, sys
def watch(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost", None):
        print("OUTSIDE REQUEST", arguments[0], flush=True)
        raise OSError("no network")
sys.addaudithook(watch)
sys.argv = sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__")
"""


@contextmanager
def serving(log, *command, **settings):
    """Run `python -m command` on a free port of this machine, and give its address and process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [sys.executable, "-c", _WATCHED, *command, "--port", str(port), "--no-open"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"} | settings
    with open(log, "w") as output:
        server = subprocess.Popen(
            arguments, cwd=ROOT, env=environment, stdout=output, stderr=output
        )
    try:
        while not _answers(port):
            if server.poll() is not None:
                raise RuntimeError(Path(log).read_text())
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/", psutil.Process(server.pid)
    finally:
        server.kill()
        server.wait()


def _answers(port):
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=300) as connection:
            connection.sendall(b"GET /readyz HTTP/1.0\r\nHost: localhost\r\n\r\n")
            return bool(connection.recv(1))
    except ConnectionError:
        return False


@contextmanager
def launched():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        if BROWSER == "firefox":
            yield playwright.firefox.launch(executable_path=PROGRAM, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=PROGRAM, args=quiet)
