"""Stage 3: from cells to ids and times."""
