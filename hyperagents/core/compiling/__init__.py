"""How the project uses numba."""
