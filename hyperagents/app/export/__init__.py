"""A lesson as one file. Python records its runs, and the page's own scripts paint them."""
