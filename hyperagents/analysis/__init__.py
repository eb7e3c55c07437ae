"""Distributions, theory, snapshots and plots of a History."""
