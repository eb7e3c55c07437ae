import os
import shutil
import subprocess
import sys

import pytest
from support.checks import ROOT

PROGRAM = """
import hyperagents as ha
from numba.core import event
model = ha.GrowthModel("M_RR", rng=1)
with event.install_recorder("numba:run_pass") as passes:
    model.grow(events=50)
print(model.history.degrees().max(), bool(passes.buffer))
"""


def install(folder):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "hyperagents", folder / "hyperagents", ignore=ignore)


def test_the_cache_is_used_until_a_helper_in_another_file_changes(tmp_path):
    install(tmp_path)

    def run():
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    max_degree, compiled = run()
    assert compiled == "True"
    assert run() == [max_degree, "False"]
    helper = tmp_path / "hyperagents/core/choices.py"
    helper.write_text(helper.read_text().replace("int(uniform * committed(log, kind))", "0"))
    assert run() == ["51", "True"]


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache is placed as on Linux")
def test_a_read_only_install_works_and_says_when_it_compiles(tmp_path):
    # A file where a folder should be stops root too, which permissions don't.
    for package in install(tmp_path).rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    (tmp_path / "no_home").touch()
    program = "import hyperagents as ha; print(len(ha.Hawkes(1, 1, 2).simulate(events=7)))"

    def notice(home):
        settings = {"XDG_CACHE_HOME": str(tmp_path / home), "NUMBA_CACHE_DIR": ""}
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
        assert done.stdout == "7\n", done.stderr
        return done.stderr

    assert "compiling, which later runs won't repeat" in notice("home")
    assert notice("home") == ""
    assert "compiling, which every run will repeat" in notice("no_home")
