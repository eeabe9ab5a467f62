"""Arithmetic on arrays, compiled by Numba. Kernels check nothing: their callers do."""
