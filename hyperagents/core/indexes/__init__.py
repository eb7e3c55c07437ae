"""Indexes that catch up with the log when they are needed, whoever wrote its rows."""
