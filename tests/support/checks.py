from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

ROOT = Path(__file__).parents[2]

# All samples are seeded. A right rule passes at this level, and a broken one is far below it.
LEVEL = 1e-3


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is not beside the checkout")
    return path


def members_of(history):
    hyperedges = [[] for _ in range(history.n_hyperedges)]
    for hyperedge, node in zip(history.hyperedge_of, history.node_of, strict=True):
        hyperedges[hyperedge].append(int(node))
    return hyperedges


def p_against_exact(outcomes, probabilities):
    """Chi-squared p-value of sampled outcomes. An impossible outcome gives 0."""
    counts, total = Counter(outcomes), len(outcomes)
    if not set(counts) <= set(probabilities):
        return 0.0
    rows = np.array([(counts[key], total * float(p)) for key, p in probabilities.items()])
    return stats.chisquare(*_pool_rare(rows, rows[:, 1] < 5).T).pvalue


def p_same_distribution(sample, other):
    """Chi-squared p-value that two samples of discrete outcomes share a distribution."""
    ours, theirs = Counter(sample), Counter(other)
    rows = np.array([(ours[key], theirs[key]) for key in ours | theirs])
    return stats.chi2_contingency(_pool_rare(rows, rows.sum(axis=1) < 20)).pvalue


def _pool_rare(rows, rare):
    return np.vstack([rows[~rare], rows[rare].sum(axis=0)]) if rare.any() else rows
