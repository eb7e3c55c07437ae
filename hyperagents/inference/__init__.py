"""Likelihoods, fits and their checks, all from a `History`."""
