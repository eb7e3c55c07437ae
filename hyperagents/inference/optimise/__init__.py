"""The maximum of a likelihood, and the intervals around it."""
