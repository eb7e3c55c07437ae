"""Doing runs, in this process or on workers."""
