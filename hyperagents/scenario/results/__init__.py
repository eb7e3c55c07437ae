"""The folder of results, its store and its tables."""
