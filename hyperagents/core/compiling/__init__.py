"""One source for two speeds: plain Python for small work, and numba for the rest.

`jit` is what other code uses. `policy` decides when compiling is worth it, `frozen_code` says what
there is to compile, `backend` does it, and `cache` keeps the result.
"""
