import argparse
import inspect
import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import hyperagents as ha
from hyperagents.cli import main
from hyperagents.cli._reading import add_read_options


def test_inspect_says_how_a_file_is_read_and_converts_it(tmp_path, capsys):
    path, copy = tmp_path / "songs.csv", tmp_path / "songs.parquet"
    path.write_text(
        "song,by,date,mood\na,007,2020-01-31,x\na,007,2020-01-31,x\nb,007,2021-02-01,y\n"
    )
    options = ["--hyperedge", "song", "--node", "by", "--save", str(copy)]
    assert main(["inspect", str(path), *options]) == 0
    out, err = capsys.readouterr()
    assert "hyperedge = 'song', node = 'by', time = 'date'" in out
    assert "unused      'mood'" in out
    assert "2, from 2020-01-31 to 2021-02-01" in out
    assert "largest 2 (id '007')" in out
    assert err == "hyperagents: songs.csv: Repeated incidences (1) are merged with the first.\n"
    assert ha.read(copy).degrees().tolist() == [2]
    assert main(["inspect", str(path), *options[:-1], str(path)]) == 2
    assert "mood" in path.read_text()


def test_a_bad_file_gets_a_message(tmp_path, capsys):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n")
    assert main(["inspect", str(tmp_path / "data.csv")]) == 2
    assert "The columns are 'a', 'b'." in capsys.readouterr().err
    assert main(["inspect", str(tmp_path / "missing.csv")]) == 2
    assert "There is no file" in capsys.readouterr().err


@pytest.mark.parametrize("is_valid", [True, False])
def test_a_file_can_not_steer_the_terminal(tmp_path, capsys, is_valid):
    label, path = "\x1b[2J\r\x9b\u202e", tmp_path / "data.json"
    history = ha.read(pd.DataFrame({"edge": [label], "node": [label]}))
    replace(history, metadata={"layout": label, "columns": {label: label}}).save(path)
    if not is_valid:
        path.write_text(json.dumps({"incidences": [], label: 1}))
    assert main(["inspect", str(path)]) == (0 if is_valid else 2)
    shown = "".join(capsys.readouterr())
    assert r"\x1b[2J\r" in shown
    assert shown.replace("\n", "").isprintable()


def test_every_option_of_read_is_on_the_command_line():
    add_read_options(parser := argparse.ArgumentParser())
    options = vars(parser.parse_args(["data.csv", "--no-times"]))
    assert set(options) - {"file"} == set(inspect.signature(ha.read).parameters) - {"data"}
    assert options["time"] is False


def test_the_command_loads_no_library_until_it_runs():
    code = "import sys, hyperagents.cli.inspect; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
