"""Choosing the arrivals that the data supports: a trend, cycles and time scales."""
