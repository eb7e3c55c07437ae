"""The models, written straight from their definitions. They share no code with the package."""

from collections import defaultdict
from fractions import Fraction

import numpy as np


def roh_goh_outcomes(kind, events):
    """Every hypergraph that the first events can make, with its exact probability."""
    outcomes = {((0, 1),): Fraction(1)}
    for newcomer in range(2, events + 2):
        following = defaultdict(Fraction)
        for hyperedges, probability in outcomes.items():
            degrees = [sum(node in members for members in hyperedges) for node in range(newcomer)]
            node_weights = degrees if kind[2] == "P" else [1] * newcomer
            edge_weights = [len(members) if kind[3] == "P" else 1 for members in hyperedges]
            total = sum(node_weights) * sum(edge_weights)
            for node, node_weight in enumerate(node_weights):
                for chosen, edge_weight in enumerate(edge_weights):
                    grown = [*hyperedges, (node, newcomer)]
                    if kind[0] == "M":
                        grown[chosen] += (newcomer,)
                    else:
                        grown.append((*hyperedges[chosen], newcomer))
                    chance = Fraction(node_weight * edge_weight, total)
                    following[tuple(grown)] += probability * chance
        outcomes = following
    return outcomes


def attachment_probabilities(degrees, born, now, beta_edges, delta):
    log_weights = np.log(np.asarray(degrees) + delta) - beta_edges * (now - np.asarray(born))
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def ba_kernel(times, beta_edges, delta, rng, lambda_new=None):
    """The members of each hyperedge, with one coin for each old node at each event."""
    degrees, born, hyperedges = [], [], []
    for now in times:
        old = []
        if born:
            chances = attachment_probabilities(degrees, born, now, beta_edges, delta)
            old = np.flatnonzero(rng.random(len(born)) < chances).tolist()
        count = 1 if lambda_new is None else rng.poisson(lambda_new)
        new = list(range(len(born), len(born) + count))
        born += [now] * count
        degrees += [0] * count
        for members in [[node, *new] for node in old] if lambda_new is None else [old + new]:
            hyperedges.append(members)
            for node in members:
                degrees[node] += 1
    return hyperedges


def hawkes_compensator(times, mu, K, beta):
    """The integral of the intensity up to each event, by the direct sum."""
    return np.array(
        [
            mu * t + K / beta * (1 - np.exp(-beta * (t - times[:n]))).sum()
            for n, t in enumerate(times)
        ]
    )
