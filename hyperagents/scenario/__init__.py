"""Scenario files, their sweeps and replicates, and their results."""
