"""Senses from a word's occurrences: centroids, clustering and merging."""
