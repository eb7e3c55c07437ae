import pandas as pd
from matplotlib.figure import Figure

from hyperagents.drawing.html_report import Report


def test_text_stays_text_everywhere():
    markup = '"><script>alert(1)</script>'
    report = Report(markup)
    for add in (report.heading, report.text, report.notice, report.code):
        add(markup)
    report.table(pd.DataFrame({markup: [markup]}))
    report.figure(Figure(), markup)
    html = report.to_html()
    assert "<script" not in html
    assert html.count("&lt;script&gt;") == 10
