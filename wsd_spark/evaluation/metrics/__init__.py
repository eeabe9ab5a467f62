"""Measures of how well answers agree with labels."""
