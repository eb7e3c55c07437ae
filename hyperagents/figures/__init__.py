"""Scenes and charts as figures and films for slides, painted with Matplotlib."""
