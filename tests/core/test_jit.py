import shutil
import subprocess
import sys

from support.checks import ROOT

PROGRAM = """
import hyperagents as ha
from numba.core import event
model = ha.GrowthModel("M_RR", rng=1)
with event.install_recorder("numba:run_pass") as passes:
    model.grow(events=50)
print(model.history.degrees().max(), bool(passes.buffer))
"""


def test_the_cache_is_used_until_a_helper_in_another_file_changes(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "hyperagents", tmp_path / "hyperagents", ignore=ignore)

    def run():
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    max_degree, compiled = run()
    assert compiled == "True"
    assert run() == [max_degree, "False"]
    helper = tmp_path / "hyperagents/core/choices.py"
    helper.write_text(helper.read_text().replace("int(uniform * committed(log, kind))", "0"))
    assert run() == ["51", "True"]
