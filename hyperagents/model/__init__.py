"""The Mesa model, its scheduler and its agents."""
