"""Nodes and hyperedges as Mesa agents, kept in step with the engine's arrays."""
