"""Dictionaries: reading them, and fitting a vector to each of their senses."""
