"""The likelihood of Assembly, its fit, and what the fit says."""
