import os
import stat
import subprocess
import sys
import time

import pytest
from support.processes import run_python

import hyperagents as ha
from hyperagents.core.files import replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it tests modes and links")
HISTORY = ha.GrowthModel(rng=1).history


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_its_draft_has_it_too(tmp_path, mode):
    (path := tmp_path / "run.csv").touch()
    path.chmod(mode)
    HISTORY.save(path)
    assert mode_of(path) == mode
    with replacing(path) as draft:
        assert mode_of(draft) == mode


def test_a_new_file_and_its_drafts_folder_are_made_like_any_other(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "folder").mkdir()
    with replacing(tmp_path / "new") as draft:
        draft.touch()
        assert mode_of(draft.parent) == mode_of(tmp_path / "folder")
    assert mode_of(tmp_path / "new") == mode_of(tmp_path / "plain")


@pytest.mark.parametrize("target_exists", [True, False])
def test_a_link_stays_and_its_target_is_replaced(tmp_path, target_exists):
    target, link = tmp_path / "elsewhere" / "data", tmp_path / "run.csv"
    target.parent.mkdir()
    if target_exists:
        target.write_text("old")
    link.symlink_to(target)
    HISTORY.save(link)
    assert link.readlink() == target
    assert ha.read(link) == HISTORY


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "run.csv").write_text("kept")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(PermissionError, match="read-only"):
        HISTORY.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_the_drafts_of_killed_runs_are_removed_and_no_others(tmp_path):
    writing = (
        "from pathlib import Path; from hyperagents.core.files import replacing\n"
        "with replacing(Path('file')) as draft: draft.touch(); {}"
    )
    with replacing(tmp_path / "under_way") as draft:
        killed = [sys.executable, "-c", writing.format("import os; os._exit(1)")]
        subprocess.run(killed, cwd=tmp_path, check=False)
        assert len(list(tmp_path.glob(".partial.*"))) == 2
        others = [".partial.notes", ".partial.00000000.1.abcdabcd", ".partial.k3j_9xq2"]
        for name in others:
            (tmp_path / name).mkdir()
        for old in others[::2]:
            os.utime(tmp_path / old, (0, time.time() - 2 * 86_400))
        run_python("-c", writing.format("pass"), cwd=tmp_path)
        left = {path.name for path in tmp_path.glob(".partial.*")}
        assert left == {draft.parent.name, *others[:2]}
        draft.touch()
