"""The interface of a likelihood, and those of the built-in parts."""
