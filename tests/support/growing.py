import hyperagents as ha


def grown(rule, arrivals, events=None, seed=1, start=None, until=None):
    model = ha.GrowthModel(rule, arrivals, rng=seed, start=start)
    model.grow(events, until=until)
    return model.history
