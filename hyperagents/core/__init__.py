"""The hypergraph's arrays, its samplers and its History."""
