"""Clustering points, with no knowledge of words: k-means, the choice of k, and sum-of-norms clustering."""
