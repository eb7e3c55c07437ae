"""Distributions, measures, theory and snapshots of a History."""

import lazy_loader

# `hyperagents.measures` looks the module up here.
__getattr__, __dir__, _ = lazy_loader.attach(__name__, ["measures"])
