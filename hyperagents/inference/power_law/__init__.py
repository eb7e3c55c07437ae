"""The tail of a distribution as a discrete power law (Clauset, Shalizi and Newman 2009)."""

from hyperagents.inference.power_law.fit import fit_power_law
from hyperagents.inference.power_law.result import PowerLawFit

__all__ = ["PowerLawFit", "fit_power_law"]
