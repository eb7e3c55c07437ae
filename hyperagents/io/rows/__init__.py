"""Stage 4: from rows to a History."""
