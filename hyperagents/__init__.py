"""An agent-based simulator of growing hypergraphs.

>>> import hyperagents as ha
>>> model = ha.GrowthModel("M_PP", rng=1)
>>> model.grow(events=1000)
>>> model.history
<History of 1,000 events to time 1000: 1,002 nodes, 1,001 hyperedges, 3,002 incidences>
"""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so the command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
