"""A scenario's report and its figures."""
