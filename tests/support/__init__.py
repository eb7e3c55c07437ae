"""Naive references and statistics that the tests share."""
