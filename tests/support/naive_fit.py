"""Teams and the likelihoods by direct sums. They share no code with the package."""

import numpy as np
from scipy import special, stats


def teams(times, rule, rng):
    """The members of each hyperedge: a coin for each old node, again until there is a member."""
    degrees, born, hyperedges = np.zeros(0), np.zeros(0), []
    for now in times:
        shares = np.exp(log_shares(degrees, now - born, rule.alpha, rule.beta_edges))
        old, new = [], 0
        while not (old or new):
            coins = rng.random(len(born))
            old = np.flatnonzero(coins < 1 - np.exp(-rule.recruitment * shares)).tolist()
            new = rng.poisson(rule.lambda_new)
        hyperedges.append(old + list(range(len(born), len(born) + new)))
        degrees[old] += 1
        degrees, born = np.append(degrees, [1] * new), np.append(born, [now] * new)
    return hyperedges


def log_shares(degrees, ages, alpha, beta_edges):
    log_weights = alpha * np.log(degrees) - beta_edges * ages
    return log_weights - np.logaddexp.reduce(log_weights)


def events_of(history, first=1):
    """For each event: the old nodes' degrees and ages, which of them join, and the new nodes."""
    born = history.nodes()["born"].to_numpy()
    for event in range(first, history.n_events + 1):
        old = history.nodes_after[event - 1]
        before, after = history.incidences_after[event - 1 : event + 1]
        degrees = np.bincount(history.node_of[:before], minlength=old)
        joins = np.isin(np.arange(old), history.node_of[before:after])
        ages = history.event_times[event] - born[:old]
        yield degrees, ages, joins, history.nodes_after[event] - old


def ba_log_likelihood(history, rule, first=1):
    total = 0.0
    for degrees, ages, joins, new in events_of(history, first):
        if hasattr(rule, "lambda_new"):
            total += stats.poisson.logpmf(new, rule.lambda_new)
        if len(degrees) > 1:
            log_p = log_shares(degrees + rule.delta, ages, 1, rule.beta_edges)
            log_q = np.log1p(-np.exp(np.minimum(log_p, -0.5)))
            log_q[log_p.argmax()] = special.logsumexp(np.delete(log_p, log_p.argmax()))
            total += np.where(joins, log_p, log_q).sum()
    return total


def teams_log_likelihood(history, rule, first=1):
    total = 0.0
    for degrees, ages, joins, new in events_of(history, first):
        means = rule.recruitment * np.exp(log_shares(degrees, ages, rule.alpha, rule.beta_edges))
        total += stats.poisson.logpmf(new, rule.lambda_new)
        total += np.log(-np.expm1(-means[joins])).sum() - means[~joins].sum()
        total -= np.log(1 - np.exp(-rule.lambda_new - means.sum()))
    return total


def hawkes_log_likelihood(times, mu, K, beta, start, end):
    """Events before `start` excite, and are not counted."""
    times = times[times <= end]
    lags = times[times >= start, None] - times
    intensities = mu + K * np.exp(-beta * np.where(lags > 0, lags, np.inf)).sum(axis=1)
    since = np.maximum(start, times)
    faded = np.exp(-beta * (since - times)) * -np.expm1(-beta * (end - since))
    return np.log(intensities).sum() - mu * (end - start) - K / beta * faded.sum()


def attachment_rates(history, first, measure, edges):
    """Joins in each bin of degree (measure 0) or age (1), over those of a uniform choice."""
    joined, expected = np.zeros((2, len(edges) - 1))
    for *values, joins, _ in events_of(history, first):
        joined += np.histogram(values[measure][joins], edges)[0]
        expected += np.histogram(values[measure], edges)[0] * joins.sum() / max(len(joins), 1)
    return joined[expected > 0] / expected[expected > 0]
