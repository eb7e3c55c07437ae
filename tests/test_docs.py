import re
import sys
import tomllib
import types

import pytest
from support.checks import ROOT

import hyperagents as ha

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_snippets_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("snippets")
    monkeypatch.setitem(sys.modules, "snippets", module)
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), vars(module))


def test_toml_snippets_are_scenarios():
    scenarios = [
        ha.Scenario(tomllib.loads(text)) for page in PAGES for text in blocks(page, "toml")
    ]
    assert scenarios
    assert all(scenario.points for scenario in scenarios)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
