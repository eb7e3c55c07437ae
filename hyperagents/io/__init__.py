"""Reading, in the one-way stages `formats`, `layouts`, `cells` and `rows`, and writing."""
