"""The picture and the charts, which also work outside the page."""
