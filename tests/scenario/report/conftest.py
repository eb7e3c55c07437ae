import html
import re

import pytest

import hyperagents as ha
from hyperagents.scenario.report import html as report_html


@pytest.fixture
def read_report(tmp_path, monkeypatch):
    """Run a scenario and give its report as text. Rendering figures would take most of the time."""

    def add_words(report, drawing, folder):
        report.heading(drawing.heading)
        report.text(f"{drawing.caption} {drawing.table_caption}")
        if drawing.table is not None:
            report.table(drawing.table)

    monkeypatch.setattr(report_html, "_add_drawing", add_words)
    monkeypatch.setattr(report_html.first_events.Beginnings, "draw_snapshots", lambda _: [])

    def read(scenario, out="out", **options):
        ha.run_scenario(scenario, tmp_path / out, jobs=1, **options)
        body = (tmp_path / out / "report.html").read_text("utf-8").partition("<body>")[2]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

    return read
