"""Plots, layouts, films and HTML reports."""
