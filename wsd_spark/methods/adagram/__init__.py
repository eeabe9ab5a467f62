"""Adaptive skip-gram (Bartunov et al. 2016)."""
