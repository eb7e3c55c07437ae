import subprocess
import sys

import pandas as pd
import pytest

from hyperagents.cli import main


def test_roh_goh(tmp_path, capsys):
    assert main(["run", "roh_goh", "--out", str(tmp_path)]) == 0
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert summary["nodes"].tolist() == [10**6 + 2] * 8
    assert "100%" in capsys.readouterr().err


def test_hawkes_ba(tmp_path):
    assert main(["run", "hawkes_ba.toml", "--out", str(tmp_path), "--quiet"]) == 0
    events = pd.read_csv(tmp_path / "summary.csv")["events"]
    assert events.mean() == pytest.approx(337.5, abs=3 * events.sem())


def test_bad_input_gets_one_line_and_no_folder(tmp_path):
    command = [sys.executable, "-m", "hyperagents", "run", "rohgoh", "--out", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "Did you mean 'roh_goh'" in result.stderr
    assert not (tmp_path / "out").exists()
