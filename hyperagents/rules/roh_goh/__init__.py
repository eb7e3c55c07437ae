"""Roh and Goh's eight models, and the options that go beyond their paper."""

from hyperagents.rules.roh_goh.rule import MODELS, RohGoh

__all__ = ["MODELS", "RohGoh"]
