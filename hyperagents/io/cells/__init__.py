"""From the text of cells to ids and times."""
