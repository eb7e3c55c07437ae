"""Checks that the README's install gets only wheels, on every system and Python that it names."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

PYTHONS = ("3.11", "3.12", "3.13")
SYSTEMS = ("x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin", "linux")


def resolve(*arguments: str, requirements: str = "") -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--no-annotate", *arguments]
    done = subprocess.run(command, input=requirements, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)}\n{done.stderr}")
    return done.stdout


def check(system: str, python: str) -> str:
    target = ("--python-platform", system, "--python-version", python)
    # pip takes the newest version even if it has no wheel. So choose first, then ask for wheels.
    newest = resolve("pyproject.toml", "--extra", "test", *target)
    resolve("-", "--no-deps", "--only-binary", ":all:", *target, requirements=newest)
    return f"{system}, Python {python}: all wheels"


with ThreadPoolExecutor(4) as pool:
    checks = [pool.submit(check, *pair) for pair in itertools.product(SYSTEMS, PYTHONS)]
    print(*(done.result() for done in checks), sep="\n")
