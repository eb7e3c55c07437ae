"""A fit's checks, and the fit in words, figures and files."""
