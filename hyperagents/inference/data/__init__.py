"""The data as a likelihood sees it."""
