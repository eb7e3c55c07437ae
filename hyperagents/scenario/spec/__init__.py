"""A scenario's file, checked and turned into the points of a sweep."""
