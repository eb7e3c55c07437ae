"""Seeds, and the separate random streams that one seed gives."""

import secrets

import numpy as np

from hyperagents.core.log import NODES
from hyperagents.core.parameters import Parameter

Seed = int | np.integer | np.random.Generator | np.random.SeedSequence | None

SEED = Parameter("the seed of all random choices", default=1, whole=True)

# Seeds that we make have at most 15 digits, so spreadsheets and browsers keep them whole.
_SEED_BITS = 48
ARRIVALS, STRUCTURE, REPLICATES, CALIBRATION, ESTIMATES = range(5)
ATTRIBUTES, DYNAMICS = 20, 21


def as_seed(rng: Seed) -> int:
    """Reduce whatever a user passed as `rng` to the one integer that replays the run."""
    if rng is None:
        return secrets.randbits(_SEED_BITS)
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**_SEED_BITS))
    return SEED.check("rng", rng)


def stream(seed: int, *purpose: int) -> np.random.Generator:
    """The stream for one purpose. Agents draw from Mesa's, which has the bare seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))


def fitness_stream(seed: int, kind: int) -> np.random.Generator:
    """The stream for the fitness of NODES or of HYPEREDGES."""
    return stream(seed, STRUCTURE, kind - NODES)


def replicate_seed(seed: int, replicate: int) -> int:
    return as_seed(stream(seed, REPLICATES, replicate)) if replicate else seed
