"""The page, for `solara run app.py`. `hyperagents app` needs no file."""

from hyperagents.app import Page, keep_solara_offline

keep_solara_offline()
page = Page()
