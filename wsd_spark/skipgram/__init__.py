"""Skip-gram with negative sampling (Mikolov et al. 2013) on NumPy arrays."""
