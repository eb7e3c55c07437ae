"""Reading and writing histories.

Each reader turns its format into `Records`, and `records.assemble` makes the `History`.
"""
