"""Stage 1: from bytes to a table of text."""
