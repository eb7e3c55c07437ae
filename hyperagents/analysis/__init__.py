"""Distributions, measures, theory and snapshots of a History."""
